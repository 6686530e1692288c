//! Small tools for text, which know nothing of tracing.

#[cfg(feature = "std")]
pub(crate) mod glob;
pub(crate) mod json;
pub(crate) mod names;
pub(crate) mod number;

/// Whether some reader or terminal takes `letter` as a line end or a command.
pub(crate) fn is_control(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{2028}' | '\u{2029}')
}

/// `==`, for constants.
pub(crate) const fn equal(left: &str, right: &str) -> bool {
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
pub(crate) fn offset(part: &str, whole: &str) -> usize {
    part.as_ptr().addr().wrapping_sub(whole.as_ptr().addr())
}

/// As much of `text` as fits in `bytes`, in whole characters.
#[cfg(feature = "recorders")]
pub(crate) fn cut(text: &str, bytes: usize) -> &str {
    (0..=bytes.min(text.len())).rev().find_map(|end| text.get(..end)).unwrap_or_default()
}
