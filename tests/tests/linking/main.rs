//! tracegate in shared libraries, and more than once in a process.
#![cfg(target_os = "linux")]

mod libraries;
mod versions;
