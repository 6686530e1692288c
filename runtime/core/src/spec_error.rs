//! Errors in what people type, shown at their place.

use crate::text::{self, Text, is_control, names, text_of};
use core::fmt::{self, Display, Write};

/// An error in a spec, a mask, a list of outputs or a line layout.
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
    message: Text,
    /// The directive, and a line with marks under it.
    excerpt: Text,
}

/// An error, and the part of the text that it is in.
#[derive(Debug)]
pub struct Fault<'t> {
    pub culprit: &'t str,
    pub message: Text,
}

/// How many characters are quoted of the culprit, and on each side of it.
const SHOWN: usize = 60;

impl<'t> Fault<'t> {
    pub fn new(culprit: &'t str, message: impl Display) -> Self {
        Self { culprit, message: text_of(message) }
    }

    /// Suggests `name`, if there is one.
    pub fn nearest(mut self, name: Option<&str>) -> Self {
        let _may_be_cut = name.map(|name| write!(self.message, "; the nearest is `{name}`"));
        self
    }

    /// Suggests the one of `candidates` that is nearest to the culprit, if there are any.
    pub fn nearest_of(self, candidates: &[&str]) -> Self {
        let name = names::nearest(self.culprit, candidates.iter().copied());
        self.nearest(name)
    }

    /// Makes the error that quotes `directive`, of which the culprit must be a slice.
    pub fn within(self, directive: &str) -> SpecError {
        let start = text::offset(self.culprit, directive);
        let (before, rest) = directive.split_at_checked(start).unwrap_or(("", directive));
        let (culprit, after) = rest.split_at_checked(self.culprit.len()).unwrap_or((rest, ""));
        let (before, culprit, after) = (tail(before), head(culprit), head(after));
        let indent = before.chars().count();
        let marks = culprit.chars().count().max(1);
        let excerpt = text_of(format_args!(
            "\n    {before}{culprit}{after}\n    {:indent$}{:^<marks$}",
            "", ""
        ));
        SpecError { message: self.message, excerpt }
    }
}

/// Displays each character one column wide, so that the marks line up and nothing drives the terminal.
struct Visible<'a>(&'a str);

impl Display for Visible<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|letter| match letter {
            _ if letter.is_whitespace() => f.write_char(' '),
            _ if is_control(letter) => f.write_char(char::REPLACEMENT_CHARACTER),
            _ => f.write_char(letter),
        })
    }
}

fn head(text: &str) -> Text {
    let shown = text::first_chars(text, SHOWN);
    text_of(format_args!("{}{}", Visible(shown), if shown == text { "" } else { "…" }))
}

fn tail(text: &str) -> Text {
    let hidden = text::first_chars(text, text.chars().count().saturating_sub(SHOWN)).len();
    text_of(format_args!("{}{}", if hidden == 0 { "" } else { "…" }, Visible(&text[hidden..])))
}

impl SpecError {
    /// Makes an error with no place to show.
    #[doc(hidden)]
    pub fn new(message: impl Display) -> Self {
        Self { message: text_of(message), excerpt: Text::default() }
    }

    /// Says which variable or file the error is in.
    #[doc(hidden)]
    pub fn inside(mut self, origin: &dyn Display) -> Self {
        self.message = text_of(format_args!("{origin}: {}", self.message));
        self
    }
}

impl fmt::Display for SpecError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", Visible(&self.message), self.excerpt)
    }
}

/// This is the same as `Display`, because `main` and `unwrap` show errors this way.
impl fmt::Debug for SpecError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl core::error::Error for SpecError {}
