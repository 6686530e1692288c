//! The system's own calls. `unix.rs` and `portable.rs` offer the same functions.

#[cfg(all(target_vendor = "apple", not(miri)))]
pub(crate) mod apple;
// Miri lacks many of the C library's functions, but runs the standard library.
#[cfg_attr(all(unix, not(miri)), path = "unix.rs")]
#[cfg_attr(any(not(unix), miri), path = "portable.rs")]
mod calls;
#[cfg(all(unix, not(miri)))]
pub(crate) mod signals;
mod target;
#[cfg(all(windows, not(miri)))]
mod windows;

pub use calls::*;
pub use target::{Device, Written, is_lack_of_space};
