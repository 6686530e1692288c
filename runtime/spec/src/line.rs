//! Line layouts that arrive at run time.

use crate::{Fault, SpecError};
use tracegate_core::layout::{Layout, LayoutError, LayoutErrorKind, NAMES, PRESETS, Parser};
use tracegate_core::text::names::{nearest, same};

/// Parses a preset's name or a template. The result is leaked, because a program sets one or two.
pub fn parse(text: &str) -> Result<Layout, SpecError> {
    let text = match PRESETS.iter().find(|(name, _)| same(name, text.trim())) {
        Some((name, _)) => name,
        None => &*String::from(text).leak(),
    };
    pieces(text).map_err(|error| explain(&error, text))
}

fn pieces(text: &'static str) -> Result<Layout, LayoutError> {
    let (mut parser, mut pieces) = (Parser::new(text)?, Vec::new());
    while let Some(piece) = parser.next_piece()? {
        pieces.push(piece);
    }
    Ok(pieces.leak())
}

fn explain(error: &LayoutError, text: &str) -> SpecError {
    let culprit = &text[error.start..error.end];
    let near = match error.kind {
        LayoutErrorKind::UnknownSlot if culprit == "level" => Some("severity"),
        LayoutErrorKind::UnknownSlot => nearest(culprit, NAMES.iter().copied()),
        _ => None,
    };
    Fault::new(culprit, error.kind.advice()).nearest(near).within(text)
}
