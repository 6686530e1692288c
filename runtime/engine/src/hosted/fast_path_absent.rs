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

pub(super) use record as record_alone;

pub(super) fn record<F>(_: &Hit, _: Schema, _: &F) -> Option<()> {
    None
}

pub(super) fn enter<F>(_: &Hit, _: Schema, _: &F, _: Option<u64>) -> Option<OpenSpan> {
    None
}

pub(super) fn exit<F>(_: &OpenSpan, _: Outcome, _: Schema, _: &F) -> Option<()> {
    None
}

pub(super) fn copy<F>(_: &Hit, _: Schema, _: &F) -> Option<Left> {
    None
}
