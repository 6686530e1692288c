//! Stands in for `fast_path.rs` in a build with no recorders, where no record can take it.

use super::open_span::OpenSpan;
use tracegate_core::record::Outcome;
use tracegate_core::site::{Hit, Site};
use tracegate_core::value::{Fields, Schema};

#[expect(dead_code)]
pub(super) enum Left {
    Nothing,
    Rest { done: u64, time: Option<u64> },
}

#[expect(clippy::extra_unused_type_parameters)]
pub(super) fn is_open<F: Fields>(_: &Site) -> bool {
    false
}

pub(super) fn record<const PLAIN: bool>(_: &Hit, _: Schema, _: &impl Fields) -> Option<()> {
    None
}

pub(super) fn enter<const PLAIN: bool>(
    _: &Hit,
    _: Schema,
    _: &impl Fields,
    _: Option<u64>,
) -> Option<OpenSpan> {
    None
}

pub(super) fn exit<const PLAIN: bool>(
    _: &OpenSpan,
    _: Outcome,
    _: Schema,
    _: &impl Fields,
) -> Option<()> {
    None
}

pub(super) fn copy<F>(_: &Hit, _: Schema, _: &F) -> Option<Left> {
    None
}
