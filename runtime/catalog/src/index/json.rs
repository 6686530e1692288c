//! A tree of JSON in which each value keeps its position, so that an error can point at it.

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt::Display;
use hifijson::str::LexAlloc;
use hifijson::token::Lex;
use hifijson::{Error, Expect, SliceLexer};

const MAX_DEPTH: usize = 32;

pub(super) struct Node<'a> {
    /// The text from the start of this value to the end of the input.
    rest: &'a [u8],
    pub value: Value<'a>,
}

pub(super) enum Value<'a> {
    /// A number, `true`, `false` or `null`, as written.
    Scalar(&'a [u8]),
    String(String),
    Array(Vec<Node<'a>>),
    Object(Vec<(String, Node<'a>)>),
}

impl Node<'_> {
    /// The value of a key that this object must have exactly once.
    pub fn member(&self, key: &str) -> Result<&Self, ParseError> {
        let Value::Object(members) = &self.value else {
            return self.error(format_args!("expected an object with the key `{key}`"));
        };
        let mut found = members.iter().filter(|(name, _)| name == key).map(|(_, node)| node);
        match (found.next(), found.next()) {
            (Some(only), None) => Ok(only),
            (_, Some(again)) => again.error(format_args!("`{key}` is given twice")),
            (None, _) => self.error(format_args!("this object lacks the key `{key}`")),
        }
    }

    pub fn items(&self) -> Result<&[Self], ParseError> {
        let Value::Array(items) = &self.value else { return self.error("expected an array") };
        Ok(items)
    }

    pub fn string(&self) -> Result<String, ParseError> {
        let Value::String(text) = &self.value else { return self.error("expected a string") };
        Ok(text.clone())
    }

    /// Returns an error that points at this value.
    pub fn error<T>(&self, message: impl Display) -> Result<T, ParseError> {
        Err(ParseError::new(self.rest, message))
    }
}

/// What is wrong with a text, and where.
pub(super) struct ParseError {
    /// The number of bytes from the error to the end of the text.
    from_end: usize,
    pub message: String,
}

impl ParseError {
    /// Makes an error that points at the start of `rest`.
    fn new(rest: &[u8], message: impl Display) -> Self {
        Self { from_end: rest.len(), message: message.to_string() }
    }

    /// Both count from 1, and the column counts characters.
    pub fn line_and_column(&self, text: &str) -> (usize, usize) {
        let before = String::from_utf8_lossy(&text.as_bytes()[..text.len() - self.from_end]);
        let line = before.rsplit('\n').next().unwrap_or_default();
        (before.matches('\n').count() + 1, line.chars().count() + 1)
    }
}

pub(super) fn parse(text: &str) -> Result<Node<'_>, ParseError> {
    let mut lexer = SliceLexer::new(text.as_bytes());
    let root = lexer.exactly_one(Lex::ws_peek, |first, lexer| node(first, lexer, 0));
    root.map_err(|error| match error {
        Error::Depth => {
            ParseError::new(lexer.as_slice(), format_args!("nested more than {MAX_DEPTH} deep"))
        }
        other => ParseError::new(lexer.as_slice(), other),
    })
}

/// Reads the value whose first byte the lexer has just peeked.
fn node<'a>(first: u8, lexer: &mut SliceLexer<'a>, depth: usize) -> Result<Node<'a>, Error> {
    let rest = lexer.as_slice();
    let value = match first {
        _ if depth > MAX_DEPTH => return Err(Error::Depth),
        b'"' => Value::String(lexer.discarded().str_string()?.into()),
        b'[' => {
            let mut items = Vec::new();
            lexer.discarded().seq(b']', Lex::ws_peek, |first, lexer| {
                node(first, lexer, depth + 1).map(|item| items.push(item))
            })?;
            Value::Array(items)
        }
        b'{' => {
            let mut members = Vec::new();
            lexer.discarded().seq(b'}', Lex::ws_peek, |_, lexer| {
                lexer.expect(Lex::ws_peek, b'"').ok_or(Expect::String)?;
                let key = lexer.str_string()?.into();
                lexer.expect(Lex::ws_peek, b':').ok_or(Expect::Colon)?;
                let first = lexer.ws_peek().ok_or(Expect::Value)?;
                node(first, lexer, depth + 1).map(|value| members.push((key, value)))
            })?;
            Value::Object(members)
        }
        _ => {
            hifijson::ignore::parse(first, lexer)?;
            Value::Scalar(&rest[..rest.len() - lexer.as_slice().len()])
        }
    };
    Ok(Node { rest, value })
}
