//! `summary`: at exit, the spans as a tree with their times, and how often each event occurred.

mod output;
mod table;
mod tree;

pub(super) use output::KIND;
pub use output::Summary;
pub use tree::{Call, Node, Row, Tree};
