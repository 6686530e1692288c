//! Where printed text goes.

use core::fmt::{self, Write};

/// A writer that also takes text as bytes. One that checks its text later anyway can skip the check
/// of each piece.
pub trait TextSink: Write {
    /// Writes bytes that are UTF-8, unless they come from a damaged trace.
    fn write_utf8(&mut self, text: &[u8]) -> fmt::Result {
        crate::text::write_lossy(text, self)
    }

    /// Writes the first `count` bytes of `ascii`. A buffer can store all of them straight from registers.
    #[inline(always)]
    fn write_first(&mut self, ascii: [u8; 16], count: usize) -> fmt::Result {
        self.write_utf8(&ascii[..count])
    }
}

impl TextSink for &mut dyn Write {}
