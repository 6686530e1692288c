//! Text that is made at run time, with or without an allocator.

use core::fmt::{Display, Write};

#[cfg(feature = "alloc")]
pub use alloc::string::String as Text;
#[cfg(not(feature = "alloc"))]
pub use inline::Text;

/// Like `to_string`, which panics if the value's `Display` fails; this keeps what was written.
pub fn text_of(value: impl Display) -> Text {
    fn format(value: &dyn Display) -> Text {
        let mut text = Text::default();
        let _ = write!(text, "{value}");
        text
    }
    format(&value)
}

#[cfg(not(feature = "alloc"))]
mod inline {
    use crate::text::cut;
    use core::fmt::{self, Display, Write};

    const CAPACITY: usize = 127;

    /// Replaces `String` where there is no allocator. It keeps the first 127 bytes.
    #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
    pub struct Text {
        /// These are UTF-8, and zero from `len` on.
        bytes: [u8; CAPACITY],
        len: u8,
    }

    impl Default for Text {
        fn default() -> Self {
            Self { bytes: [0; CAPACITY], len: 0 }
        }
    }

    impl Write for Text {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            let room = &mut self.bytes[self.len.into()..];
            let kept = cut(text, room.len());
            room[..kept.len()].copy_from_slice(kept.as_bytes());
            self.len += kept.len() as u8;
            if kept.len() == text.len() { Ok(()) } else { Err(fmt::Error) }
        }
    }

    impl core::ops::Deref for Text {
        type Target = str;

        fn deref(&self) -> &str {
            core::str::from_utf8(&self.bytes[..self.len.into()]).unwrap_or_default()
        }
    }

    impl Display for Text {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.pad(self)
        }
    }
}
