//! Comparing, cutting, escaping and copying strings.

use core::fmt::{self, Display, Write};

/// Whether some reader or terminal takes `letter` as a line end or a command.
pub fn is_control(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{2028}' | '\u{2029}')
}

/// Displays a text with its control characters escaped, so that it cannot forge a line or drive a
/// terminal.
pub struct Escaped<'a>(pub &'a str);

impl Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|letter| match is_control(letter) {
            true => letter.escape_default().fmt(f),
            false => f.write_char(letter),
        })
    }
}

/// Writes stored text. What is not UTF-8, as in a damaged trace, becomes the replacement character.
pub fn write_lossy(text: &[u8], out: &mut (impl Write + ?Sized)) -> fmt::Result {
    text.utf8_chunks().try_for_each(|chunk| {
        out.write_str(chunk.valid())?;
        out.write_str(if chunk.invalid().is_empty() { "" } else { "\u{fffd}" })
    })
}

/// Compares two strings in a constant, where `==` is not available.
pub const fn equal(left: &str, right: &str) -> bool {
    let (mut left, mut right) = (left.as_bytes(), right.as_bytes());
    while let ([first, left_rest @ ..], [second, right_rest @ ..]) = (left, right) {
        if *first != *second {
            return false;
        }
        (left, right) = (left_rest, right_rest);
    }
    left.is_empty() && right.is_empty()
}

/// Where `part`, a slice of `whole`, begins in it.
pub fn offset(part: &str, whole: &str) -> usize {
    part.as_ptr().addr().wrapping_sub(whole.as_ptr().addr())
}

/// As much of `text` as fits in `bytes`, in whole characters.
pub fn cut(text: &str, bytes: usize) -> &str {
    let mut end = bytes.min(text.len());
    while !text.is_char_boundary(end) {
        end -= 1;
    }
    &text[..end]
}

/// The first `count` characters of `text`, which are all that `{:.count$}` prints.
pub fn first_chars(text: &str, count: usize) -> &str {
    text.char_indices().nth(count).map_or(text, |(end, _)| &text[..end])
}

/// Copies 1 to 32 bytes by two moves that overlap, which beats a call of `memcpy`. For any other
/// length it returns false.
#[inline(always)]
pub fn copy_short(to: &mut [u8], from: &[u8]) -> bool {
    // The bytes go through integers, or the compiler would merge the moves into one `memcpy`.
    macro_rules! both_ends {
        ($word:ty) => {{
            let (Some(head), Some(tail)) = (from.first_chunk(), from.last_chunk()) else {
                return false;
            };
            let (head, tail) = (<$word>::from_ne_bytes(*head), <$word>::from_ne_bytes(*tail));
            if let Some(to) = to.first_chunk_mut() {
                *to = head.to_ne_bytes();
            }
            if let Some(to) = to.last_chunk_mut() {
                *to = tail.to_ne_bytes();
            }
        }};
    }
    match from.len() {
        length if length != to.len() => return false,
        4..=8 => both_ends!(u32),
        2..=3 => both_ends!(u16),
        9..=16 => both_ends!(u64),
        17..=32 => both_ends!(u128),
        1 => to[0] = from[0],
        _ => return false,
    }
    true
}
