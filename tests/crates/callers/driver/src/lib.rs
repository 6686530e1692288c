//! The least helpful caller: an old edition, no `std`, no prelude, and strict lints.
#![no_std]
#![no_implicit_prelude]
#![forbid(unsafe_code)]
#![deny(warnings, missing_docs, rust_2018_idioms, unused_qualifications, unused_results)]
#![deny(clippy::pedantic, clippy::nursery)]

use ::facade::gate::{ErrorCatalog, MessageCatalog};

/// What the device can report.
#[derive(::core::fmt::Debug, ErrorCatalog)]
#[catalog(crate = ::facade::gate, prefix = "DRV", retired(3))]
pub enum Fault {
    /// It did not answer.
    #[error("port {0} timed out")]
    #[catalog(code = 1, help = "reset port {0}")]
    Timeout(u8),
    /// It started over.
    #[error(transparent)]
    #[catalog(code = 2)]
    Reset(#[from] ::core::fmt::Error),
}

/// An error with every kind of parameter.
#[derive(::core::fmt::Debug, ErrorCatalog)]
#[catalog(crate = ::facade::gate)]
pub enum During<'a, E, const N: usize> {
    /// A step failed.
    #[error("{step:>width$} of {N}: {}", .step.len())]
    #[catalog(forward)]
    Step {
        /// Its name.
        step: &'a str,
        /// The room for the name.
        width: usize,
        /// Why.
        source: E,
    },
    /// Something else did.
    #[error("unknown")]
    Unknown(#[from] ::core::option::Option<Fault>),
}

/// A message that nothing in the program uses.
#[derive(MessageCatalog)]
#[catalog(crate = ::facade::gate)]
#[message("idle")]
pub struct Idle;
