//! The functions that a site calls. What is generic or inlined here is paid for at every site, so
//! it stays small and hands over to the engine.

pub(crate) mod event;
pub(crate) mod report;
pub(crate) mod returned;
pub(crate) mod span;
pub(crate) mod task;

use crate::engine::{self, Draft};
use crate::record::Kind;
use crate::site::{Form, Place, Site, Ticket, Topic, gate};
use crate::value::TraceValue;
use core::fmt::Arguments;

/// Moves the branch that calls it out of the hot code, without making what that calls cold too.
#[cold]
#[inline(always)]
fn unlikely() {}

/// A ticket, if the site is on. `topic` is asked only if the site has none yet.
#[inline(always)]
fn ticket_about(site: &'static Site, topic: Option<fn() -> &'static Topic>) -> Option<Ticket> {
    #[cold]
    #[inline(never)]
    fn resolve(site: &'static Site, topic: Option<fn() -> &'static Topic>) -> u8 {
        if let Some(topic) = topic {
            site.bind(topic);
        }
        engine::resolve(site)
    }

    let mut gate = site.gate.get();
    if gate == 0 {
        return None;
    }
    unlikely();
    if gate & (gate::UNSETTLED | gate::CAPTURED) != 0 {
        gate = resolve(site, topic);
    }
    (gate != 0).then_some(Ticket::new(site, gate))
}

#[inline(always)]
pub fn ticket(site: &'static Site) -> Option<Ticket> {
    ticket_about(site, None)
}

/// For `output!`, `error!` and `report!`.
pub fn unconditional_ticket(site: &'static Site) -> Ticket {
    Ticket::new(site, ticket(site).map_or(0, |ticket| ticket.gate) | gate::ON)
}

/// False if a filter rejects the record before its arguments are known.
#[inline(always)]
pub fn passes(ticket: &mut Ticket) -> bool {
    /// The place comes in parts, so that the ticket can stay in registers.
    #[inline(never)]
    fn sift(site: &'static Site, gate: u8, unit: u64, cycle: u64, shape: u64) -> u8 {
        engine::sift(site, gate, Place { unit, cycle, shape })
    }
    if ticket.gate & (gate::FILTERED | gate::CAPTURED) != 0 {
        // The site's own unit and cycle need no call. Without them, this folds away.
        #[cfg(feature = "std")]
        if ticket.site.bounds.rule_out(ticket.gate, ticket.place) {
            return false;
        }
        let Place { unit, cycle, shape } = ticket.place;
        ticket.gate = sift(ticket.site, ticket.gate, unit, cycle, shape);
    }
    ticket.gate != 0
}

#[inline(always)]
pub fn message(ticket: &Ticket, text: Arguments<'_>) {
    // A copy, so that the original need not be in memory on the way to a rejection.
    send_message(&{ *ticket }, text);
}

fn send_message(ticket: &Ticket, text: Arguments<'_>) {
    let kind = if ticket.site.form == Form::Error { Kind::Error } else { Kind::Message };
    engine::send(ticket, Draft::new(kind, Arguments::TYPE, &text));
}

/// Whether a site's record is wanted, and the site again. In this order, x86-64 returns the site in
/// the register where `plain_message` takes it, so the caller neither names nor moves it.
#[repr(C)]
pub struct Verdict(pub bool, pub &'static Site);

/// With `plain_message`, the smallest code for a `trace!` that has no options.
#[cold]
#[inline(never)]
pub fn plain_passes(site: &'static Site) -> Verdict {
    #[cold]
    #[inline(never)]
    fn afresh(site: &'static Site) -> bool {
        ticket(site).is_some_and(|mut ticket| passes(&mut ticket))
    }
    let passes = match site.gate.get() {
        gate if gate & (gate::UNSETTLED | gate::CAPTURED) != 0 => afresh(site),
        gate if gate & gate::FILTERED != 0 => engine::sift(site, gate, Place::NONE) != 0,
        gate => gate != 0,
    };
    Verdict(passes, site)
}

#[cold]
#[inline(never)]
pub fn plain_message(text: Arguments<'_>, site: &'static Site) {
    if let Some(ticket) = ticket(site) {
        send_message(&ticket, text);
    }
}

#[cfg(feature = "std")]
pub fn per_second(count: impl crate::value::Integer) -> crate::site::limiter::Limit {
    use crate::site::limiter::{Limit, at_least_one};
    Limit::PerSecond(at_least_one(count), (crate::os::uptime() / 1_000_000) as usize)
}
