//! Where printed text goes.

use core::fmt::{self, Write};

/// A writer that also takes text as bytes. One that checks its text later anyway can skip the check
/// of each piece.
pub trait TextSink: Write {
    /// Writes bytes that are UTF-8, unless they come from a damaged trace.
    fn write_utf8(&mut self, text: &[u8]) -> fmt::Result {
        crate::text::write_lossy(text, self)
    }
}

impl TextSink for &mut dyn Write {}
