//! Where packets are kept: in memory, in mapped files, or in files that are written from memory.

// Each module uses only those above it.
mod folder;
mod packet;
mod retention;

mod cursor;
mod status_file;

mod block;
mod store;

pub(crate) use block::{Block, OpenPacket, Unsaved};
pub(crate) use cursor::Cursor;
pub(crate) use folder::Folder;
pub(crate) use packet::{Packet, PacketWriter};
pub(crate) use retention::delete_old_runs;
pub(crate) use status_file::StatusFile;
pub(crate) use store::Storage;
