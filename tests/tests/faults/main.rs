//! A real child process runs into each fault, with each output that it applies to. The program's
//! own result must be unchanged, and written plus lost must equal emitted.

mod ending;
mod foreign;
mod full;
mod harness;
mod meddling;
mod mounts;
mod reentry;
mod rotation;
mod scopes;
mod sharing;
mod signals;
mod threads;
mod timeline;
