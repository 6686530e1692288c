//! Files and standard streams that take whole records.

mod allowance;
mod broken_pipe;
mod frame;
mod rotation;
mod shared_writer;
mod trace_file;

pub use broken_pipe::BrokenPipe;
pub use frame::Frame;
pub use rotation::access_at;
pub use shared_writer::{CHOSEN_COLOUR, Destination, SharedWriter, Stream};
pub use trace_file::{FileOptions, OpenMode, TraceFile};
