//! What the options ask of the records of one site.

use super::key::{NameTable, Short};
use super::pairs::Side;
use super::report::Formats;
use super::source::ColumnSource;
use tracegate_core::record::{Kind, Record};
use tracegate_core::value::Type;
use tracegate_spec::Subject;
use tracegate_spec::filter::{Filter, FilterInput};
use tracegate_spec::hist::{Attribute, Column, HistOptions, Selection};

/// The columns without `by`. No field of the same name takes their place.
const DEFAULT_BY: [(&str, Attribute); 2] =
    [("subsystem", Attribute::Subsystem), ("name", Attribute::Name)];

#[repr(u8)]
pub(super) enum Plan {
    Ignore,
    Count(Vec<ColumnSource>),
    Measure { by: Vec<ColumnSource>, value: ColumnSource },
    Pair(Pairing),
}

pub(super) struct Pairing {
    /// The sides that select the site, each with its filter. `To` comes first, so that a record of
    /// both ends one pair and then begins the next.
    sides: Vec<(Side, Option<Filter>)>,
    pub key: Vec<ColumnSource>,
    pub by: Vec<ColumnSource>,
}

impl Pairing {
    pub fn sides_of(&self, record: &Record<'_>) -> impl Iterator<Item = Side> {
        let is_true = |filter: &Filter| filter.evaluate(&FilterInput::of(record)) == Some(true);
        let matching = self.sides.iter().filter(move |side| side.1.as_ref().is_none_or(is_true));
        matching.map(|(side, _)| *side)
    }
}

/// Makes plans, and keeps what they teach about the names and formats of the values.
pub(super) struct Planner {
    pub options: HistOptions,
    pub names: NameTable,
    pub formats: Formats,
}

impl Planner {
    pub fn new(options: HistOptions, by_cycle: bool) -> Self {
        let is_nanoseconds = options.from.is_some() && !by_cycle;
        let formats = Formats { is_nanoseconds, ..Formats::default() };
        Self { options, names: NameTable::default(), formats }
    }

    pub fn column_names(&self) -> Vec<&str> {
        match &self.options.by[..] {
            [] => DEFAULT_BY.map(|(name, _)| name).into(),
            by => by.iter().map(|column| &*column.0).collect(),
        }
    }

    pub fn plan(&mut self, record: &Record<'_>) -> Plan {
        let plan = match record.kind {
            // A span counts once, at its `enter`.
            Kind::Exit | Kind::Lost => None,
            _ if self.options.from.is_some() => self.pairing(record).map(Plan::Pair),
            _ => self.counting(record),
        };
        plan.unwrap_or(Plan::Ignore)
    }

    fn counting(&mut self, record: &Record<'_>) -> Option<Plan> {
        let fields = || self.options.by.iter().filter(|column| column.attribute().is_none());
        let is_there = |column: &Column| column.find(record.value().ty, |_, _| {}).is_some();
        if fields().next().is_some() && !fields().any(is_there) {
            return None;
        }
        let Some(value) = &self.options.value else { return Some(Plan::Count(self.by(record))) };
        let value = ColumnSource::new(value, record, &mut self.names)?;
        self.formats.is_nanoseconds |=
            matches!(&value, ColumnSource::Field(field) if matches!(field.ty, Type::Duration));
        Some(Plan::Measure { by: self.by(record), value })
    }

    fn pairing(&mut self, record: &Record<'_>) -> Option<Pairing> {
        let selecting = |(side, selection): (Side, &Option<Selection>)| {
            Some((side, selection.as_ref()?.rules.evaluate(Subject::of_site(record.site))?.filter))
        };
        let sides = [(Side::To, &self.options.to), (Side::From, &self.options.from)];
        let sides: Vec<_> = sides.into_iter().filter_map(selecting).collect();
        let key = self
            .options
            .key
            .iter()
            .map(|column| ColumnSource::new(column, record, &mut self.names));
        let key = key.collect::<Option<_>>().filter(|_| !sides.is_empty())?;
        Some(Pairing { sides, key, by: self.by(record) })
    }

    fn by(&mut self, record: &Record<'_>) -> Vec<ColumnSource> {
        if self.options.by.is_empty() {
            return DEFAULT_BY
                .map(|attribute| ColumnSource::of_attribute(attribute.1, record, &mut self.names))
                .into();
        }
        let source = |(at, column)| {
            let source = ColumnSource::new(column, record, &mut self.names);
            let is_hex = matches!(&source, Some(ColumnSource::Field(field)) if field.is_hex);
            self.formats.hex_columns |= u64::from(is_hex) << at;
            source.unwrap_or(ColumnSource::Constant(Short::MISSING))
        };
        self.options.by.iter().enumerate().map(source).collect()
    }
}
