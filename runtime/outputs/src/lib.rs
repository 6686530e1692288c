//! The outputs, and the routing of a finished record to them.
//!
//! This crate is an internal part of `tracegate`. Its API is not for users, and may change in any
//! release.
//!
//! Nothing here knows whether a record is live or stored. A `Router` chooses among the members of
//! an `OutputSet`, each of which is one of the `kinds` behind the trait `Output`.
#![allow(missing_docs, reason = "most items are public only for tracegate's other crates")]

// Each module uses only those above it.
pub mod os;

mod dump_start;
pub mod encoding;
mod ending;
pub mod lost;
mod recorder_options;

pub mod forwarding;

#[cfg(feature = "recorders")]
pub mod ctf;
mod file;

mod output;

mod handle;

mod opener;

pub mod kinds;

mod set;

mod router;

pub use dump_start::DumpStart;
pub use ending::Ending;
pub use file::{BrokenPipe, Stream};
pub use opener::Opener;
pub use output::{Closing, ConsoleRole, Locals, Output, RecordType, WriteContext};
pub use recorder_options::RecorderOptions;
pub use router::{Recipients, Route, Router, Routing};
pub use set::OutputSet;
