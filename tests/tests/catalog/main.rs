//! The two catalog derives, and `tracegate::catalog`.

mod chains;
mod entries;
mod fixtures;
mod like_thiserror;
