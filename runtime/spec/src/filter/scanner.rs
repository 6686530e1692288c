//! Reads the symbols, names and constants of a filter.

use super::constant::Constant;
use super::tree::index;
use crate::Fault;
use crate::split;

/// Holds the part of a filter that is yet to be read.
pub(super) struct Scanner<'t>(pub &'t str);

impl<'t> Scanner<'t> {
    pub fn rest(&self) -> &'t str {
        self.0.trim_start()
    }

    /// Reads a word, several joined by `|`, or a string in quotes.
    pub fn constant(&mut self) -> Result<(Constant, &'t str), Fault<'t>> {
        let rest = self.rest();
        let mut end = word_length(rest);
        while let Some(next) = rest[end..].trim_start().strip_prefix('|').map(str::trim_start) {
            match word_length(next) {
                0 => break,
                length => end = rest.len() - next.len() + length,
            }
        }
        if end == 0 {
            return self.single_constant();
        }
        let text = self.take(end);
        Ok((Constant::bare(text)?, text))
    }

    /// Reads one word, or a string in quotes.
    pub fn single_constant(&mut self) -> Result<(Constant, &'t str), Fault<'t>> {
        let rest = self.rest();
        if rest.starts_with(['"', '\'']) {
            let text = self.take(split::closing(rest, 0).unwrap_or(rest.len()));
            return Ok((Constant::quoted(split::unescaped(split::inside_quotes(text)?)), text));
        }
        match self.take(word_length(rest)) {
            "" => Err(self.expected("a number, a name or a string in quotes")),
            text => Ok((Constant::bare(text)?, text)),
        }
    }

    /// Reads the right side of `%` or `>>`.
    pub fn number(&mut self) -> &'t str {
        let word = &self.rest()[..word_length(self.rest())];
        self.take(word.find('%').unwrap_or(word.len()))
    }

    /// Reads a name such as `len`, `dev.name` or `lanes[2].addr`.
    pub fn name(&mut self) -> Result<&'t str, Fault<'t>> {
        let rest = self.rest();
        let word = |text: &str| {
            let end =
                text.find(|letter: char| !letter.is_alphanumeric() && !"_.-".contains(letter));
            end.unwrap_or(text.len())
        };
        let mut end = word(rest);
        if end == 0 {
            let names = "the name of a field, `unit`, `cycle`, `rank`, `thread` or `severity`";
            return Err(self.expected(names));
        }
        while let Some(opened) = rest[end..].strip_prefix('[') {
            let inside = opened.split(']').next().unwrap_or_default();
            if index(inside).is_none() || inside == opened {
                return Err(Fault::new(inside, "an index is a number from 0, as in `regs[2]`"));
            }
            end += inside.len() + 2;
            if rest[end..].starts_with('.') {
                end += word(&rest[end..]);
            }
        }
        Ok(self.take(end))
    }

    fn take(&mut self, length: usize) -> &'t str {
        let taken;
        (taken, self.0) = self.rest().split_at(length);
        taken
    }

    /// Reads `symbol`, if it comes next.
    pub fn eat(&mut self, symbol: &str) -> bool {
        let found =
            self.rest().get(..symbol.len()).is_some_and(|start| start.eq_ignore_ascii_case(symbol));
        found && !self.take(symbol.len()).is_empty()
    }

    /// Reads `&` or `|`, if it comes next and is not doubled.
    pub fn eat_single(&mut self, symbol: &str) -> bool {
        self.rest().strip_prefix(symbol).is_some_and(|after| !after.starts_with(symbol))
            && self.eat(symbol)
    }

    /// Whether a test can end here.
    pub fn is_at_end_of_test(&self) -> bool {
        self.rest().is_empty()
            || ["&&", "||", ")"].iter().any(|symbol| self.rest().starts_with(symbol))
    }

    pub fn expected(&self, what: &str) -> Fault<'t> {
        self.fault(&format!("expected {what}"))
    }

    /// Makes a fault that points at the next word or symbol.
    pub fn fault(&self, message: &str) -> Fault<'t> {
        let rest = self.rest();
        let first_letter = rest.chars().next().map_or(0, char::len_utf8);
        Fault::new(&rest[..word_length(rest).max(first_letter)], message)
    }
}

fn word_length(text: &str) -> usize {
    let ends = |(at, letter): &(usize, char)| {
        letter.is_whitespace() || "()&|!<>=~,\"'".contains(*letter) || text[*at..].starts_with("..")
    };
    text.char_indices().find(ends).map_or(text.len(), |(at, _)| at)
}
