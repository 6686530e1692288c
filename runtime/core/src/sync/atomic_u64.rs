//! A shared 64-bit number, also where the processor has no 64-bit atomics.

use core::sync::atomic::Ordering::SeqCst;

#[cfg(target_has_atomic = "64")]
pub struct AtomicU64(core::sync::atomic::AtomicU64);

#[cfg(target_has_atomic = "64")]
impl AtomicU64 {
    pub const fn new(value: u64) -> Self {
        Self(core::sync::atomic::AtomicU64::new(value))
    }

    #[inline]
    pub fn get(&self) -> u64 {
        self.0.load(SeqCst)
    }

    /// Sets the number. Threads that learn of it later by other means see it too.
    #[inline]
    pub fn set(&self, value: u64) {
        self.0.store(value, core::sync::atomic::Ordering::Release);
    }

    pub fn add(&self, amount: u64) {
        self.0.fetch_add(amount, SeqCst);
    }
}

/// The number is kept in two halves, so a read that races with a write may see one half of each.
/// Nothing here waits, because the writer may be the code that an interrupt stopped.
#[cfg(not(target_has_atomic = "64"))]
pub struct AtomicU64([core::sync::atomic::AtomicU32; 2]);

#[cfg(not(target_has_atomic = "64"))]
impl AtomicU64 {
    pub const fn new(value: u64) -> Self {
        use core::sync::atomic::AtomicU32;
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
        let low = self.0[0].fetch_add(amount as u32, SeqCst);
        let carry = u32::from(low.checked_add(amount as u32).is_none());
        self.0[1].fetch_add(((amount >> 32) as u32).wrapping_add(carry), SeqCst);
    }
}
