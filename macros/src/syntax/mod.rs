//! The syntax that several macros share.

pub mod category;
mod docs;
mod errors;
pub mod fragments;
pub mod names;
pub mod options;
mod runtime;
pub mod tokens;

pub use docs::{doc_text, doc_value};
pub use errors::Errors;
pub use runtime::{Runtime, generated_at};
