//! The live process: its configuration, its threads, and the dispatch of a record from its site.
//!
//! This crate is an internal part of `tracegate`. Its API is not for users, and may change in any
//! release.
//!
//! There are two engines with the same functions for sites. `hosted` has specs, threads and outputs.
//! `bare` is for `no_std`, and has only masks and the user's sinks.
#![cfg_attr(not(feature = "std"), no_std)]
#![allow(missing_docs, reason = "most items are public only for tracegate's other crates")]

extern crate alloc;

mod pending;
mod sinks;

#[cfg_attr(feature = "std", path = "hosted/mod.rs")]
#[cfg_attr(not(feature = "std"), path = "bare.rs")]
mod engine;

pub use engine::*;
pub use pending::PendingRecord;
