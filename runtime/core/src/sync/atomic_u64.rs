//! A shared 64-bit number, also where the processor has no 64-bit atomics.

pub use system::AtomicU64;

#[cfg(any(target_has_atomic = "64", not(target_os = "none")))]
mod system {
    #[cfg(target_has_atomic = "64")]
    use core::sync::atomic::AtomicU64 as Number;
    use core::sync::atomic::Ordering::{Release, SeqCst};
    #[cfg(not(target_has_atomic = "64"))]
    use portable_atomic::AtomicU64 as Number;

    pub struct AtomicU64(Number);

    impl AtomicU64 {
        pub const fn new(value: u64) -> Self {
            Self(Number::new(value))
        }

        #[inline]
        pub fn get(&self) -> u64 {
            self.0.load(SeqCst)
        }

        /// Sets the number. Threads that learn of it later by other means see it too.
        #[inline]
        pub fn set(&self, value: u64) {
            self.0.store(value, Release);
        }

        pub fn add(&self, amount: u64) {
            self.0.fetch_add(amount, SeqCst);
        }
    }
}

#[cfg(not(any(target_has_atomic = "64", not(target_os = "none"))))]
mod system {
    use crate::sync::atomic::{AtomicU32, Modify, Ordering::SeqCst};

    /// The number is kept in two halves, so a read that races with a write may see one half of each.
    /// A lock would prevent that, but an interrupt would spin on it for ever.
    pub struct AtomicU64([AtomicU32; 2]);

    impl AtomicU64 {
        pub const fn new(value: u64) -> Self {
            Self([AtomicU32::new(value as u32), AtomicU32::new((value >> 32) as u32)])
        }

        pub fn get(&self) -> u64 {
            u64::from(self.0[1].load(SeqCst)) << 32 | u64::from(self.0[0].load(SeqCst))
        }

        pub fn set(&self, value: u64) {
            self.0[0].store(value as u32, SeqCst);
            self.0[1].store((value >> 32) as u32, SeqCst);
        }

        pub fn add(&self, amount: u64) {
            let add = |half: &AtomicU32, amount| half.modify(|old| Some(old.wrapping_add(amount)));
            let low = add(&self.0[0], amount as u32).unwrap_or(0);
            let carried = (u64::from(low) + amount) >> 32;
            let _never_fails = add(&self.0[1], carried as u32);
        }
    }
}
