//! Mistakes in what people type, shown at their place.

use alloc::format;
use alloc::string::String;
use core::fmt;
use core::ops::Range;
use tracegate_core::text::is_control;

/// A mistake in a spec, a mask, a list of outputs or a line layout.
///
/// It displays the cause, then the faulty directive with the place marked:
///
/// ```text
/// `nic` has no such category; the nearest is `pkt`
///     nic=info|ptk
///              ^^^
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct SpecError {
    message: String,
    /// The directive, and a line with marks under it.
    excerpt: String,
}

/// A mistake, and the part of the text that it is in.
#[derive(Debug)]
pub struct Fault<'t> {
    pub culprit: &'t str,
    pub message: String,
}

impl<'t> Fault<'t> {
    pub fn new(culprit: &'t str, message: impl Into<String>) -> Self {
        Self { culprit, message: message.into() }
    }

    pub fn nearest(mut self, name: Option<&str>) -> Self {
        if let Some(name) = name {
            self.message += &format!("; the nearest is `{name}`");
        }
        self
    }

    /// Makes the error that quotes `directive`, of which the culprit must be a slice.
    pub fn within(self, directive: &str) -> SpecError {
        let start = tracegate_core::text::offset(self.culprit, directive);
        let (before, rest) = directive.split_at_checked(start).unwrap_or(("", directive));
        let (culprit, after) = rest.split_at_checked(self.culprit.len()).unwrap_or((rest, ""));
        let (before, culprit, after) = (tail(before), head(culprit), head(after));
        let (indent, marks) = (before.chars().count(), culprit.chars().count().max(1));
        let excerpt = format!("\n    {before}{culprit}{after}\n    {:indent$}{:^<marks$}", "", "");
        SpecError { message: self.message, excerpt }
    }
}

/// How much is quoted of the culprit, and on each side of it.
const SHOWN: usize = 60;

/// Returns some letters of `text`, each one column wide, so that the marks line up and nothing
/// drives the terminal.
fn visible_part(text: &str, letters: Range<usize>) -> String {
    let visible = |letter: char| match letter {
        _ if letter.is_whitespace() => ' ',
        _ if is_control(letter) => char::REPLACEMENT_CHARACTER,
        _ => letter,
    };
    text.chars().skip(letters.start).take(letters.len()).map(visible).collect()
}

fn head(text: &str) -> String {
    let (count, shown) = (text.chars().count(), visible_part(text, 0..SHOWN));
    if count > SHOWN { format!("{shown}…") } else { shown }
}

fn tail(text: &str) -> String {
    let count = text.chars().count();
    let shown = visible_part(text, count.saturating_sub(SHOWN)..count);
    if count > SHOWN { format!("…{shown}") } else { shown }
}

impl SpecError {
    /// Makes an error with no place to show.
    #[doc(hidden)]
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), excerpt: String::new() }
    }

    /// Says which variable or file the mistake is in.
    #[doc(hidden)]
    pub fn inside(mut self, origin: &dyn fmt::Display) -> Self {
        self.message = format!("{origin}: {}", self.message);
        self
    }
}

impl fmt::Display for SpecError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", visible_part(&self.message, 0..usize::MAX), self.excerpt)
    }
}

/// This is the same as `Display`, because `main` and `unwrap` show errors this way.
impl fmt::Debug for SpecError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl core::error::Error for SpecError {}
