//! Skipping the guard against SIGPIPE and SIGXFSZ while a write is known to raise neither.

use crate::{Device, Written};
use std::time::Duration;

/// A burst is this many writes within `WINDOW` nanoseconds.
const BURST: u32 = 100;
const WINDOW: u64 = 10_000_000;

/// Blocking and unblocking signals takes two system calls, nearly as long as the write between them.
/// So during a burst this checks, once in each window, whether a write could raise a signal at all.
#[derive(Default)]
pub struct SignalGuardCache {
    window_began: u64,
    writes: u32,
    is_harmless: bool,
}

impl SignalGuardCache {
    /// Writes as [`crate::write`] does.
    #[inline(always)]
    pub fn write(&mut self, device: Device<'_>, bytes: &[u8], timeout: Duration) -> Written {
        self.write_in_burst(device, bytes, timeout)
            .unwrap_or_else(|| crate::write(device, bytes, timeout))
    }

    /// Writes with no guard if that is known to be safe, and otherwise returns `None`.
    #[inline(always)]
    pub fn write_in_burst(
        &mut self,
        device: Device<'_>,
        bytes: &[u8],
        timeout: Duration,
    ) -> Option<Written> {
        if self.is_harmless(device) {
            Some(crate::write_unguarded(device, bytes, timeout))
        } else {
            None
        }
    }

    /// Counts a write, and says whether it is known to raise no signal.
    #[inline]
    fn is_harmless(&mut self, device: Device<'_>) -> bool {
        let now = crate::rough_uptime();
        if now.wrapping_sub(self.window_began) > WINDOW {
            *self = Self { window_began: now, ..Self::default() };
        }
        self.writes = self.writes.saturating_add(1);
        if self.writes == BURST {
            self.is_harmless = !crate::can_raise_signal(device);
        }
        self.is_harmless
    }
}
