//! Where printed text goes.

use alloc::string::String;
use core::fmt::{self, Write};

/// A writer that also takes text as bytes. One that checks its text later anyway can skip the check
/// of each piece.
pub trait TextSink: Write {
    /// Writes bytes that are UTF-8, unless they come from a damaged trace.
    fn write_utf8(&mut self, text: &[u8]) -> fmt::Result {
        self.write_str(&String::from_utf8_lossy(text))
    }
}

impl TextSink for String {}

impl TextSink for &mut dyn Write {}
