//! What generated code reaches. None of it is public API, and it may change in any release.

pub use crate::categories::subsystem_path::{TypeOf, always_of};
pub use crate::categories::{Categories, Mask, always_in, category_metadata, category_set};
pub use crate::emit::event::{Event, Switch, ask, witness};
pub use crate::emit::gate::{hit, no_hit, passes, passing_hit, unconditional_hit};
pub use crate::emit::message::message;
pub use crate::emit::report::report;
pub use crate::emit::return_type::Returns;
pub use crate::emit::returned::{Never, ending};
pub use crate::emit::span::{enter, enter_without_options, no_span};
pub use crate::emit::task::{Instrumented, Task};
pub use crate::engine::MaskCache;
pub use crate::{
    __announce as announce, __here as here, __if_engine as if_engine, __register as register,
    __site as site, __unbound_site as unbound_site, __with_std_types as with_std_types,
};
pub use tracegate_catalog::private::*;
pub use tracegate_core::entry;
pub use tracegate_core::format::{Align, Spec, Style};
pub use tracegate_core::layout::{count_pieces, pieces};
pub use tracegate_core::registry::Entry as ListEntry;
pub use tracegate_core::severity::Severity;
pub use tracegate_core::site::{
    Category, CategorySet, EVENTS, Limit, Limiter, Location, Metadata, SITES, SUBSYSTEMS, Site,
    SiteKind, Subsystem, TRACING,
};
pub use tracegate_core::value::adapters::{Absent, Debugged, Displayed, Symbols, recorded, summed};
pub use tracegate_core::value::{
    Encoded, Encoder, Field, FieldRef, Int, Integer, Names, Role, Template, TemplatePiece,
    TraceValue, Type,
};
pub use tracegate_macros::{
    TraceEvent, emit, enabled, error, output, report as report_site, span, trace, untraced,
};

// With tracing removed, a function keeps the body that it was written with.
#[cfg(all(feature = "trace", not(tracegate_off)))]
pub use tracegate_macros::traced;
#[cfg(not(all(feature = "trace", not(tracegate_off))))]
pub use tracegate_macros::untraced as traced;

#[cfg(feature = "std-types")]
pub use crate::emit::{gate::per_second, report::exit};

#[cfg(feature = "std")]
pub use {
    crate::emit::message::deferred_message,
    tracegate_core::value::{argument, count_argument, truncated_argument},
    tracegate_engine::add_sections,
};

pub mod fields {
    pub use crate::emit::fields::{
        FieldProbe, IsInteger, IsRecordable, IsUnfit, int_of, schema_of,
    };
}

pub mod returned {
    pub use crate::emit::returned::{Probe, fallible, ignore};

    /// The traits among whose methods the compiler chooses by the type of a result.
    pub mod methods {
        pub use crate::emit::return_type::{
            CanFail as _, CannotFail as _, IsFuture as _, IsNoFuture as _,
        };
        pub use crate::emit::returned::{
            IsFormatted as _, IsOther as _, IsResult as _, IsStored as _, IsUndecided as _,
        };
    }
}

#[cfg(feature = "std-types")]
pub extern crate std;
pub use ::core;

/// Makes a check that only the compiler can make. The error points at the call.
#[track_caller]
pub const fn require(holds: bool, otherwise: &str) {
    assert!(holds, "{}", otherwise);
}
