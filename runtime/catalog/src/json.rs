//! A reader of JSON that remembers where each value stood.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

const MAX_DEPTH: usize = 32;

/// A value, and the offset in bytes at which it starts.
pub(super) struct Node<'a> {
    pub at: usize,
    pub value: Value<'a>,
}

pub(super) enum Value<'a> {
    /// A number, `true`, `false` or `null`, as written.
    Scalar(&'a str),
    String(String),
    Array(Vec<Node<'a>>),
    Object(Vec<(String, Node<'a>)>),
}

/// What is wrong with a text, and at which offset.
pub(super) struct Flaw {
    pub at: usize,
    pub message: String,
}

impl Flaw {
    pub fn new(at: usize, message: impl fmt::Display) -> Self {
        Self { at, message: format!("{message}") }
    }

    /// The line and the column in `text`, both from 1.
    pub fn place(&self, text: &str) -> (usize, usize) {
        let before = &text[..self.at];
        let line = before.rsplit_once('\n').map_or(before, |(_, line)| line);
        (before.matches('\n').count() + 1, line.chars().count() + 1)
    }
}

pub(super) fn parse(text: &str) -> Result<Node<'_>, Flaw> {
    let mut reader = Reader { length: text.len(), rest: text };
    let root = reader.node(0)?;
    reader.skip_space();
    if reader.rest.is_empty() { Ok(root) } else { Err(reader.expected("the end of the text")) }
}

struct Reader<'a> {
    length: usize,
    rest: &'a str,
}

impl<'a> Reader<'a> {
    fn node(&mut self, depth: usize) -> Result<Node<'a>, Flaw> {
        self.skip_space();
        let at = self.offset();
        if depth > MAX_DEPTH {
            return Err(Flaw::new(at, format_args!("nested more than {MAX_DEPTH} deep")));
        }
        let value = if self.eat("[") {
            Value::Array(self.list("]", |reader| reader.node(depth + 1))?)
        } else if self.eat("{") {
            Value::Object(self.list("}", |reader| reader.member(depth + 1))?)
        } else if self.eat("\"") {
            Value::String(self.rest_of_string()?)
        } else {
            Value::Scalar(self.scalar()?)
        };
        Ok(Node { at, value })
    }

    fn list<T>(
        &mut self,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Result<T, Flaw>,
    ) -> Result<Vec<T>, Flaw> {
        let mut items = Vec::new();
        while !self.eat_token(close) {
            if !items.is_empty() && !self.eat_token(",") {
                return Err(self.expected(format_args!("`,` or `{close}`")));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn member(&mut self, depth: usize) -> Result<(String, Node<'a>), Flaw> {
        if !self.eat_token("\"") {
            return Err(self.expected("a key in quotes"));
        }
        let key = self.rest_of_string()?;
        if !self.eat_token(":") {
            return Err(self.expected("`:`"));
        }
        Ok((key, self.node(depth)?))
    }

    fn scalar(&mut self) -> Result<&'a str, Flaw> {
        let in_word = |letter: char| letter.is_ascii_alphanumeric() || "+-.".contains(letter);
        let rest = self.rest.trim_start_matches(in_word);
        let word = &self.rest[..self.rest.len() - rest.len()];
        if !matches!(word, "true" | "false" | "null") && !is_number(word) {
            return Err(self.expected("a value"));
        }
        self.rest = rest;
        Ok(word)
    }

    fn rest_of_string(&mut self) -> Result<String, Flaw> {
        let mut text = String::new();
        while !self.eat("\"") {
            let at = self.offset();
            let Some(letter) = self.rest.chars().next().filter(|letter| *letter >= ' ') else {
                return Err(self.expected("the closing `\"`"));
            };
            self.rest = &self.rest[letter.len_utf8()..];
            text.push(match letter {
                '\\' => self.escape().ok_or_else(|| Flaw::new(at, "this is not a valid escape"))?,
                plain => plain,
            });
        }
        Ok(text)
    }

    fn escape(&mut self) -> Option<char> {
        Some(match self.take(1)? {
            "\"" => '"',
            "\\" => '\\',
            "/" => '/',
            "b" => '\u{8}',
            "f" => '\u{c}',
            "n" => '\n',
            "r" => '\r',
            "t" => '\t',
            "u" => {
                let first = self.code_unit()?;
                let is_half = char::from_u32(first.into()).is_none();
                let second = if is_half && self.eat("\\u") { self.code_unit() } else { None };
                match second {
                    None => char::from_u32(first.into())?,
                    Some(second) => String::from_utf16(&[first, second]).ok()?.pop()?,
                }
            }
            _ => return None,
        })
    }

    fn code_unit(&mut self) -> Option<u16> {
        u16::from_str_radix(self.take(4).filter(|digits| !digits.starts_with('+'))?, 16).ok()
    }

    fn take(&mut self, bytes: usize) -> Option<&'a str> {
        let taken;
        (taken, self.rest) = self.rest.split_at_checked(bytes)?;
        Some(taken)
    }

    fn eat(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }

    fn eat_token(&mut self, token: &str) -> bool {
        self.skip_space();
        self.eat(token)
    }

    fn skip_space(&mut self) {
        self.rest = self.rest.trim_start_matches([' ', '\t', '\r', '\n']);
    }

    fn offset(&self) -> usize {
        self.length - self.rest.len()
    }

    fn expected(&self, what: impl fmt::Display) -> Flaw {
        let found = match self.rest.chars().next() {
            None => "the end of the text".into(),
            Some('\r' | '\n') => "the end of the line".into(),
            Some(quote @ ('"' | '\'')) => format!("`{quote}`"),
            Some(letter) => format!("`{}`", letter.escape_debug()),
        };
        Flaw::new(self.offset(), format_args!("expected {what}, found {found}"))
    }
}

/// Rust's grammar of floats, less what JSON lacks: `+1`, `01`, `.5`, `1.`, `inf` and `nan`.
fn is_number(word: &str) -> bool {
    let is_digit = |letter: char| letter.is_ascii_digit();
    let digits = word.strip_prefix('-').unwrap_or(word);
    digits.split('.').all(|part| part.starts_with(is_digit))
        && !digits.strip_prefix('0').is_some_and(|rest| rest.starts_with(is_digit))
        && word.parse::<f64>().is_ok()
}
