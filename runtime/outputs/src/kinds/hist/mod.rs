//! `hist`: at exit, how often each value of some fields occurred, how a field's values are
//! distributed, or how long requests took.
//!
//! At a site's first record, a `plan` finds the `source` of each column. Each record then becomes a
//! `key` and perhaps a sample, which go into `rows`. With `from` and `to`, a record first waits in
//! `pairs` for its partner. Where the end of a span is needed, its `enter` waits for its `exit`.

// Each module uses only those above it.
mod key;
mod rows;

mod pairs;
mod source;

mod plan;

mod report;

mod json;
mod table;

mod output;

pub use output::Hist;
pub(super) use output::KIND;
pub use source::ProcessLabels;
