//! The languages that people type: specs, filters, lists of outputs and layouts.
//!
//! Nothing here has state. Text is cut into directives (`split`), parsed (`directive`, `filter`),
//! checked against the program's sites (`check`), and kept as `Rules` that judge each site.

mod error;
pub(crate) mod mask;

pub(crate) use error::Fault;
pub use error::SpecError;

#[cfg(feature = "std")]
mod check;
#[cfg(feature = "std")]
mod directive;
#[cfg(feature = "std")]
pub(crate) mod file;
#[cfg(feature = "std")]
pub(crate) mod filter;
#[cfg(feature = "std")]
pub(crate) mod help;
#[cfg(feature = "std")]
pub(crate) mod history;
#[cfg(feature = "std")]
pub(crate) mod known;
#[cfg(feature = "std")]
pub(crate) mod line;
#[cfg(feature = "std")]
mod load;
#[cfg(feature = "std")]
pub(crate) mod outputs;
#[cfg(feature = "std")]
mod rules;
#[cfg(feature = "std")]
mod split;

#[cfg(feature = "std")]
pub(crate) use directive::{Directive, Include};
#[cfg(feature = "std")]
pub(crate) use load::{Loader, Source};
#[cfg(feature = "std")]
pub(crate) use rules::{On, Rules};
