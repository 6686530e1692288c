//! What tracegate asks of the operating system. `unix` and `portable` offer the same functions.

pub mod clock;
mod device;
mod environment;
mod identity;
mod io;
mod lock;
#[cfg(feature = "recorders")]
pub mod memory;
mod signal_guard;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(not(unix), path = "portable.rs")]
mod system;

pub use device::{Device, Written, is_lack_of_space};
pub use environment::variable;
pub use identity::{Identity, Thread};
pub use io::{as_file_name, print_notice, write};
pub use lock::{Deadline, lock};
pub use signal_guard::SignalGuardCache;
pub use system::*;
