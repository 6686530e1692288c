//! Where the record of an event, a message or a span enters the engine. Each tries the fast path,
//! and otherwise takes the general one.
//!
//! The fast path is compiled with the encoder of each type of fields. Both paths get the same
//! `Schema`, because a constant's address, by which its classes are found, may differ between uses.

use super::open_span::OpenSpan;
use super::{fast_path, general_path};
use crate::pending::PendingRecord;
use tracegate_core::hint::unlikely;
use tracegate_core::record::{Kind, Outcome};
use tracegate_core::site::{Hit, Site, SiteKind, UnitCycle, gate};
use tracegate_core::value::{Fields, Payload, Schema};

/// Records an event or a message. This is inlined at the site, where the compiler knows which arm
/// applies, and leaves one call whose arguments are all in registers.
#[inline(always)]
pub fn record<F: Fields>(hit: &Hit, fields: &F) {
    #[inline(never)]
    fn without_options<F: Fields>(site: &'static Site, fields: &F, gate: u8) {
        record_unlimited(Hit::new(site, gate), fields);
    }

    #[inline(never)]
    fn with_options<F: Fields>(
        site: &'static Site,
        fields: &F,
        gate: u8,
        unit: u64,
        cycle: u64,
        shape: u64,
    ) {
        let unit_cycle = UnitCycle { unit, cycle, shape: shape & 0xf };
        record_unlimited(Hit { unit_cycle, ..Hit::new(site, gate) }, fields);
    }

    match hit.unit_cycle {
        _ if !hit.is_unlimited() => send(&{ *hit }, F::schema(), fields),
        UnitCycle { shape: 0, .. } => without_options(hit.site, fields, hit.gate),
        UnitCycle { unit, cycle, shape } => {
            with_options(hit.site, fields, hit.gate, unit, cycle, shape)
        }
    }
}

#[inline(always)]
fn record_unlimited<F: Fields>(hit: Hit, fields: &F) {
    let schema = F::schema();
    if !fast_path::is_open::<F>(hit.site) {
        send(&{ hit }, schema, fields);
    } else if fast_path::record(&hit, schema, fields).is_none() {
        unlikely();
        // A site that is fast is on, and the constant frees the gate's register.
        send(&Hit { gate: gate::ON, ..hit }, schema, fields);
    }
}

#[inline(always)]
fn send(hit: &Hit, schema: Schema, fields: &dyn Payload) {
    let kind = if hit.site.kind == SiteKind::Event { Kind::Event } else { Kind::Message };
    general_path::send(hit, PendingRecord::new(kind, schema, fields));
}

/// Begins a span. `given` is the time that it took somewhere else.
#[inline(always)]
pub fn enter<F: Fields>(hit: &Hit, fields: &F, given: Option<u64>) -> Option<OpenSpan> {
    let schema = F::schema();
    if fast_path::is_open::<F>(hit.site) {
        if let span @ Some(_) = fast_path::enter(hit, schema, fields, given) {
            return span;
        }
    }
    unlikely();
    general_path::enter(&{ *hit }, PendingRecord::new(Kind::Enter, schema, fields), given)
}

#[inline(always)]
pub fn exit<F: Fields>(span: &OpenSpan, outcome: Outcome, code: Option<&'static str>, result: &F) {
    let schema = F::schema();
    if code.is_some() || fast_path::exit(span, outcome, schema, result).is_none() {
        unlikely();
        let pending = PendingRecord::new(Kind::Exit, schema, result);
        general_path::exit(span, PendingRecord { outcome: Some(outcome), code, ..pending });
    }
}
