//! The parser of `format!` strings. It knows nothing of macros or fields.
//!
//! Beyond Rust's grammar, a name may be a dotted path (`{dev.name}`).

use std::fmt::{self, Display};

#[derive(Clone, Debug, PartialEq)]
pub enum Piece {
    /// Text with its braces unescaped.
    Text(String),
    Placeholder(Placeholder),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Placeholder {
    pub argument: Argument,
    /// Fill, alignment, sign, `#` and `0`, as written.
    pub flags: String,
    pub width: Option<Count>,
    pub precision: Option<Count>,
    /// What selects the formatting trait: empty, `?`, `x`, `x?` and so on.
    pub style: &'static str,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Argument {
    /// `{}`, or the `*` of `{:.*}`.
    Next,
    /// A position or a name, without `r#`.
    Named(String),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Count {
    Fixed(u16),
    From(Argument),
}

const STYLES: [&str; 11] = ["", "?", "x?", "X?", "x", "X", "o", "b", "e", "E", "p"];

/// Cuts a format string into pieces, or says what is wrong with it.
pub fn parse(text: &str) -> Result<Vec<Piece>, String> {
    parse_with(text, &[])
}

/// The same, for a caller that knows `more_styles` than Rust does.
pub fn parse_with(mut text: &str, more_styles: &[&'static str]) -> Result<Vec<Piece>, String> {
    let mut pieces = Vec::new();
    let mut literal = String::new();
    while let Some(letter) = text.chars().next() {
        text = &text[letter.len_utf8()..];
        if !matches!(letter, '{' | '}') || eat(&mut text, letter) {
            literal.push(letter);
        } else if letter == '}' {
            return Err("this `}` closes nothing; write `}}` to print one".to_owned());
        } else {
            if !literal.is_empty() {
                pieces.push(Piece::Text(std::mem::take(&mut literal)));
            }
            pieces.push(Piece::Placeholder(placeholder(&mut text, more_styles)?));
        }
    }
    if !literal.is_empty() {
        pieces.push(Piece::Text(literal));
    }
    Ok(pieces)
}

/// The format string that `pieces` stand for.
pub fn unparse(pieces: &[Piece]) -> String {
    let mut format = String::new();
    for piece in pieces {
        format += &match piece {
            Piece::Text(text) => text.replace('{', "{{").replace('}', "}}"),
            Piece::Placeholder(placeholder) => placeholder.to_string(),
        };
    }
    format
}

fn placeholder(text: &mut &str, more_styles: &[&'static str]) -> Result<Placeholder, String> {
    *text = text.trim_start();
    let argument = match take(text, |letter| is_name(letter) || matches!(letter, '.' | '#')) {
        "" => Argument::Next,
        name => Argument::Named(name.replace("r#", "")),
    };
    let mut found =
        Placeholder { argument, flags: String::new(), width: None, precision: None, style: "" };
    *text = text.trim_start();
    if eat(text, ':') {
        found.flags = flags(text);
        found.width = count(text)?;
        if eat(text, '.') {
            let star = eat(text, '*').then_some(Count::From(Argument::Next));
            found.precision = if star.is_some() { star } else { count(text)? };
        }
        let style = take(text, |letter| is_name(letter) || letter == '?');
        let mut styles = STYLES.iter().chain(more_styles).copied();
        found.style = styles.find(|known| *known == style).ok_or_else(|| {
            format!("unknown format `{style}`; write `?`, `x`, `X`, `o`, `b`, `e`, `E` or `p`")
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

fn flags(text: &mut &str) -> String {
    let start = *text;
    let is_alignment = |letter| matches!(letter, '<' | '^' | '>');
    let mut letters = text.chars();
    match (letters.next(), letters.next()) {
        (Some(_), Some(second)) if is_alignment(second) => *text = letters.as_str(),
        (Some(first), _) if is_alignment(first) => *text = &text[1..],
        _ => {}
    }
    let _ = eat(text, '+') || eat(text, '-');
    eat(text, '#');
    if !text.starts_with("0$") {
        eat(text, '0');
    }
    start[..start.len() - text.len()].to_owned()
}

fn count(text: &mut &str) -> Result<Option<Count>, String> {
    let mut ahead = *text;
    let name = take(&mut ahead, is_name);
    if !name.is_empty() && eat(&mut ahead, '$') {
        *text = ahead;
        return Ok(Some(Count::From(Argument::Named(name.to_owned()))));
    }
    match take(text, |letter| letter.is_ascii_digit()) {
        "" => Ok(None),
        digits => match digits.parse() {
            Ok(count) => Ok(Some(Count::Fixed(count))),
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
    /// The name of the trait in `core::fmt` that prints the argument.
    pub fn trait_name(&self) -> &'static str {
        match self.style {
            "" => "Display",
            "x" => "LowerHex",
            "X" => "UpperHex",
            "o" => "Octal",
            "b" => "Binary",
            "e" => "LowerExp",
            "E" => "UpperExp",
            "p" => "Pointer",
            _ => "Debug",
        }
    }

    /// The arguments that give the width and the precision.
    pub fn counts_mut(&mut self) -> impl Iterator<Item = &mut Argument> {
        [&mut self.width, &mut self.precision].into_iter().filter_map(|count| match count {
            Some(Count::From(argument)) => Some(argument),
            _ => None,
        })
    }
}

impl Display for Placeholder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let count = |prefix: &str, count: &Option<Count>| match count {
            None => String::new(),
            Some(Count::Fixed(count)) => format!("{prefix}{count}"),
            Some(Count::From(Argument::Next)) => format!("{prefix}*"),
            Some(Count::From(Argument::Named(name))) => format!("{prefix}{name}$"),
        };
        let name = match &self.argument {
            Argument::Next => "",
            Argument::Named(name) => name,
        };
        let (width, precision) = (count("", &self.width), count(".", &self.precision));
        match format!("{}{width}{precision}{}", self.flags, self.style).as_str() {
            "" => write!(f, "{{{name}}}"),
            spec => write!(f, "{{{name}:{spec}}}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_part_of_a_placeholder_is_read() {
        let expected = Placeholder {
            argument: Argument::Named("dev.type".into()),
            flags: "}^+#0".into(),
            width: Some(Count::From(Argument::Named("w".into()))),
            precision: Some(Count::Fixed(3)),
            style: "x?",
        };
        let pieces = [Piece::Text("{é} ".into()), Piece::Placeholder(expected)];
        assert_eq!(parse("{{é}} {dev.r#type:}^+#0w$.3x?}").unwrap(), pieces);
    }

    #[test]
    fn mistakes_are_named() {
        for (text, cause) in [
            ("a } b", "closes nothing"),
            ("{a", "not closed"),
            ("{a b}", "not closed"),
            ("{a:d}", "unknown format `d`"),
            ("{a:99999}", "at most 65535"),
        ] {
            assert!(parse(text).unwrap_err().contains(cause), "{text}");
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
            if let Ok(pieces) = parse(&text) {
                assert_eq!(parse(&unparse(&pieces)).as_ref(), Ok(&pieces), "{text}");
                placeholders +=
                    pieces.iter().filter(|p| matches!(p, Piece::Placeholder(_))).count();
            }
        }
        assert!(placeholders > 1000);
    }
}
