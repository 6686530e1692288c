//! Hands stored records to the outputs that a traced program has.

// Each module uses only those above it.
mod overwritten;
mod passes;
mod routers;

mod process;
mod requests;

mod writer;

pub use overwritten::{MEASURING, Overwritten, PAIRING};
pub use passes::Pass;
pub use requests::{Paths, parse};
pub use writer::Outputs;
