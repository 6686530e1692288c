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
    pub(crate) fn write(
        &mut self,
        device: Device<'_>,
        bytes: &[u8],
        patience: Duration,
    ) -> Written {
        let now = super::rough_uptime();
        if now.wrapping_sub(self.window_began) > WINDOW {
            *self = Self { window_began: now, ..Self::default() };
        }
        self.writes = self.writes.saturating_add(1);
        if self.writes == BURST {
            self.is_harmless = !super::can_raise_signal(device);
        }
        let write = if self.is_harmless { super::write_unguarded } else { super::write };
        write(device, bytes, patience)
    }
}
