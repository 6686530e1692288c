//! The functions that a site calls. What is generic or inlined here is paid for at every site, so
//! it stays small and hands over to the engine.

pub(crate) mod event;
pub(crate) mod report;
pub(crate) mod returned;
pub(crate) mod span;
pub(crate) mod task;

use crate::engine::{self, Draft};
use crate::record::Kind;
use crate::site::{Form, Site, Ticket, Topic, gate};
use crate::value::TraceValue;
use core::fmt::Arguments;

/// A ticket, if the site is on. `topic` is asked only if the site has none yet.
#[inline(always)]
fn ticket_about(site: &'static Site, topic: Option<fn() -> &'static Topic>) -> Option<Ticket> {
    #[cold]
    #[inline(always)]
    fn unlikely() {}

    #[cold]
    #[inline(never)]
    fn resolve(site: &'static Site, topic: Option<fn() -> &'static Topic>) -> u8 {
        topic.into_iter().for_each(|topic| site.bind(topic));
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
    #[inline(never)]
    fn ask_engine(ticket: &mut Ticket) -> bool {
        engine::passes(ticket)
    }
    ticket.gate & (gate::FILTERED | gate::CAPTURED) == 0 || ask_engine(ticket)
}

pub fn message(ticket: &Ticket, text: Arguments<'_>) {
    let kind = if ticket.site.form == Form::Error { Kind::Error } else { Kind::Message };
    engine::send(ticket, Draft::new(kind, Arguments::TYPE, &text));
}

/// With `plain_message`, the smallest code for a `trace!` that has no options.
#[cold]
#[inline(never)]
pub fn plain_passes(site: &'static Site) -> bool {
    ticket(site).is_some_and(|mut ticket| passes(&mut ticket))
}

#[cold]
#[inline(never)]
pub fn plain_message(site: &'static Site, text: Arguments<'_>) {
    ticket(site).inspect(|ticket| message(ticket, text));
}

#[cfg(feature = "std")]
pub fn per_second(count: impl crate::value::Integer) -> crate::site::limiter::Limit {
    use crate::site::limiter::{Limit, at_least_one};
    Limit::PerSecond(at_least_one(count), (crate::os::uptime() / 1_000_000) as usize)
}
