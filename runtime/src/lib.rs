//! Tracing that stays in the hot loop, and errors that can be looked up.
//!
//! ```
//! use tracegate::{Categories, emit, trace, trace_event};
//!
//! #[derive(Categories)]
//! enum Nic { Link, Pkt }
//!
//! #[trace_event(Nic::Pkt, "{len} bytes to {lid:#x}")]
//! struct Sent { len: usize, lid: u16 }
//!
//! #[trace_event(Nic::Link, fields(port))]
//! fn send(port: u8) {
//!     emit!(unit = port, Sent { len: 1500, lid: 0x1a });
//! }
//!
//! trace!(Nic::Link, "link up");
//! send(3);
//! ```
//!
//! There is no set-up call. The variable `TRACEGATE` says which sites are on, as in `nic:link, sent[len > 100]`,
//! and `TRACEGATE_OUT` where their records go, as in `ctf:run`. `TRACEGATE=help` lists the sites and the syntax.
//!
//! | To | Use |
//! |---|---|
//! | Declare a mask | [`Categories`](derive@Categories) |
//! | Record a message | [`trace!`] |
//! | Record typed fields | [`macro@trace_event`] on a struct, and [`emit!`] |
//! | Time a function or a block | [`macro@trace_event`] on a function, and [`span!`] |
//! | Give errors codes and help | [`ErrorCatalog`], [`report!`] and [`catalog`] |
//! | Take the records yourself | [`Sink`] |
//!
//! The repository's README lists the features, and its folder `docs` has the guides and the reference.
#![no_std]
#![cfg_attr(docsrs, feature(doc_cfg))]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(feature = "std-types")]
extern crate std;

// Cargo unifies features, so a library's sites get the engine if the application asks for it.
#[cfg(not(feature = "std"))]
use tracegate_core::bare as engine;
#[cfg(feature = "std")]
use tracegate_engine as engine;

#[cfg(feature = "std")]
mod capture;
pub mod catalog;
mod categories;
#[cfg(any(feature = "log", feature = "tracing-layer"))]
mod collect;
#[cfg(feature = "std-types")]
mod context;
mod control;
#[allow(missing_docs, reason = "much of it is public only for generated code")]
mod emit;
mod macros;
#[cfg(feature = "std-types")]
mod parent;
#[cfg(feature = "std")]
mod settings;

#[doc(hidden)]
pub mod __private;

pub use categories::{Categories, Mask, MaskIter};
#[cfg(feature = "log")]
pub use collect::collect_log;
#[cfg(feature = "tracing-layer")]
pub use collect::layer;
#[cfg(feature = "std-types")]
pub use context::{Context, context};
#[cfg(feature = "recorders")]
pub use control::dump;
pub use control::{add_sink, flush, lost, set_cycle};
pub use emit::span::Span;
pub use macros::catalogs::{ErrorCatalog, MessageCatalog};
pub use macros::derives::{Categories, TraceValue, trace_event};
#[cfg(feature = "std-types")]
pub use parent::{Parent, ParentGuard};
#[cfg(feature = "std")]
pub use {
    capture::{Capture, CaptureGuard, CaptureHandle},
    settings::{
        Defaults, configure, help, set_job, set_line, set_output, set_process_name, set_rank,
    },
};

#[doc(inline)]
pub use {
    tracegate_catalog::Catalog,
    tracegate_core::record::{Kind, Outcome, Record},
    tracegate_core::severity::Severity,
    tracegate_core::sink::Sink,
    tracegate_core::spec_error::SpecError,
    tracegate_core::value::{TraceValue, Value},
};
