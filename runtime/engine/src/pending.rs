//! What a site gives for its record.

use tracegate_core::record::{Kind, Outcome, Record};
use tracegate_core::severity::Severity;
use tracegate_core::site::Site;
use tracegate_core::value::{Fields, Payload, Schema, Type, Value};

/// A record whose fields are not encoded yet. The engine adds its time, thread and nesting.
#[derive(Clone, Copy)]
pub struct PendingRecord<'a> {
    pub kind: Kind,
    pub schema: Schema,
    pub payload: &'a dyn Payload,
    pub outcome: Option<Outcome>,
    pub code: Option<&'static str>,
    /// A severity to use in place of the site's.
    pub severity: Option<Severity>,
}

impl<'a> PendingRecord<'a> {
    #[inline(always)]
    pub fn of<F: Fields>(kind: Kind, fields: &'a F) -> Self {
        Self::new(kind, F::schema(), fields)
    }

    #[inline(always)]
    pub(crate) fn new(kind: Kind, schema: Schema, payload: &'a dyn Payload) -> Self {
        Self { kind, schema, payload, outcome: None, code: None, severity: None }
    }

    /// Makes the record, once the payload is encoded as `bytes` of the type `ty`.
    #[inline(always)]
    pub(crate) fn record<'b>(
        &self,
        site: &'static Site,
        ty: &'static Type,
        bytes: &'b [u8],
    ) -> Record<'b> {
        let mut record = Record::new(site, self.kind, Value::new(ty, bytes));
        (record.outcome, record.code) = (self.outcome, self.code);
        record.severity = self.severity.unwrap_or(record.severity);
        record
    }
}
