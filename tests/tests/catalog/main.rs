//! The two catalog derives, and `tracegate::catalog`.

mod chains;
mod crates;
mod entries;
mod fixtures;
mod index;
mod like_thiserror;
mod reports;
mod snapshots;
