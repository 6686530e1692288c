//! What `ring` and `ctf` share: records in CTF's packets, in a stream for each thread.
//!
//! A thread owns the [`Writer`] of its stream, and appends with no lock. It locks the stream only
//! to change packet, and so does anyone who reads.

// Each module uses only those above it.
mod classes;
mod cut;

mod storage;

mod replay;
mod stream;

mod streams;

mod writer;

pub(crate) use classes::lock_classes;
pub(crate) use storage::Folder;
pub(crate) use streams::Recorder;
pub use writer::{InPlace, Writer};
