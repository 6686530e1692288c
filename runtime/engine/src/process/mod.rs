//! Starting, changing and ending the process's tracing: its lock, its hooks and its background threads.

// Each module uses only those above it.
pub(crate) mod lock;

pub(crate) mod fork;

pub(crate) mod finish;
pub(crate) mod flusher;
pub(crate) mod panic_record;
pub(crate) mod spec_watcher;

pub(crate) mod signals;

pub(crate) mod hooks;

pub(crate) mod access;
