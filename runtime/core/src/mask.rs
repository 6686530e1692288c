//! The text of a mask: what follows `name=` in a spec, and what `Mask::from_str` reads.

use crate::site::Subsystem;
use crate::spec_error::{Fault, SpecError};
use crate::text::names::{nearest, same};
use crate::text::number::{self, NotANumber, Number};
use crate::text::{Text, text_of};

/// The bits that a mask's text stands for in `subsystem`.
pub fn parse(text: &str, subsystem: &Subsystem) -> Result<u64, SpecError> {
    let mut bits = 0;
    for part in terms(text) {
        let term = Term::parse(part).map_err(|fault| fault.within(text))?;
        if let Some(fault) = term.check(part, &[subsystem]) {
            return Err(fault.within(text));
        }
        bits |= term.bits(subsystem).unwrap_or(0);
    }
    Ok(subsystem.with_lower_levels(bits))
}

/// One of the parts between `|`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Term {
    All,
    Number(u64),
    Name(Text),
}

/// Cuts a mask into the text of each term.
pub fn terms(text: &str) -> impl Iterator<Item = &str> {
    text.split('|').map(str::trim)
}

impl Term {
    pub fn parse(text: &str) -> Result<Self, Fault<'_>> {
        let number = match text.as_bytes() {
            [] => return Err(Fault::new(text, "expected a number or a category's name")),
            _ if text == "-1" || same(text, "all") => return Ok(Self::All),
            _ if same(text, "none") => return Ok(Self::Number(0)),
            [b'-', ..] => return Err(Fault::new(text, "the one negative mask is -1, all bits")),
            [b'0', b'0'..=b'9', ..] => number::digits(text, 8).map(Number::Natural),
            [b'0'..=b'9' | b'+', ..] => Number::parse(text),
            _ => return Ok(Self::Name(text_of(text))),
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

    /// The categories that this names in `subsystem`. `None` for a name that it lacks.
    pub fn bits(&self, subsystem: &Subsystem) -> Option<u64> {
        match self {
            Self::All => Some(subsystem.bits_where(&|_| true)),
            Self::Number(number) => Some(subsystem.bits_of_number(*number)),
            Self::Name(typed) => {
                let named = subsystem.bits_where(&|category| category.answers_to(typed, same));
                (named != 0).then_some(named)
            }
        }
    }

    /// Returns a fault if the term, written as `text`, has a name or bits that all `subsystems` lack.
    pub fn check<'t>(&self, text: &'t str, subsystems: &[&Subsystem]) -> Option<Fault<'t>> {
        let name = subsystems.first()?.name;
        let (mut known, mut has_levels) = (None, false);
        for subsystem in subsystems {
            has_levels |= subsystem.has_levels;
            if let Some(bits) = self.bits(subsystem) {
                *known.get_or_insert(0) |= bits;
            }
        }
        match (self, known) {
            (Self::Number(number), Some(known)) if !has_levels && number & !known != 0 => {
                let unnamed = number & !known;
                Some(Fault::new(
                    text,
                    format_args!("`{name}` has no category for the bits {unnamed:#x}"),
                ))
            }
            (_, Some(_)) => None,
            (_, None) => {
                let names = subsystems.iter().flat_map(|subsystem| subsystem.names());
                let near = if same(text, "off") { Some("none") } else { nearest(text, names) };
                Some(Fault::new(text, format_args!("`{name}` has no such category")).nearest(near))
            }
        }
    }
}
