//! Taking locks, with or without a time limit.

use crate::uptime;
use std::sync::{Mutex, MutexGuard, PoisonError, TryLockError};
use std::time::Duration;

/// Locks a mutex, even a poisoned one: nothing is left half done under tracegate's locks.
#[inline]
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Until when to wait for a lock. At exit and in a panic, its holder may never release it.
#[derive(Clone, Copy)]
pub struct Deadline(Option<u64>);

impl Deadline {
    pub const NEVER: Self = Self(None);

    /// A second from now.
    pub fn soon() -> Self {
        Self(Some(uptime() + 1_000_000_000))
    }

    pub fn lock<T>(self, mutex: &Mutex<T>) -> Option<MutexGuard<'_, T>> {
        let Some(deadline) = self.0 else { return Some(lock(mutex)) };
        loop {
            match mutex.try_lock() {
                Ok(guard) => return Some(guard),
                Err(TryLockError::Poisoned(poisoned)) => return Some(poisoned.into_inner()),
                Err(TryLockError::WouldBlock) if uptime() >= deadline => return None,
                Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_micros(50)),
            }
        }
    }
}
