//! The only crate here that names `tracegate`.
#![no_std]

pub use tracegate as gate;
