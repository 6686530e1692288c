//! What sites run in a program that has no engine: the masks choose what is on, and records go to the
//! sinks. It has the same functions for sites as the engine has.

#[cfg_attr(not(feature = "std"), path = "bare_metal.rs")]
mod system;

mod masks;

mod dispatch;

pub use dispatch::{InnerSpans, OpenSpan, enter, exit, flush, record, send};
pub use masks::{
    MaskCache, add_sink, mask, prefilter, prefilter_without_options, resolve_gate, set_mask,
};
pub use system::*;
