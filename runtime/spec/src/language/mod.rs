//! The languages that need `std`: specs with their filters and files, lists of outputs, and layouts.

mod action;
mod check;
mod directive;
pub mod file;
pub mod filter;
mod help;
pub mod hist;
pub mod history;
mod index;
mod levels;
pub mod line;
mod load;
pub mod outputs;
mod rules;
mod split;
pub mod trigger;

pub use directive::{Directive, Include, Rule, Selector};
pub use help::{Help, Listing};
pub use index::{SiteIndex, Subject};
pub use load::{Actions, Loader, Source};
pub use rules::{Enabled, Rules};
