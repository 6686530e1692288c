//! The engine with `std`.
//!
//! One mutex guards the process's `State`. A change to it raises the generation, and each thread
//! then takes a new snapshot, a `Config`, into its `View`. So a record takes no lock of the
//! engine's, and an output lives for as long as any thread may still write to it.

pub(crate) mod capture;
mod capturing;
mod config;
pub(crate) mod control;
mod deliver;
#[cfg(feature = "recorders")]
pub(crate) mod direct;
mod hooks;
pub(crate) mod local;
mod plan;
mod resolve;
mod span;
mod stack;
mod state;
mod watch;

pub(crate) use control::{flush, lost, mask, note_new_sink, set_mask};
pub(crate) use deliver::send;
pub(crate) use resolve::{resolve, sift};
pub(crate) use span::{Open, enter, exit};
