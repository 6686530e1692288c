//! `trace!`, `output!` and `error!`, which record formatted text.

use super::gate::passing_hit;
use core::fmt::Arguments;
use tracegate_core::record::Kind;
use tracegate_core::site::{Hit, Site, SiteKind};
use tracegate_core::value::TraceValue;
use tracegate_engine::{self as engine, PendingRecord};

#[inline(always)]
pub fn message(hit: &Hit, text: Arguments<'_>) {
    // The copy lets the original stay in registers on the way to a rejection.
    send(&{ *hit }, text);
}

fn send(hit: &Hit, text: Arguments<'_>) {
    let kind = if hit.site.kind == SiteKind::Error { Kind::Error } else { Kind::Message };
    engine::send(hit, PendingRecord::new(kind, Arguments::TYPE, &text));
}

/// The hit of a site that has no options, small enough to stay in two registers.
#[derive(Clone, Copy)]
pub struct GateResult {
    /// This is zero if nobody wants the record.
    pub gate: u8,
    site: &'static Site,
}

/// With `message_without_options`, this makes the smallest code for a `trace!` that has no options.
#[cold]
#[inline(never)]
pub fn check_gate(site: &'static Site) -> GateResult {
    GateResult { gate: passing_hit(site).map_or(0, |hit| hit.gate), site }
}

#[cold]
#[inline(never)]
pub fn message_without_options(text: Arguments<'_>, GateResult { gate, site }: GateResult) {
    send(&Hit::new(site, gate), text);
}
