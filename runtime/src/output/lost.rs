//! The record that marks where an output failed.

use crate::record::{Kind, Record};
use crate::severity::Severity;
use crate::site::{Choice, Form, Location, Site, Topic};
use crate::value::format::reach;
use crate::value::{Field, Format, Role, TraceValue, Type, Value};

const HERE: Location = Location { file: "", line: 0, module: "tracegate" };
const TOPIC: Topic =
    Topic { name: Some("lost"), ..Topic::unnamed(Choice { kept: true, ..Choice::NONE }, HERE) };
static SITE: Site = Site::new(Form::Event, &TOPIC, || "");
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
