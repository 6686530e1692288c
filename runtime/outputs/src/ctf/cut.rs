//! A record as text, for a recorder that does not store its arguments or has no room for its fields.

use std::fmt::{self, Write};
use tracegate_core::record::Record;
use tracegate_core::text;
use tracegate_core::value::Type;

/// How many pieces of text are still counted once the room is full. A long slice has millions.
const MOST_PIECES_COUNTED: u32 = 4096;

/// The room that is left for the note on what was cut.
const NOTE: usize = 64;

/// Returns the record with its text in place of its fields, cut to fit in `room` bytes.
pub(super) fn as_text<'a>(record: &Record<'a>, room: usize) -> Record<'a> {
    static TEXT: Type = Type::Text;
    let mut start = Start { text: String::new(), room: room.saturating_sub(4), rest: 0, pieces: 0 };
    let is_counted = write!(start, "{}", record.payload()).is_ok();
    let Start { mut text, rest, .. } = start;
    if rest > 0 {
        let kept = text::cut(&text, room.saturating_sub(NOTE)).len();
        let note = if is_counted {
            format!("{} bytes more", text.len() - kept + rest)
        } else {
            format!("from {} bytes of fields", record.bytes.len())
        };
        text.replace_range(kept.., &format!("… [cut: {note}]"));
    }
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
