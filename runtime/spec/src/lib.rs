//! The languages that people type: specs, filters, lists of outputs and line layouts.
//!
//! This crate is an internal part of `tracegate`. Its API is not for users, and may change in any
//! release.
//!
//! Nothing here is global. A spec is cut into directives (`split`), parsed (`directive`, `filter`,
//! `action`), checked against a program's sites (`check`), and kept as `Rules`, which say whether a
//! site is on and which triggers watch it (`trigger`). Without `std` there are only masks and errors.
#![cfg_attr(not(feature = "std"), no_std)]
#![allow(missing_docs, reason = "most items are public only for tracegate's other crates")]

extern crate alloc;

mod error;
pub mod mask;

pub use error::{Fault, SpecError};

#[cfg(feature = "std")]
mod language;
#[cfg(feature = "std")]
pub use language::*;
