#![doc = include_str!("../README.md")]
#![no_std]
#![cfg_attr(docsrs, feature(doc_cfg))]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

// Each module uses only those above it.
mod order;
mod registry;
mod severity;
mod sync;
mod text;

pub mod catalog;
#[allow(missing_docs, reason = "much of it is `pub` only for generated code")]
mod layout;
#[allow(missing_docs, reason = "much of it is `pub` only for generated code")]
mod value;

#[allow(missing_docs, reason = "much of it is `pub` only for generated code")]
mod site;

mod record;
mod sink;

#[cfg(feature = "std")]
mod os;
mod spec;

#[cfg(feature = "std")]
mod output;

mod engine;

#[cfg(feature = "std")]
mod capture;
mod categories;
#[cfg(feature = "std")]
mod context;
mod control;
#[cfg(feature = "std")]
mod settings;

#[allow(missing_docs, reason = "much of it is `pub` only for generated code")]
mod emit;
mod macros;

#[doc(hidden)]
pub mod __private;

pub use catalog::Catalog;
pub use categories::{Categories, Mask, MaskIter};
#[cfg(feature = "recorders")]
pub use control::dump;
pub use control::{add_sink, flush, lost};
pub use emit::span::Span;
pub use macros::catalogs::{ErrorCatalog, MessageCatalog};
pub use macros::derives::{Categories, TraceValue, trace_event};
pub use record::{Kind, Outcome, Record};
pub use severity::Severity;
pub use sink::Sink;
pub use site::place::set_cycle;
pub use spec::SpecError;
pub use value::{TraceValue, Value};
#[cfg(feature = "std")]
pub use {
    capture::{Capture, CaptureGuard, CaptureHandle},
    context::{Context, context},
    settings::{Defaults, configure, set_job, set_output, set_process_name, set_rank},
};
