//! Where the record of an event, a message or a span enters the engine. Each tries the fast path,
//! and otherwise takes the general one.
//!
//! The fast path is compiled with the encoder of each type of fields. Both paths get the same
//! `Schema`, because a constant's address, by which its classes are found, may differ between uses.

use super::{fast_path, general_path};
use super::{fast_path::Left, open_span::OpenSpan};
use crate::pending::PendingRecord;
use tracegate_core::hint::unlikely;
use tracegate_core::record::{Kind, Outcome};
use tracegate_core::site::{Hit, Site, SiteKind, UnitCycle, gate};
use tracegate_core::value::{Fields, Payload, Schema};

/// Records an event or a message. `OWN` has the bits `UNIT` and `CYCLE` of the options that its site
/// gives. This is inlined at the site, and leaves one call whose arguments are all in registers.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn record<F: Fields, const OWN: u64>(hit: &Hit, fields: &F) {
    let UnitCycle { unit, cycle, shape } = hit.unit_cycle;
    if F::needs_formatting() || !hit.is_unlimited() {
        send(&{ *hit }, F::schema(), fields);
    } else if OWN == 0 {
        without_options(hit.site, fields, hit.gate);
    } else {
        with_options::<F, OWN>(hit.site, fields, hit.gate, unit, cycle, shape);
    }
}

#[inline(never)]
fn without_options<F: Fields>(site: &'static Site, fields: &F, gate: u8) {
    record_unlimited::<F, 0>(site, fields, gate, UnitCycle::NONE);
}

#[inline(never)]
fn with_options<F: Fields, const OWN: u64>(
    site: &'static Site,
    fields: &F,
    gate: u8,
    unit: u64,
    cycle: u64,
    shape: u64,
) {
    record_unlimited::<F, OWN>(site, fields, gate, UnitCycle { unit, cycle, shape });
}

/// The other ways are functions of their own, so that the shortest does not pay for their stack frames.
#[inline(always)]
fn record_unlimited<F: Fields, const OWN: u64>(
    site: &'static Site,
    fields: &F,
    gate: u8,
    own: UnitCycle,
) {
    let UnitCycle { unit, cycle, shape } = own;
    if !fast_path::is_open::<F>(site) {
        by_copy::<F, OWN>(site, fields, gate, unit, cycle, shape);
    } else if fast_path::record::<true>(&hit::<OWN>(site, gate, own), F::schema(), fields).is_none()
    {
        in_place::<F, OWN>(site, fields, unit, cycle, shape);
    }
}

#[inline(never)]
fn in_place<F: Fields, const OWN: u64>(
    site: &'static Site,
    fields: &F,
    unit: u64,
    cycle: u64,
    shape: u64,
) {
    // A site that is fast is on.
    let (hit, schema) = (hit::<OWN>(site, gate::ON, UnitCycle { unit, cycle, shape }), F::schema());
    if fast_path::record::<false>(&hit, schema, fields).is_none() {
        unlikely();
        send(&{ hit }, schema, fields);
    }
}

#[inline(never)]
fn by_copy<F: Fields, const OWN: u64>(
    site: &'static Site,
    fields: &F,
    gate: u8,
    unit: u64,
    cycle: u64,
    shape: u64,
) {
    let (hit, schema) = (hit::<OWN>(site, gate, UnitCycle { unit, cycle, shape }), F::schema());
    match fast_path::copy(&hit, schema, fields) {
        Some(Left::Nothing) => {}
        Some(Left::Rest { done, time }) => {
            general_path::send_to_rest(&{ hit }, pending(site, schema, fields), done, time);
        }
        None => send(&{ hit }, schema, fields),
    }
}

#[inline(always)]
fn hit<const OWN: u64>(site: &'static Site, gate: u8, own: UnitCycle) -> Hit {
    Hit { unit_cycle: own.known_to_have(OWN), ..Hit::new(site, gate) }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn send(hit: &Hit, schema: Schema, fields: &dyn Payload) {
    general_path::send(hit, pending(hit.site, schema, fields));
}

#[inline(always)]
fn pending<'a>(site: &Site, schema: Schema, fields: &'a dyn Payload) -> PendingRecord<'a> {
    let kind = if site.kind == SiteKind::Event { Kind::Event } else { Kind::Message };
    PendingRecord::new(kind, schema, fields)
}

/// Begins a span. `given` is the time that it took somewhere else. Each path calls `wrap` for itself,
/// so that the fast one builds the span where the caller keeps it.
#[inline(always)]
pub fn enter<F: Fields, T>(
    hit: &Hit,
    fields: &F,
    given: Option<u64>,
    wrap: impl Fn(Option<OpenSpan>) -> T,
) -> T {
    let schema = F::schema();
    if fast_path::is_open::<F>(hit.site) {
        if has_plain_form::<F>() {
            if let span @ Some(_) = fast_path::enter::<true>(hit, schema, fields, given) {
                return wrap(span);
            }
        }
        if let span @ Some(_) = fast_path::enter::<false>(hit, schema, fields, given) {
            return wrap(span);
        }
    }
    unlikely();
    wrap(general_path::enter(&{ *hit }, PendingRecord::new(Kind::Enter, schema, fields), given))
}

#[inline(always)]
pub fn exit<F: Fields>(span: &OpenSpan, outcome: Outcome, code: Option<&'static str>, result: &F) {
    let schema = F::schema();
    if code.is_none() && !F::needs_formatting() {
        if has_plain_form::<F>() && fast_path::exit::<true>(span, outcome, schema, result).is_some()
        {
            return;
        }
        if fast_path::exit::<false>(span, outcome, schema, result).is_some() {
            return;
        }
    }
    unlikely();
    let pending = PendingRecord::new(Kind::Exit, schema, result);
    general_path::exit(span, PendingRecord { outcome: Some(outcome), code, ..pending });
}

/// Whether a span's record has no fields. All such share their code, so they can afford it twice.
#[inline(always)]
fn has_plain_form<F>() -> bool {
    size_of::<F>() == 0
}
