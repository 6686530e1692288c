//! The record that marks where an output failed.

use crate::record::{Kind, Record};
use crate::severity::Severity;
use crate::site::{CategorySet, Location, Metadata, Site, SiteKind};
use crate::value::format::reach;
use crate::value::{Field, Format, Role, TraceValue, Type, Value};

const HERE: Location = Location { file: "", line: 0, module: "tracegate" };
const TOPIC: Metadata = Metadata {
    name: Some("lost"),
    ..Metadata::unnamed(CategorySet { kept: true, ..CategorySet::NONE }, HERE)
};
static SITE: Site = Site::new(SiteKind::Event, &TOPIC, || "");
static SCHEMA: Type = Type::Group(
    &[Field { name: "count", ty: u64::TYPE, role: Role::Plain }],
    Some(Format {
        text: "{count} records could not be written",
        render: |lost, f| write!(f, "{} records could not be written", reach(lost, &["count"])),
    }),
);

/// The record for a gap of `count` records before `next`.
pub(super) fn record<'a>(count: u64, next: &Record<'a>) -> Record<'a> {
    Record {
        severity: Severity::Warn,
        stamp: next.stamp.clone(),
        bytes: count.to_le_bytes().to_vec().into(),
        ..Record::new(&SITE, Kind::Lost, Value::new(&SCHEMA, &[]))
    }
}
