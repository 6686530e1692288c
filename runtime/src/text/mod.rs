//! Small tools for text, which know nothing of tracing.

pub(crate) mod json;
pub(crate) mod names;

/// Whether some reader or terminal takes `letter` as a line end or a command.
pub(crate) fn is_control(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{2028}' | '\u{2029}')
}
