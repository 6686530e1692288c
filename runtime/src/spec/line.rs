//! Line layouts that arrive at run time.

use super::{Fault, SpecError};
use crate::layout::{Layout, Mistake, MistakeKind, PRESETS, Parser, SLOTS};
use crate::text::names::{nearest, same};
use std::string::String;
use std::vec::Vec;

/// The layout lives for ever, like those of subsystems. A program sets one or two.
pub(crate) fn parse(text: &str) -> Result<Layout, SpecError> {
    let preset = PRESETS.iter().map(|(name, _)| *name).find(|name| same(name, text.trim()));
    let text = preset.unwrap_or_else(|| String::from(text).leak());
    let explain = |mistake: Mistake| {
        let culprit = &text[mistake.start..mistake.end];
        let near = match mistake.kind {
            MistakeKind::UnknownSlot if culprit == "level" => Some("severity"),
            MistakeKind::UnknownSlot => nearest(culprit, SLOTS.iter().map(|(name, _)| *name)),
            _ => None,
        };
        Fault::new(culprit, mistake.kind.advice()).nearest(near).within(text)
    };
    let mut parser = Parser::new(text).map_err(explain)?;
    let pieces = core::iter::from_fn(|| parser.next().transpose());
    Ok(pieces.collect::<Result<Vec<_>, _>>().map_err(explain)?.leak())
}
