//! The text of a mask: what follows `name=` in a spec, and what `Mask::from_str` reads.

use super::Fault;
use crate::site::Subsystem;
use crate::text::names::{nearest, same};
use crate::text::number::{self, NotANumber, Number};
use alloc::format;
use alloc::string::String;

/// One of the parts between `|`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Term {
    All,
    Number(u64),
    Name(String),
}

/// The parts of `text`, each with its own text.
pub(crate) fn terms(text: &str) -> impl Iterator<Item = Result<(Term, &str), Fault<'_>>> {
    text.split('|').map(str::trim).map(|part| Ok((Term::parse(part)?, part)))
}

impl Term {
    pub(super) fn parse(text: &str) -> Result<Self, Fault<'_>> {
        let number = match text.as_bytes() {
            [] => return Err(Fault::new(text, "expected a number or a category's name")),
            _ if text == "-1" || same(text, "all") => return Ok(Self::All),
            _ if same(text, "none") => return Ok(Self::Number(0)),
            [b'-', ..] => return Err(Fault::new(text, "the one negative mask is -1, all bits")),
            [b'0', b'0'..=b'9', ..] => number::digits(text, 8).map(Number::Natural),
            [b'0'..=b'9' | b'+', ..] => Number::parse(text),
            _ => return Ok(Self::Name(text.into())),
        };
        match number.and_then(|number| number.to().ok_or(NotANumber::TooLarge)) {
            Ok(number) => Ok(Self::Number(number)),
            Err(NotANumber::TooLarge) => Err(Fault::new(text, "a mask has at most 64 bits")),
            Err(NotANumber::Malformed) => Err(Fault::new(
                text,
                "not a number; write decimal, `0x`, `0b`, or octal after `0o` or `0`",
            )),
        }
    }

    #[cfg(feature = "std")]
    pub(super) fn number(&self) -> Option<u64> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }

    /// The categories that this names in `subsystem`. `None` for a name that it lacks.
    pub(crate) fn bits(&self, subsystem: &Subsystem) -> Option<u64> {
        match self {
            Self::All => Some(subsystem.bits_where(|_| true)),
            Self::Number(number) => Some(subsystem.bits_of_number(*number)),
            Self::Name(typed) => {
                let named = subsystem.bits_where(|c| c.names().any(|name| same(typed, name)));
                (named != 0).then_some(named)
            }
        }
    }

    /// What to say of `text` if it has names or bits that none of `subsystems` has.
    pub(crate) fn check<'t>(&self, text: &'t str, subsystems: &[&Subsystem]) -> Option<Fault<'t>> {
        let name = subsystems.first()?.name;
        let known = subsystems.iter().filter_map(|each| self.bits(each)).reduce(|a, b| a | b);
        match (self, known) {
            (Self::Number(number), Some(known)) if !subsystems.iter().any(|each| each.ladder) => {
                let unnamed = number & !known;
                let message = format!("`{name}` has no category for the bits {unnamed:#x}");
                (unnamed != 0).then(|| Fault::new(text, message))
            }
            (_, Some(_)) => None,
            (_, None) => {
                let names = subsystems.iter().flat_map(|each| each.categories);
                let names = names.flat_map(|category| category.names());
                let near = if same(text, "off") { Some("none") } else { nearest(text, names) };
                Some(Fault::new(text, format!("`{name}` has no such category")).nearest(near))
            }
        }
    }
}
