//! The outputs that the user writes, and the list of them.

use crate::record::Record;

/// An output of your own. Give it to `add_sink`.
///
/// A sink is called on the thread that traces, for every record that is on. What it traces itself
/// is dropped and counted in `lost()`, and so is a record on which it panics.
///
/// Without `std` or `std-types`, a sink must not trace, and an interrupt that traces can call it while
/// it is running. So it must not wait for a lock that the interrupted code may hold.
pub trait Sink: Send + Sync {
    /// Takes one record.
    fn record(&self, record: &Record<'_>);

    /// Writes out whatever is buffered: at exit, on a panic, and on `flush()`. On a panic it is
    /// called on another thread, and waited for up to a second.
    fn flush(&self) {}
}

#[cfg(not(feature = "alloc"))]
pub use in_slots::{add, all};
#[cfg(feature = "alloc")]
pub use on_heap::{add, all};

#[cfg(feature = "alloc")]
mod on_heap {
    use super::Sink;
    use crate::sync::LeakedList;

    static SINKS: LeakedList<&dyn Sink> = LeakedList::new();

    pub fn add(sink: &'static dyn Sink) {
        SINKS.push(sink);
    }

    /// The sinks, newest first.
    pub fn all() -> impl Iterator<Item = &'static dyn Sink> {
        SINKS.iter().copied()
    }
}

#[cfg(not(feature = "alloc"))]
#[allow(unsafe_code)]
mod in_slots {
    use super::Sink;
    use crate::sync::atomic::{AtomicBool, AtomicUsize, Modify, Ordering::SeqCst};
    use core::cell::UnsafeCell;

    /// `sink` is written once, by the caller that claimed the slot, and only then is `is_set`.
    struct Slot {
        sink: UnsafeCell<Option<&'static dyn Sink>>,
        is_set: AtomicBool,
    }

    // SAFETY: `sink` is read only once `is_set`, and is never written again.
    unsafe impl Sync for Slot {}

    static SLOTS: [Slot; 4] =
        [const { Slot { sink: UnsafeCell::new(None), is_set: AtomicBool::new(false) } }; 4];
    static CLAIMED: AtomicUsize = AtomicUsize::new(0);

    #[track_caller]
    pub fn add(sink: &'static dyn Sink) {
        let claimed = CLAIMED.modify(|count| (count < SLOTS.len()).then_some(count + 1));
        let Ok(index) = claimed else { panic!("a fifth sink needs tracegate's feature `alloc`") };
        // SAFETY: this call alone has claimed the slot, and nothing reads it yet.
        unsafe { *SLOTS[index].sink.get() = Some(sink) };
        SLOTS[index].is_set.store(true, SeqCst);
    }

    /// The sinks, newest first.
    pub fn all() -> impl Iterator<Item = &'static dyn Sink> {
        let set = SLOTS.iter().rev().filter(|slot| slot.is_set.load(SeqCst));
        // SAFETY: a slot that is set is never written again.
        set.filter_map(|slot| unsafe { *slot.sink.get() })
    }
}
