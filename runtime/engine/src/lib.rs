//! The live process: its configuration, its threads, and the way of a record from its site.
//!
//! This crate is an internal part of `tracegate`. Its API is not for users, and may change in any
//! release. Without it, `tracegate_core::bare` gives sites the same functions.
//!
//! One mutex guards the process's `State`. A change to it raises the *generation*, and each thread
//! then takes a new snapshot, a `Config`, into its `ThreadState`. So a record takes no lock of the
//! engine's, and an output lives for as long as any thread may still write to it.
#![allow(missing_docs, reason = "most items are public only for tracegate's other crates")]

// Each module uses only those above it.
mod config;

mod thread;

mod process;

mod record;

mod capture_handle;
#[cfg(any(feature = "log", feature = "tracing-layer"))]
pub mod collect;
mod control;
mod inherited;

pub use capture_handle::CaptureHandle;
pub use config::library::add_sections;
pub use control::*;
pub use inherited::{Inherited, InheritedGuard};
pub use process::finish::{dump, flush};
pub use record::dispatch::{enter, exit, record};
pub use record::open_span::{InnerSpans, OpenSpan};
pub use record::resolve::{prefilter, prefilter_without_options, resolve_gate};
pub use record::routed::send;
pub use tracegate_core::context::TaskContext;
pub use tracegate_os::uptime;
