//! Open files and streams: their descriptors, permissions, free space and mappings, and writes to them.

mod access;
mod descriptor;
#[cfg(feature = "memory")]
#[cfg_attr(not(any(unix, windows)), path = "memory_heap.rs")]
pub mod memory;
mod reserve;
mod signal_guard;
mod write;

pub use access::Access;
pub use descriptor::Descriptor;
pub use reserve::Reserve;
pub use signal_guard::SignalGuardCache;
pub use write::{as_file_name, print_notice, write};
