//! Text of several lines as people read it on the console, such as a parser's error.

use super::Escaped;
use alloc::string::String;
use core::fmt::Write;

/// The indentation of continuation lines where the first line begins at the margin.
const LEAST_INDENT: &str = "    ";

/// Lays out `text` to follow `before`. Each line after its first is indented to the column where the
/// first begins, so that it cannot pass for a record and a caret stays under its culprit. A tab stays,
/// and other control characters are escaped.
pub fn after(before: &str, text: &str) -> String {
    let text = text.trim_end_matches(['\r', '\n']);
    let mut paragraph = String::new();
    let mut indent = blanked(before.rsplit('\n').next().unwrap_or_default());
    if let Some(missing) = LEAST_INDENT.get(indent.len()..) {
        // The first line stays at the margin, unless the second one points into it.
        if text.lines().nth(1).is_some_and(is_pointer) {
            paragraph += missing;
        }
        indent += missing;
    }
    for (index, line) in text.lines().enumerate() {
        if index > 0 {
            paragraph = paragraph + "\n" + &indent;
        }
        for (index, cell) in line.split('\t').enumerate() {
            let tab = if index > 0 { "\t" } else { "" };
            let _never_fails = write!(paragraph, "{tab}{}", Escaped(cell));
        }
    }
    paragraph
}

/// Whether a line marks a place in the one above it, as `  ^^^ here` and `~~~^` do.
fn is_pointer(line: &str) -> bool {
    line.trim_start_matches([' ', '\t', '~', '-']).starts_with('^')
}

/// Returns white space as wide as the start of a line, which may hold colour codes.
fn blanked(start: &str) -> String {
    let mut blanks = String::new();
    for (index, part) in start.split('\x1b').enumerate() {
        let text = part.split_once('m').filter(|_| index > 0).map_or(part, |(_code, text)| text);
        blanks.extend(text.chars().map(|letter| if letter == '\t' { '\t' } else { ' ' }));
    }
    blanks
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(start: &str, text: &str) -> String {
        String::from(start) + &super::after(start, text)
    }

    #[test]
    fn lines_stand_under_the_first() {
        assert_eq!(after("x\nerror: ", "a = ?\r\n    ^\n"), "x\nerror: a = ?\n           ^");
        assert_eq!(after("\x1b[31mé\t12\x1b[0m ", "a\nb"), "\x1b[31mé\t12\x1b[0m a\n \t   b");
    }

    #[test]
    fn a_line_at_the_margin_moves_only_for_its_caret() {
        assert_eq!(after("", "one\ntwo"), "one\n    two");
        assert_eq!(after("", "a = ?\n    ^"), "    a = ?\n        ^");
        assert_eq!(after("> ", "?\n^"), ">   ?\n    ^");
    }

    #[test]
    fn only_tabs_and_line_ends_stay() {
        assert_eq!(after("", "\ta\rb\x1b[2J\u{85}\u{2028}"), "\ta\\rb\\u{1b}[2J\\u{85}\\u{2028}");
    }
}
