//! What generated code reaches. None of it is public API, and it may change in any release.

pub use crate::catalog::private::*;
pub use crate::categories::{ALWAYS, Categories, Mask, always_in, category_metadata, category_set};
pub use crate::emit::event::{Event, Switch, ask, witness};
pub use crate::emit::report::report;
pub use crate::emit::returned::Returns;
pub use crate::emit::span::{ending, enter, enter_without_options, no_span};
pub use crate::emit::task::{Task, Unstarted};
pub use crate::emit::{
    check_gate, hit, message, message_without_options, passes, unconditional_hit,
};
pub use crate::layout::{count_pieces, pieces};
pub use crate::registry::target as registry;
pub use crate::severity::Severity;
pub use crate::site::limiter::{Limit, Limiter};
pub use crate::site::subsystem::{MaskCache, TRACING};
pub use crate::site::{
    Category, CategorySet, Location, Metadata, Site, SiteKind, Subsystem, listed,
};
pub use crate::site::{TRACEGATE_0_1_EVENTS, TRACEGATE_0_1_SITES, TRACEGATE_0_1_SUBSYSTEMS};
pub use crate::value::adapters::{
    Absent, Debugged, Displayed, Recordable, Symbols, recorded, summed,
};
pub use crate::value::format::{Decimal, count, reach, unwrapped, values};
pub use crate::value::{
    Encoded, Encoder, Field, Format, Int, Integer, Names, Role, TraceValue, Type,
};
pub use crate::{
    __here as here, __register as register, __site as site, __unbound_site as unbound_site,
    __with_std as with_std,
};
pub use tracegate_macros::{
    TraceEvent, emit, enabled, error, output, report as report_site, span, trace,
};

#[cfg(feature = "std")]
pub use crate::emit::{per_second, report::exit};

pub mod returned {
    pub use crate::emit::returned::{IsFormatted, IsOther, IsResult, IsStored, Probe, fallible};
}

pub extern crate alloc;
#[cfg(feature = "std")]
pub extern crate std;
pub use ::core;

/// A check that only the compiler can make. The error points at the call.
#[track_caller]
pub const fn require(holds: bool, otherwise: &str) {
    assert!(holds, "{}", otherwise);
}
