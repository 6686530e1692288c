//! Misuse that must not compile. `cases/own` holds the errors that tracegate words, `cases/rustc`
//! those that have rustc's words too, and `cases/without_std` those of a build without `std`.

mod markers;
mod snapshots;
