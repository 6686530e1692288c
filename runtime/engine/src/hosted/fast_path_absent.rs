//! Stands in for `fast_path.rs` in a build with no recorders, where no record can take it.

use super::open_span::OpenSpan;
use tracegate_core::record::Outcome;
use tracegate_core::site::Hit;
use tracegate_core::value::Type;

pub(super) fn event<F>(_: &Hit, _: &Type, _: &F) -> Option<()> {
    None
}

pub(super) fn enter<F>(_: &Hit, _: &Type, _: &F, _: Option<u64>) -> Option<OpenSpan> {
    None
}

pub(super) fn exit<F>(_: &OpenSpan, _: Outcome, _: &Type, _: &F) -> Option<()> {
    None
}
