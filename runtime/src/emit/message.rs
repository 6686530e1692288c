//! `trace!`, `output!` and `error!`, which record a message.

use crate::engine;
use core::fmt::Arguments;
use tracegate_core::site::Hit;
#[cfg(feature = "std")]
use tracegate_core::value::{ArgumentList, Message};

/// Records a message as its arguments, whose format is in the site's metadata.
#[cfg(feature = "std")]
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn deferred_message<A: ArgumentList>(hit: &Hit, arguments: A) {
    engine::record(hit, &Message(arguments));
}

/// Records a message as text that is formatted now.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn message(hit: &Hit, text: Arguments<'_>) {
    engine::record(hit, &text);
}
