//! Writing JSON strings.

use super::is_control;
use core::fmt::{self, Display, Write};

/// Displays a value as a JSON string, quotes included.
pub struct Quoted<T>(pub T);

impl<T: Display> Display for Quoted<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        write!(Escaping(f), "{}", self.0)?;
        f.write_char('"')
    }
}

/// Passes text on to a writer as the inside of a JSON string.
pub struct Escaping<'a>(pub &'a mut dyn Write);

impl Write for Escaping<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let mut plain_from = 0;
        for (at, letter) in text.char_indices() {
            if matches!(letter, '"' | '\\') || is_control(letter) {
                self.0.write_str(&text[plain_from..at])?;
                plain_from = at + letter.len_utf8();
                match letter {
                    '"' | '\\' | '\n' | '\r' | '\t' => {
                        write!(self.0, "{}", letter.escape_default())?
                    }
                    _ => write!(self.0, "\\u{:04x}", u32::from(letter))?,
                }
            }
        }
        self.0.write_str(&text[plain_from..])
    }
}
