//! The outputs, and the routing of a finished record to them.
//!
//! This crate is an internal part of `tracegate`. Its API is not for users, and may change in any
//! release.
//!
//! Nothing here knows whether a record is live or stored. A `Router` chooses among the members of
//! an `OutputSet`, each of which is one of the `kinds` behind the trait `Output`.
#![allow(missing_docs, reason = "most items are public only for tracegate's other crates")]

// Each module uses only those above it.
pub mod encoding;
pub mod forwarding;
mod gap;
mod recording;

#[cfg(feature = "recorders")]
pub mod spans;

mod handle;
#[cfg(feature = "recorders")]
pub mod recorder;

mod locals;
mod opener;

mod output;

pub mod kinds;

mod set;

mod router;

pub use handle::Closing;
pub use locals::{Locals, WriteContext};
pub use opener::Opener;
pub use output::{Capabilities, Output};
pub use recording::{DumpStart, Recording};
pub use router::{Recipients, Route, Router, Routing};
pub use set::OutputSet;
