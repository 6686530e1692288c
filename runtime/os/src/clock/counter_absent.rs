//! Stands in for `counter.rs` on the targets where only the system's clock is read.

pub(super) fn now(_is_ordered: bool) -> u64 {
    crate::uptime()
}

pub(super) fn lock_anchor() -> impl std::any::Any {}
