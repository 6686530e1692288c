//! The stored format, in both directions. It is CTF 1.8, as `docs/format.md` defines it.
//!
//! This crate is an internal part of `tracegate`. Its API is not for users, and may change in any
//! release.
//!
//! A process's folder has a `metadata` file, a `.status` file, and the files of its streams. A stream
//! is a sequence of packets, each with a [`packet::Header`] and then records. An [`entry`] is the bytes
//! of one record, and begins with the id of its [`Class`].
#![allow(missing_docs, reason = "most items are public only for tracegate's other crates")]

// Each module uses only those above it.
mod class;

mod blanks;
pub mod packet;
pub mod status;
pub mod wall_clock;

pub mod description;
pub mod entry;
pub mod life;

pub mod metadata;

pub use blanks::{blank_bits, has_optional_strings};
pub use class::{Class, shape};
