//! What several commands share: their arguments, the reading of records, and what they print and write.

// Each module uses only those above it.
pub mod destination;
pub mod history;
pub mod moment;
pub mod status;
pub mod text;

pub mod input;
pub mod records;
pub mod replacement;

pub mod pairs;
pub mod window;
