//! What `ring` and `ctf` share: records in binary, in CTF's packets, in a stream for each thread.
//!
//! A thread owns the [`Writer`] of its stream, and appends with no lock. It locks the stream only
//! to change packet, and so does anyone who reads.

mod block;
mod class;
mod cursor;
mod cut;
pub mod description;
pub mod entry;
mod folder;
pub mod life;
mod metadata;
mod packet;
mod recorder;
mod replay;
mod retention;
pub mod status;
mod status_file;
mod storage;
mod stream;
pub mod wall_clock;
mod writer;

pub(crate) use class::lock_classes;
pub(crate) use folder::Folder;
pub use metadata::{FORMAT_VERSION, ascii_name};
pub(crate) use recorder::Recorder;
pub use writer::Writer;
