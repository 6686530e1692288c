//! What the options ask of the records of one site.

use super::key::NameTable;
use super::pairs::Side;
use super::source::ColumnSource;
use tracegate_core::record::{Kind, Record};
use tracegate_core::value::Type;
use tracegate_spec::Subject;
use tracegate_spec::filter::{Filter, FilterInput};
use tracegate_spec::hist::{Attribute, Column, HistOptions, Interval};

/// The columns without `by`. No field of the same name takes their place.
const DEFAULT_BY: [(&str, Attribute); 2] =
    [("subsystem", Attribute::Subsystem), ("name", Attribute::Name)];

#[repr(u8)]
pub(super) enum Plan {
    Ignore,
    Count(Columns),
    /// The span counts at its `exit`, with what these columns give of its `enter`.
    Enter(Columns),
    Exit(Columns),
    Pair(Pairing),
}

pub(super) struct Columns {
    pub by: Vec<ColumnSource>,
    pub value: Option<ColumnSource>,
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

/// Makes plans, and keeps what it learns from the sites about the names and formats of the values.
pub(super) struct Planner {
    pub options: HistOptions,
    pub by_cycle: bool,
    pub names: NameTable,
    /// A bit for each column of `by` that some site prints in hexadecimal.
    pub hex_columns: u64,
    /// Whether the samples are times.
    pub is_nanoseconds: bool,
}

impl Planner {
    pub fn new(options: HistOptions, by_cycle: bool) -> Self {
        let measures_span =
            options.value.as_ref().is_some_and(|value| value.attribute == Some(Attribute::Elapsed));
        let is_nanoseconds = (options.from.is_some() || measures_span) && !by_cycle;
        Self { options, by_cycle, names: NameTable::default(), hex_columns: 0, is_nanoseconds }
    }

    /// The name of what is measured, if anything is.
    pub fn measure(&self) -> Option<&str> {
        match self.options.from {
            Some(_) => Some(if self.by_cycle { "cycles" } else { "time" }),
            None => self.options.value.as_ref().map(|column| &*column.name),
        }
    }

    pub fn column_names(&self) -> Vec<&str> {
        let mut names = match self.options.every {
            Some(Interval::Nanoseconds(_)) => vec!["time"],
            Some(Interval::Cycles(_)) => vec!["cycle"],
            None => self.default_columns().iter().map(|(name, _)| *name).collect(),
        };
        names.extend(self.options.by.iter().map(|column| &*column.name));
        names
    }

    fn default_columns(&self) -> &'static [(&'static str, Attribute)] {
        if self.options.by.is_empty() && self.options.every.is_none() { &DEFAULT_BY } else { &[] }
    }

    pub fn plan(&mut self, record: &Record<'_>) -> Plan {
        let counts_at_exit = self.options.counts_at_exit();
        let plan = match record.kind {
            Kind::Enter if counts_at_exit => self.columns(record).map(Plan::Enter),
            Kind::Exit if counts_at_exit => self.columns(record).map(Plan::Exit),
            // A span otherwise counts once, at its `enter`.
            Kind::Exit | Kind::Lost => None,
            _ if self.options.from.is_some() => self.pairing(record).map(Plan::Pair),
            _ => self.columns(record).map(Plan::Count),
        };
        plan.unwrap_or(Plan::Ignore)
    }

    /// Returns `None` if the record lacks the `value`, or every field of `by`.
    fn columns(&mut self, record: &Record<'_>) -> Option<Columns> {
        let is_exit = record.kind == Kind::Exit;
        let fields = if is_exit { record.site.metadata().fields } else { record.value().ty };
        let is_optional = |column: &&Column| column.attribute.is_none_or(Attribute::is_of_end);
        let is_there = |column: &Column| match column.attribute {
            _ if column.is_field_of(fields) => true,
            Some(Attribute::Code) if record.kind == Kind::Error => true,
            Some(attribute) => record.is_of_a_span() || !attribute.is_of_end(),
            None => false,
        };
        let mut optional = self.options.by.iter().filter(is_optional).peekable();
        if optional.peek().is_some() && !optional.any(is_there)
            || !self.options.value.iter().all(is_there)
        {
            return None;
        }
        let value = self.options.value.as_ref().map(|value| {
            ColumnSource::new(value, record, &mut self.names).unwrap_or(ColumnSource::MISSING)
        });
        if let Some(ColumnSource::Field(field)) = &value {
            self.is_nanoseconds |= matches!(field.ty, Type::Duration);
        }
        Some(Columns { by: self.by(record), value })
    }

    fn pairing(&mut self, record: &Record<'_>) -> Option<Pairing> {
        let (mut sides, mut key) = (Vec::new(), Vec::new());
        for (side, selection) in [(Side::To, &self.options.to), (Side::From, &self.options.from)] {
            if let Some(found) = selection.as_ref()?.rules.evaluate(Subject::of_site(record.site)) {
                sides.push((side, found.filter));
            }
        }
        if sides.is_empty() {
            return None;
        }
        for column in &self.options.key {
            key.push(ColumnSource::new(column, record, &mut self.names)?);
        }
        Some(Pairing { sides, key, by: self.by(record) })
    }

    fn by(&mut self, record: &Record<'_>) -> Vec<ColumnSource> {
        // A span that counts at its `exit` falls in the interval of that.
        let is_early = record.kind == Kind::Enter && self.options.counts_at_exit();
        let interval = |interval| {
            if is_early { ColumnSource::MISSING } else { ColumnSource::Interval(interval) }
        };
        let mut sources = Vec::from_iter(self.options.every.map(interval));
        for (_, attribute) in self.default_columns() {
            sources.push(ColumnSource::of_attribute(*attribute, record, &mut self.names));
        }
        for column in &self.options.by {
            let source = ColumnSource::new(column, record, &mut self.names);
            let is_hex = matches!(&source, Some(ColumnSource::Field(field)) if field.is_hex);
            self.hex_columns |= u64::from(is_hex) << sources.len();
            sources.push(source.unwrap_or(ColumnSource::MISSING));
        }
        sources
    }
}
