//! The commands, each with its arguments. None uses another.

pub mod diff;
pub mod export;
pub mod flame;
pub mod list;
pub mod pack;
pub mod record;
pub mod show;
pub mod stacks;
pub mod stats;
pub mod summary;
pub mod timeline;
