//! What tracegate asks of the operating system: its calls, the clock, and files that survive faults.
//!
//! This crate is an internal part of `tracegate`. Its API is not for users, and may change in any
//! release.
#![allow(missing_docs, reason = "most items are public only for tracegate's other crates")]

// Each module uses only those above it.
mod system;

pub mod calendar;
mod lock;

pub mod clock;
mod device;
mod process;

pub mod lost;

pub mod file;

pub use device::*;
pub use lock::{Deadline, lock};
pub use process::*;
pub use system::*;
