//! What every user of tracegate compiles: sites, values and their schemas, format strings, records,
//! masks and sinks. It needs neither `std` nor an allocator.
//!
//! This crate is an internal part of `tracegate`. Its API is not for users, and may change in any
//! release.
#![no_std]
#![allow(missing_docs, reason = "most items are public only for tracegate's other crates")]
#![cfg_attr(
    not(feature = "alloc"),
    allow(
        clippy::result_large_err,
        reason = "with no allocator, an error holds its text in place"
    )
)]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

// Each module uses only those above it.
pub mod hint;
pub mod severity;
#[cfg(feature = "alloc")]
pub mod sort;
pub mod sync;
pub mod text;

pub mod registry;

pub mod format;
pub mod layout;

pub mod value;

pub mod report;
pub mod site;

#[cfg(feature = "std")]
pub mod context;
pub mod record;
pub mod spec_error;

#[cfg(feature = "std")]
pub mod console;
pub mod mask;
pub mod pending;
pub mod sink;

#[cfg(not(feature = "hosted"))]
pub mod bare;
