//! Stands between `tracegate` and crates that never name it.
#![no_std]

pub use tracegate as gate;
