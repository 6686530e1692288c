//! Reads the traces that tracegate's `ctf` output stores, and hands out the same [`Record`] that a
//! live [`Sink`] gets.
//!
//! ```no_run
//! use tracegate_reader::Trace;
//!
//! let trace = Trace::open("run")?;
//! let mut bytes = 0;
//! let losses = trace.query().spec("nic:send[len > 64]").for_each(|record| {
//!     bytes += record.field("len").and_then(|len| len.as_u64()).unwrap_or(0);
//! })?;
//! println!("{bytes} bytes in large packets");
//! for loss in losses {
//!     eprintln!("{loss}");
//! }
//! # Ok::<(), tracegate_reader::Error>(())
//! ```
//!
//! A pack, which `tracegate pack` and `tracegate record` write, is read like a folder.
//!
//! The threads, processes and ranks of a folder's newest [`Run`] are merged. A trace may be read while
//! it is being written or after its program was killed, and reading never changes it. Whatever cannot be
//! read is reported as a [`Loss`], and the rest is read.
//!
//! A record's names are `&'static str`, so the descriptions of sites and events are never freed.
//! Equal descriptions are kept once, however many traces have them. Once they take 64 MiB, a trace
//! that has new ones is refused.

// Each module uses only those above it.
mod loss;

mod error;

// From a `metadata` file to sites and classes.
mod metadata;
mod pack;

mod process;

// From the files of a stream to its records.
mod stream;

// From paths to processes and runs.
mod discovery;

// From streams to one sequence.
mod merge;

mod complete;

mod query;
mod trace;

mod packer;

pub use discovery::runs::Run;
pub use error::Error;
pub use loss::Loss;
pub use merge::merger::Order;
pub use process::Process;
pub use query::builder::Query;
pub use query::cursor::{Cursor, Item};
pub use trace::Trace;
pub use trace::event::Event;
pub use tracegate_core::record::{Kind, Outcome, Record};
pub use tracegate_core::severity::Severity;
pub use tracegate_core::sink::Sink;
pub use tracegate_core::value::Value;

#[doc(hidden)]
pub use {
    complete::CompletePart, discovery::found::Origin, packer::live::LivePacker,
    query::batch::Batch, query::cursor::Step, query::selector::Selector, query::span_set::SpanSet,
};
