//! The engine with `std`.
//!
//! One mutex guards the process's `State`. A change to it raises the generation, and each thread
//! then takes a new snapshot, a `Config`, into its `ThreadState`. So a record takes no lock of the
//! engine's, and an output lives for as long as any thread may still write to it.

// Each module uses only those above it. These hold data.
mod backtrace;
mod waiting;

mod capture;
mod config;
mod followers;
mod library;
mod sink_output;
mod span_stack;
mod thread;

mod context;
mod layers;

mod state;

// These start, change and end the process's tracing.
mod lock;

mod fork;

mod completion;
mod finish;
mod flusher;
mod spec_watcher;

mod panic_record;
mod signals;

mod hooks;

mod process;

// These take a record from its site to the outputs.
mod open_span;
mod resolve;

mod discard;
mod triggers;

mod actions;

#[cfg_attr(not(feature = "recorders"), path = "fast_path_absent.rs")]
mod fast_path;
mod general_path;

mod dispatch;

// These serve the public functions.
mod capture_handle;
#[cfg(any(feature = "log", feature = "tracing-layer"))]
pub mod collect;
mod control;

pub use capture_handle::CaptureHandle;
pub use context::{ContextScope, TaskContext};
pub use control::*;
pub use dispatch::{enter, exit, record};
pub use finish::{dump, flush};
pub use general_path::send;
pub use library::add_sections;
pub use open_span::OpenSpan;
pub use resolve::{prefilter, prefilter_without_options, resolve_gate};
pub use thread::context;
pub use tracegate_outputs::os::uptime;
