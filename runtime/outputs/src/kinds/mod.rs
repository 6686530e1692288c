//! The built-in outputs. Each is a module here, and a line in the table in `table.rs`.

mod kind;
mod stand_in;
mod table;

mod jsonl;
mod test;
mod text;

#[cfg(feature = "recorders")]
mod totals;

#[cfg(feature = "recorders")]
mod chrome;
#[cfg(feature = "recorders")]
mod ctf;
#[cfg(feature = "recorders")]
mod hist;
#[cfg(feature = "recorders")]
mod ring;
#[cfg(feature = "recorders")]
mod summary;

#[cfg(feature = "log")]
mod log;
#[cfg(feature = "tracing")]
mod tracing;

pub(crate) use kind::OutputKind;
pub(crate) use stand_in::stand_in;
pub(crate) use table::find;
pub use table::{lock_shared_state, parse};
pub(crate) use text::Text;
#[cfg(feature = "recorders")]
pub use {
    hist::{Hist, ProcessLabels},
    summary::{Call, Node, Row, Summary, Tree},
    totals::Totals,
};
