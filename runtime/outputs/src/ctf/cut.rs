//! Shortening a record that is too large for a packet.

use std::fmt::{self, Write};
use tracegate_core::record::Record;
use tracegate_core::text;
use tracegate_core::value::Type;

/// How many pieces of text are still counted once the room is full. A long slice has millions.
const MOST_PIECES_COUNTED: u32 = 4096;

/// Returns the record with the start of its text in place of its fields, so that it fits in `room`.
pub(super) fn cut<'a>(record: &Record<'a>, room: usize) -> Record<'a> {
    static TEXT: Type = Type::Text;
    let mut start =
        Start { text: String::new(), room: room.saturating_sub(64), rest: 0, pieces: 0 };
    let note = match write!(start, "{}", record.value()) {
        Ok(()) => format!("{} bytes more", start.rest),
        Err(fmt::Error) => format!("from {} bytes of fields", record.bytes.len()),
    };
    let text = format!("{}… [cut: {note}]", start.text);
    let bytes = [&(text.len() as u32).to_le_bytes(), text.as_bytes()].concat();
    Record { schema: &TEXT, bytes: bytes.into(), stamp: record.stamp.clone(), ..*record }
}

/// Keeps the first `room` bytes of a text, and counts the rest for as long as that is cheap.
struct Start {
    text: String,
    room: usize,
    rest: usize,
    /// How many pieces did not fit.
    pieces: u32,
}

impl Write for Start {
    fn write_str(&mut self, piece: &str) -> fmt::Result {
        let kept = if self.rest == 0 { text::cut(piece, self.room - self.text.len()) } else { "" };
        self.text += kept;
        self.rest += piece.len() - kept.len();
        self.pieces += u32::from(self.rest > 0);
        if self.pieces > MOST_PIECES_COUNTED { Err(fmt::Error) } else { Ok(()) }
    }
}
