//! `#[trace_event]` on a function or an `impl` block.
//!
//! The attribute only chooses between two hidden ones. `traced` puts a span around the body.
//! `untraced` leaves the body as it is and has the compiler check the options.

mod attributes;
mod body;
mod item;
mod lints;
mod model;
mod parameters;
mod parse;
mod result;
mod traced;
mod untraced;

pub use item::{choose, with_span, without_span};
