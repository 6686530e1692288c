//! A shared 64-bit number, also where the processor has no 64-bit atomics.

use core::sync::atomic::Ordering::SeqCst;

#[cfg(target_has_atomic = "64")]
pub(crate) struct Wide(core::sync::atomic::AtomicU64);

#[cfg(target_has_atomic = "64")]
impl Wide {
    pub(crate) const fn new(value: u64) -> Self {
        Self(core::sync::atomic::AtomicU64::new(value))
    }

    #[inline]
    pub(crate) fn get(&self) -> u64 {
        self.0.load(SeqCst)
    }

    /// Sets the number. Threads that learn of it later by other means see it too.
    #[inline]
    pub(crate) fn set(&self, value: u64) {
        self.0.store(value, core::sync::atomic::Ordering::Release);
    }

    /// Adds `amount`, and returns what was there before.
    #[cfg(feature = "std")]
    pub(crate) fn add(&self, amount: u64) -> u64 {
        self.0.fetch_add(amount, SeqCst)
    }
}

/// Two halves. A read that races with a change to both may see one of each; nothing here waits,
/// because the other party may be the code that an interrupt stopped.
#[cfg(not(target_has_atomic = "64"))]
pub(crate) struct Wide([core::sync::atomic::AtomicU32; 2]);

#[cfg(not(target_has_atomic = "64"))]
impl Wide {
    pub(crate) const fn new(value: u64) -> Self {
        use core::sync::atomic::AtomicU32;
        Self([AtomicU32::new(value as u32), AtomicU32::new((value >> 32) as u32)])
    }

    pub(crate) fn get(&self) -> u64 {
        u64::from(self.0[1].load(SeqCst)) << 32 | u64::from(self.0[0].load(SeqCst))
    }

    pub(crate) fn set(&self, value: u64) {
        self.0[0].store(value as u32, SeqCst);
        self.0[1].store((value >> 32) as u32, SeqCst);
    }

    #[cfg(feature = "std")]
    pub(crate) fn add(&self, amount: u64) -> u64 {
        let low = self.0[0].fetch_add(amount as u32, SeqCst);
        let carry = u32::from(low.checked_add(amount as u32).is_none());
        let high = self.0[1].fetch_add(((amount >> 32) as u32).wrapping_add(carry), SeqCst);
        u64::from(high) << 32 | u64::from(low)
    }
}
