//! Text of several lines as people read it on the console, such as a parser's error.

use super::LineBuffer;
use tracegate_core::text::is_control;

/// The indentation of continuation lines where the first line begins at the margin.
const LEAST_INDENT: &str = "    ";

/// Appends `text`. Each line after its first is indented to the column where the first begins, so
/// that it cannot pass for a record and a caret stays under its culprit. A tab stays, and other
/// control characters are escaped.
pub fn push(out: &mut LineBuffer, text: &str) {
    let text = text.trim_end_matches(['\r', '\n']);
    let mut indent = blanked(out.text().rsplit('\n').next().unwrap_or_default());
    if indent.len() < LEAST_INDENT.len() {
        // The first line stays at the margin, unless the second one points into it.
        if text.lines().nth(1).is_some_and(is_pointer) {
            out.push(&LEAST_INDENT[indent.len()..]);
        }
        indent += &LEAST_INDENT[indent.len()..];
    }
    for (index, line) in text.lines().enumerate() {
        if index > 0 {
            out.push("\n");
            out.push(&indent);
        }
        for letter in line.chars() {
            if is_control(letter) && letter != '\t' {
                out.print(letter.escape_default());
            } else {
                out.print(letter);
            }
        }
    }
}

/// Whether a line marks a place in the one above it, as `  ^^^ here` and `~~~^` do.
fn is_pointer(line: &str) -> bool {
    line.trim_start_matches([' ', '\t', '~', '-']).starts_with('^')
}

/// Returns white space as wide as the start of a line, which may hold colour codes.
fn blanked(start: &str) -> String {
    let mut parts = start.split('\x1b');
    let first = parts.next();
    let after_codes = parts.map(|part| part.split_once('m').map_or(part, |(_, text)| text));
    let letters = first.into_iter().chain(after_codes).flat_map(str::chars);
    letters.map(|letter| if letter == '\t' { '\t' } else { ' ' }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(start: &str, text: &str) -> String {
        let mut out = LineBuffer::new();
        out.push(start);
        push(&mut out, text);
        out.text().into_owned()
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
