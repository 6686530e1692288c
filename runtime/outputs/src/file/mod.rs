//! Files and standard streams that take whole records.

mod shared_writer;
mod trace_file;

pub use shared_writer::Stream;
pub(crate) use shared_writer::{Destination, SharedWriter};
pub(crate) use trace_file::{Frame, OpenMode, TraceFile};
