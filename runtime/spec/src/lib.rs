//! The languages that people type: specs, filters, lists of outputs and line layouts.
//!
//! This crate is an internal part of `tracegate`. Its API is not for users, and may change in any
//! release.
//!
//! Nothing here is global. A spec is split into directives (`split`), parsed (`directive`, `filter`,
//! `action`), checked against a program's sites (`check`), and kept as `Rules`. A `SitePlan` is what
//! those say of one site: which of its records they select, and which triggers watch it.
#![allow(missing_docs, reason = "most items are public only for tracegate's other crates")]

mod action;
mod check;
mod directive;
pub mod file;
pub mod filter;
mod help;
pub mod hist;
mod history;
mod index;
mod levels;
pub mod line;
mod load;
mod names;
pub mod outputs;
mod plan;
mod rules;
mod split;
pub mod trigger;

pub use directive::{Directive, Include, Rule, Selector};
pub use help::{Help, Listing};
pub use history::History;
pub use index::{SiteIndex, Subject};
pub use load::{Actions, Loader, SpecSource};
pub use plan::SitePlan;
pub use rules::{Enabled, Rules};
pub use tracegate_core::spec_error::{Fault, SpecError};
