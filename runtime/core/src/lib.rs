//! The data that every part of tracegate shares: sites, values and their schemas, format strings,
//! records and sinks.
//!
//! This crate is an internal part of `tracegate`. Its API is not for users, and may change in any
//! release.
#![no_std]
#![allow(missing_docs, reason = "most items are public only for tracegate's other crates")]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

// Each module uses only those above it.
pub mod hint;
pub mod registry;
pub mod severity;
pub mod sync;
pub mod text;

pub mod format;
pub mod layout;

pub mod value;

pub mod report;
pub mod site;

pub mod record;

pub mod sink;
