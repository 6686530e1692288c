//! When a write can do without its guard against signals.

use super::{Device, Written};
use core::time::Duration;

/// A burst is this many writes within `WINDOW` nanoseconds.
const BURST: u32 = 100;
const WINDOW: u64 = 10_000_000;

/// Blocking and unblocking signals takes two system calls, nearly as long as the write between them.
/// So in a burst we look, once in each window, whether a write could raise a signal at all.
#[derive(Default)]
pub(crate) struct Pace {
    window_began: u64,
    writes: u32,
    is_harmless: bool,
}

impl Pace {
    /// As [`super::write`].
    #[inline(always)]
    pub(crate) fn write(
        &mut self,
        device: Device<'_>,
        bytes: &[u8],
        patience: Duration,
    ) -> Written {
        if self.is_harmless(device) {
            super::write_unguarded(device, bytes, patience)
        } else {
            super::write(device, bytes, patience)
        }
    }

    /// Counts a write, and says whether it is known to raise no signal.
    fn is_harmless(&mut self, device: Device<'_>) -> bool {
        let now = super::rough_uptime();
        if now.wrapping_sub(self.window_began) > WINDOW {
            *self = Self { window_began: now, ..Self::default() };
        }
        self.writes = self.writes.saturating_add(1);
        if self.writes == BURST {
            self.is_harmless = !super::can_raise_signal(device);
        }
        self.is_harmless
    }
}
