//! Line layouts that arrive at run time.

use super::{Fault, SpecError};
use crate::layout::{Layout, Mistake, MistakeKind, NAMES, PRESETS, Parser};
use crate::text::names::{nearest, same};
use std::string::String;
use std::vec::Vec;

/// The layout lives for ever, like those of subsystems. A program sets one or two.
pub(crate) fn parse(text: &str) -> Result<Layout, SpecError> {
    let text = match PRESETS.iter().find(|(name, _)| same(name, text.trim())) {
        Some((name, _)) => name,
        None => &*String::from(text).leak(),
    };
    pieces(text).map_err(|mistake| explain(&mistake, text))
}

fn pieces(text: &'static str) -> Result<Layout, Mistake> {
    let (mut parser, mut pieces) = (Parser::new(text)?, Vec::new());
    while let Some(piece) = parser.next()? {
        pieces.push(piece);
    }
    Ok(pieces.leak())
}

fn explain(mistake: &Mistake, text: &str) -> SpecError {
    let culprit = &text[mistake.start..mistake.end];
    let near = match mistake.kind {
        MistakeKind::UnknownSlot if culprit == "level" => Some("severity"),
        MistakeKind::UnknownSlot => nearest(culprit, NAMES),
        _ => None,
    };
    Fault::new(culprit, mistake.kind.advice()).nearest(near).within(text)
}
