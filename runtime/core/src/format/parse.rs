//! The parser of `format!` strings. It knows nothing of macros or fields.
//!
//! Beyond Rust's grammar, a name may be a dotted path (`{dev.name}`), and a style may be `d`.

use super::{Align, Spec, Style};
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt::{self, Display};

const ALIGNMENTS: [(char, Align); 3] =
    [('<', Align::Left), ('^', Align::Center), ('>', Align::Right)];

#[derive(Clone, Debug, PartialEq)]
pub enum Piece {
    /// Text with its braces unescaped.
    Text(String),
    Placeholder(Placeholder),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Placeholder {
    pub argument: Argument,
    pub spec: Spec,
    /// The argument that gives the width, as in `{:w$}`.
    pub width: Option<Argument>,
    /// The argument that gives the precision.
    pub precision: Option<Argument>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Argument {
    /// `{}`, or the `*` of `{:.*}`.
    Next,
    /// A position or a name, without `r#`.
    Named(String),
}

/// Cuts a format string into pieces, or says what is wrong with it. The style `d` is an error
/// unless the caller `takes_decimal`.
pub fn parse(mut text: &str, takes_decimal: bool) -> Result<Vec<Piece>, String> {
    let (mut pieces, mut literal) = (Vec::new(), String::new());
    while let Some(letter) = text.chars().next() {
        text = &text[letter.len_utf8()..];
        if !matches!(letter, '{' | '}') || eat(&mut text, letter) {
            literal.push(letter);
        } else if letter == '}' {
            return Err("this `}` closes nothing; write `}}` to print one".into());
        } else {
            if !literal.is_empty() {
                pieces.push(Piece::Text(core::mem::take(&mut literal)));
            }
            pieces.push(Piece::Placeholder(placeholder(&mut text, takes_decimal)?));
        }
    }
    if !literal.is_empty() {
        pieces.push(Piece::Text(literal));
    }
    Ok(pieces)
}

/// The format string that `pieces` stand for.
pub fn unparse(pieces: &[Piece]) -> String {
    let text_of = |piece: &Piece| match piece {
        Piece::Text(text) => text.replace('{', "{{").replace('}', "}}"),
        Piece::Placeholder(placeholder) => placeholder.to_string(),
    };
    pieces.iter().map(text_of).collect()
}

/// Finds the field that a placeholder names among `fields`, and returns its position and the steps
/// that lead on from it. In a newtype, any other name leads on from the one field.
pub fn find_field<'n, 'f>(
    name: &'n str,
    mut fields: impl Iterator<Item = &'f str>,
    is_newtype: bool,
) -> Option<(usize, Vec<&'n str>)> {
    let mut steps: Vec<&str> = name.split('.').collect();
    match fields.position(|field| field == steps[0]) {
        Some(position) => Some((position, steps.split_off(1))),
        None => is_newtype.then_some((0, steps)),
    }
}

fn placeholder(text: &mut &str, takes_decimal: bool) -> Result<Placeholder, String> {
    *text = text.trim_start();
    let argument = match take(text, |letter| is_name(letter) || matches!(letter, '.' | '#')) {
        "" => Argument::Next,
        name => Argument::Named(name.replace("r#", "")),
    };
    let mut found = Placeholder { argument, spec: Spec::DEFAULT, width: None, precision: None };
    *text = text.trim_start();
    if eat(text, ':') {
        found.spec = flags(text);
        (found.spec.width, found.width) = count(text)?;
        if eat(text, '.') {
            (found.spec.precision, found.precision) =
                if eat(text, '*') { (None, Some(Argument::Next)) } else { count(text)? };
        }
        let letters = take(text, |letter| is_name(letter) || letter == '?');
        let style =
            Style::from_letters(letters).filter(|style| takes_decimal || *style != Style::Decimal);
        found.spec.style = style.ok_or_else(|| {
            format!("unknown format `{letters}`; write `?`, `x`, `X`, `o`, `b`, `e`, `E` or `p`")
        })?;
    }
    *text = text.trim_start();
    if !eat(text, '}') {
        return Err(
            "a placeholder is not closed; end it with `}`, or write `{{` to print `{`".into()
        );
    }
    Ok(found)
}

fn flags(text: &mut &str) -> Spec {
    let alignment = |letter| Some(ALIGNMENTS.into_iter().find(|entry| entry.0 == letter)?.1);
    let (mut spec, mut letters) = (Spec::DEFAULT, text.chars());
    if let (Some(fill), align @ Some(_)) = (letters.next(), letters.next().and_then(alignment)) {
        (spec.fill, spec.align, *text) = (fill, align, letters.as_str());
    } else if let align @ Some(_) = text.chars().next().and_then(alignment) {
        (spec.align, *text) = (align, &text[1..]);
    }
    spec.sign = ['+', '-'].into_iter().find(|sign| eat(text, *sign));
    spec.alternate = eat(text, '#');
    spec.zero = !text.starts_with("0$") && eat(text, '0');
    spec
}

/// Reads a width or a precision, which is a number, an argument or absent.
fn count(text: &mut &str) -> Result<(Option<usize>, Option<Argument>), String> {
    let mut ahead = *text;
    let name = take(&mut ahead, is_name);
    if !name.is_empty() && eat(&mut ahead, '$') {
        *text = ahead;
        return Ok((None, Some(Argument::Named(name.into()))));
    }
    match take(text, |letter| letter.is_ascii_digit()) {
        "" => Ok((None, None)),
        digits => match digits.parse::<u16>() {
            Ok(count) => Ok((Some(count.into()), None)),
            Err(_) => Err(format!("a width or precision is at most {}", u16::MAX)),
        },
    }
}

fn is_name(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

fn eat(text: &mut &str, letter: char) -> bool {
    text.strip_prefix(letter).map(|rest| *text = rest).is_some()
}

fn take<'a>(text: &mut &'a str, wanted: fn(char) -> bool) -> &'a str {
    let taken;
    (taken, *text) = text.split_at(text.find(|letter| !wanted(letter)).unwrap_or(text.len()));
    taken
}

impl Placeholder {
    /// The names of the value, the width and the precision, where those are named.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let arguments = [&self.argument].into_iter().chain(&self.width).chain(&self.precision);
        arguments.filter_map(|argument| match argument {
            Argument::Named(name) => Some(name.as_str()),
            Argument::Next => None,
        })
    }

    /// The arguments that give the width and the precision.
    pub fn counts_mut(&mut self) -> impl Iterator<Item = &mut Argument> {
        self.width.iter_mut().chain(&mut self.precision)
    }
}

impl Display for Placeholder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let count = |prefix, fixed: Option<usize>, from: &Option<Argument>| match (fixed, from) {
            (Some(count), _) => format!("{prefix}{count}"),
            (_, Some(Argument::Next)) => format!("{prefix}*"),
            (_, Some(Argument::Named(name))) => format!("{prefix}{name}$"),
            _ => String::new(),
        };
        let Spec { fill, align, sign, alternate, zero, .. } = self.spec;
        let mut spec = String::new();
        if let Some((symbol, _)) = ALIGNMENTS.into_iter().find(|entry| Some(entry.1) == align) {
            spec.extend([fill, symbol]);
        }
        spec.extend([sign, alternate.then_some('#'), zero.then_some('0')].into_iter().flatten());
        spec += &count("", self.spec.width, &self.width);
        spec += &count(".", self.spec.precision, &self.precision);
        spec += self.spec.style.letters();
        let name = if let Argument::Named(name) = &self.argument { name } else { "" };
        write!(f, "{{{name}{}{spec}}}", if spec.is_empty() { "" } else { ":" })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_part_of_a_placeholder_is_read() {
        let expected = Placeholder {
            argument: Argument::Named("dev.type".into()),
            spec: Spec {
                fill: '}',
                align: Some(Align::Center),
                sign: Some('+'),
                alternate: true,
                zero: true,
                width: None,
                precision: Some(3),
                style: Style::DebugLowerHex,
            },
            width: Some(Argument::Named("w".into())),
            precision: None,
        };
        let pieces = [Piece::Text("{é} ".into()), Piece::Placeholder(expected)];
        assert_eq!(parse("{{é}} {dev.r#type:}^+#0w$.3x?}", false).unwrap(), pieces);
    }

    #[test]
    fn errors_are_named() {
        for (text, cause) in [
            ("a } b", "closes nothing"),
            ("{a", "not closed"),
            ("{a b}", "not closed"),
            ("{a:d}", "unknown format `d`"),
            ("{a:99999}", "at most 65535"),
        ] {
            assert!(parse(text, false).unwrap_err().contains(cause), "{text}");
        }
    }

    #[test]
    fn whatever_parses_means_the_same_when_written_back() {
        let parts =
            ["{", "{", "}", "}", ":", "a", "0", "1", "$", ".", "*", "<", "#", "x", "?", "é"];
        let mut seed = 0x2545_f491_4f6c_dd1d_u64;
        let mut next = || {
            seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            (seed >> 60) as usize
        };
        let mut placeholders = 0;
        for _ in 0..200_000 {
            let text: String = (0..next()).map(|_| parts[next()]).collect();
            if let Ok(pieces) = parse(&text, true) {
                assert_eq!(parse(&unparse(&pieces), true).as_ref(), Ok(&pieces), "{text}");
                placeholders +=
                    pieces.iter().filter(|p| matches!(p, Piece::Placeholder(_))).count();
            }
        }
        assert!(placeholders > 1000);
    }
}
