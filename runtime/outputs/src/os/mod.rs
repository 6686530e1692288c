//! What tracegate asks of the operating system. `unix` and `portable` offer the same functions.

mod access;
#[cfg(all(target_vendor = "apple", not(miri)))]
mod apple;
pub mod clock;
#[cfg_attr(
    not(all(target_arch = "x86_64", target_os = "linux", not(miri))),
    path = "counter_absent.rs"
)]
mod counter;
mod debugger;
mod descriptor;
mod device;
mod environment;
mod identity;
mod io;
pub mod lifetime;
#[cfg_attr(
    all(any(target_os = "linux", target_vendor = "apple"), not(miri)),
    path = "loader_unix.rs"
)]
#[cfg_attr(all(windows, not(miri)), path = "loader_windows.rs")]
mod loader;
mod lock;
#[cfg(feature = "recorders")]
#[cfg_attr(not(any(unix, windows)), path = "memory_heap.rs")]
pub mod memory;
mod native_thread;
mod reserve;
mod signal_guard;
// Miri lacks many of the C library's functions, but runs the standard library.
#[cfg_attr(all(unix, not(miri)), path = "unix.rs")]
#[cfg_attr(any(not(unix), miri), path = "portable.rs")]
mod system;
pub mod termination;
mod thread_exit;
#[cfg(all(windows, not(miri)))]
mod windows;

pub use access::Access;
pub use debugger::stop_in_debugger;
pub use descriptor::Descriptor;
pub use device::{Device, Written, is_lack_of_space};
pub use environment::variable;
pub use identity::{Identity, Thread};
pub use io::{as_file_name, print_notice, write};
pub use loader::pin_library;
pub use lock::{Deadline, lock};
pub use native_thread::{has_only_native_threads, spawn_native};
pub use reserve::Reserve;
pub use signal_guard::SignalGuardCache;
pub use system::*;
pub use thread_exit::on_thread_exit;
