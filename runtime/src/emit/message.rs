//! `trace!`, `output!` and `error!`, which record a message.

use core::fmt::Arguments;
use tracegate_core::record::Kind;
use tracegate_core::site::{Hit, SiteKind};
use tracegate_core::value::{ArgumentList, Message};
use tracegate_engine::{self as engine, PendingRecord};

/// Records a message as its arguments, whose format is in the site's metadata. `OWN` says which of
/// `unit` and `cycle` the site gives.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn deferred_message<A: ArgumentList, const OWN: u64>(hit: &Hit, arguments: A) {
    engine::record::<_, OWN>(hit, &Message(arguments));
}

/// Records a message as text that is formatted now.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn message(hit: &Hit, text: Arguments<'_>) {
    #[inline(never)]
    fn send(hit: &Hit, text: Arguments<'_>) {
        let kind = if hit.site.kind == SiteKind::Error { Kind::Error } else { Kind::Message };
        engine::send(hit, PendingRecord::of(kind, &text));
    }
    // The copy lets the original stay in registers on the way to a rejection.
    send(&{ *hit }, text);
}
