//! The record that marks where an output has lost some.

use tracegate_core::format::Spec;
use tracegate_core::record::{Kind, Record};
use tracegate_core::severity::Severity;
use tracegate_core::site::{CategorySet, Location, Metadata, Site, SiteKind};
use tracegate_core::value::{
    Field, FieldRef, Role, Template, TemplatePiece, TraceValue, Type, Value,
};

const HERE: Location = Location { file: "", line: 0, module: "tracegate" };
const METADATA: Metadata =
    Metadata { name: Some("lost"), ..Metadata::unnamed(CategorySet::ALWAYS, HERE) };
static SITE: Site = Site::described(SiteKind::Event, Some(&METADATA), HERE, "");
static SCHEMA: Type = Type::Group(
    &[Field { name: "count", ty: u64::TYPE, role: Role::Plain }],
    Some(Template {
        text: "{count} records could not be written",
        pieces: &[
            TemplatePiece::Value {
                field: FieldRef(0, &[]),
                spec: Spec::DEFAULT,
                width: None,
                precision: None,
            },
            TemplatePiece::Text(" records could not be written"),
        ],
        newtype_of: None,
    }),
);

/// Makes the record that marks a gap of `count` records before `next`.
pub(crate) fn marker<'a>(count: u64, next: &Record<'a>) -> Record<'a> {
    Record {
        severity: Severity::Warn,
        stamp: next.stamp.clone(),
        bytes: count.to_le_bytes().to_vec().into(),
        ..Record::new(&SITE, Kind::Lost, Value::new(&SCHEMA, &[]))
    }
}
