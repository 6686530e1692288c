//! Files and standard streams that take whole records.

mod allowance;
mod broken_pipe;
mod frame;
mod rotation;
mod shared_writer;
mod trace_file;

pub use broken_pipe::BrokenPipe;
pub(crate) use frame::Frame;
pub(crate) use rotation::access_at;
pub use shared_writer::Stream;
pub(crate) use shared_writer::{Destination, SharedWriter};
pub(crate) use trace_file::{FileOptions, OpenMode, TraceFile};
