//! The way from a gate to the sinks, and the configuration that decides it.
//!
//! There are two engines with the same functions. `hosted` has specs, threads and outputs; `bare`,
//! for `no_std`, has masks and the user's sinks.

#[cfg(not(feature = "std"))]
mod bare;
#[cfg(feature = "std")]
pub(crate) mod hosted;

#[cfg(not(feature = "std"))]
pub(crate) use bare::*;
#[cfg(feature = "std")]
pub(crate) use hosted::*;

use crate::record::{Kind, Outcome, Record};
use crate::severity::Severity;
use crate::site::Site;
use crate::value::{Buffer, Payload, Type, Value};

/// What a site gives for its record. The engine adds the rest.
#[derive(Clone, Copy)]
pub(crate) struct Draft<'a> {
    pub kind: Kind,
    pub schema: &'static Type,
    pub payload: &'a dyn Payload,
    pub outcome: Option<Outcome>,
    pub code: Option<&'static str>,
    /// In place of the site's.
    pub severity: Option<Severity>,
}

impl<'a> Draft<'a> {
    #[inline(always)]
    pub(crate) fn new(kind: Kind, schema: &'static Type, payload: &'a dyn Payload) -> Self {
        Self { kind, schema, payload, outcome: None, code: None, severity: None }
    }

    /// The record, once the payload is in `buffer`.
    #[inline(always)]
    fn record<'b>(&self, site: &'static Site, buffer: &'b Buffer) -> Record<'b> {
        let mut record = Record::new(site, self.kind, Value::new(self.schema, buffer.bytes()));
        (record.outcome, record.code) = (self.outcome, self.code);
        record.severity = self.severity.unwrap_or(record.severity);
        record
    }
}
