//! This process and its threads: who they are, what they have loaded, and how they end.

mod debugger;
mod ending;
mod environment;
mod identity;
pub mod lifetime;
#[cfg_attr(
    all(any(target_os = "linux", target_vendor = "apple"), not(miri)),
    path = "loader_unix.rs"
)]
#[cfg_attr(all(windows, not(miri)), path = "loader_windows.rs")]
mod loader;
mod native_thread;
pub mod termination;
mod thread_exit;

pub use debugger::stop_in_debugger;
pub use ending::Ending;
pub use environment::variable;
pub use identity::{Identity, Thread};
pub use loader::pin_library;
pub use native_thread::{has_only_native_threads, spawn_native};
pub use thread_exit::on_thread_exit;
