//! The parts of a record that come from its site.

use crate::record::{Kind, Outcome, Record};
use crate::severity::Severity;
use crate::site::{Site, SiteKind};
use crate::value::{Payload, Value};

/// A record whose values are not encoded yet. The engine adds its time, thread and nesting.
#[derive(Clone, Copy)]
pub struct PendingRecord<'a> {
    pub kind: Kind,
    pub payload: &'a dyn Payload,
    pub outcome: Option<Outcome>,
    pub code: Option<&'static str>,
    /// A severity to use in place of the site's.
    pub severity: Option<Severity>,
}

impl<'a> PendingRecord<'a> {
    #[inline(always)]
    pub fn new(kind: Kind, payload: &'a dyn Payload) -> Self {
        Self { kind, payload, outcome: None, code: None, severity: None }
    }

    /// The record of a site that is not a span.
    #[inline(always)]
    pub fn of_site(site: &Site, payload: &'a dyn Payload) -> Self {
        match site.kind {
            SiteKind::Event => Self::new(Kind::Event, payload),
            SiteKind::Error => Self::new(Kind::Error, payload),
            _ => Self::new(Kind::Message, payload),
        }
    }

    /// The end of a span. `code` is that of the error that it returned.
    #[inline(always)]
    pub fn exit(outcome: Outcome, code: Option<&'static str>, result: &'a dyn Payload) -> Self {
        Self { outcome: Some(outcome), code, ..Self::new(Kind::Exit, result) }
    }

    /// Makes the record, once the payload is encoded as `value`.
    #[inline(always)]
    pub fn record<'b>(&self, site: &'static Site, value: Value<'b>) -> Record<'b> {
        let mut record = Record::new(site, self.kind, value);
        record.outcome = self.outcome;
        record.code = self.code;
        record.severity = self.severity.unwrap_or(record.severity);
        record
    }
}
