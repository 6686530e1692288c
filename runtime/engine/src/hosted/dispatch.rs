//! Where the record of an event or a span enters the engine. Each tries the fast path, and otherwise
//! takes the general one.
//!
//! These functions are inlined, so that the fast path is compiled with the encoder of each type of
//! fields. Both paths get the same reference to the schema, because classes are found by its address.

use super::open_span::OpenSpan;
use super::{fast_path, general_path};
use crate::pending::PendingRecord;
use tracegate_core::record::{Kind, Outcome};
use tracegate_core::site::Hit;
use tracegate_core::value::TraceValue;

/// Moves the branch that calls it out of the hot code.
#[cold]
#[inline(always)]
fn unlikely() {}

#[inline(always)]
pub fn event<F: TraceValue>(hit: &Hit, fields: &F) {
    let schema = F::TYPE;
    if fast_path::event(hit, schema, fields).is_none() {
        unlikely();
        // The copy lets the original stay in registers on the fast path.
        general_path::send(&{ *hit }, PendingRecord::new(Kind::Event, schema, fields));
    }
}

/// `given` is the time that the span took somewhere else.
#[inline(always)]
pub fn enter<F: TraceValue>(hit: &Hit, fields: &F, given: Option<u64>) -> Option<OpenSpan> {
    let schema = F::TYPE;
    if let span @ Some(_) = fast_path::enter(hit, schema, fields, given) {
        return span;
    }
    unlikely();
    general_path::enter(&{ *hit }, PendingRecord::new(Kind::Enter, schema, fields), given)
}

#[inline(always)]
pub fn exit<F: TraceValue>(
    span: &OpenSpan,
    outcome: Outcome,
    code: Option<&'static str>,
    result: &F,
) {
    let schema = F::TYPE;
    if code.is_some() || fast_path::exit(span, outcome, schema, result).is_none() {
        unlikely();
        let pending = PendingRecord::new(Kind::Exit, schema, result);
        general_path::exit(span, PendingRecord { outcome: Some(outcome), code, ..pending });
    }
}
