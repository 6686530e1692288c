//! What the options ask of the records of one site.

use super::key::NameTable;
use super::pairs::Side;
use super::report::Formats;
use super::source::ColumnSource;
use tracegate_core::record::{Kind, Record};
use tracegate_core::value::Type;
use tracegate_spec::Subject;
use tracegate_spec::filter::{Filter, FilterInput};
use tracegate_spec::hist::{Attribute, Column, HistOptions, Interval, Selection};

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

/// Makes plans, and keeps what they teach about the names and formats of the values.
pub(super) struct Planner {
    pub options: HistOptions,
    pub names: NameTable,
    pub formats: Formats,
}

impl Planner {
    pub fn new(options: HistOptions, by_cycle: bool) -> Self {
        let measures_span =
            options.value.as_ref().is_some_and(|value| value.attribute == Some(Attribute::Elapsed));
        let formats = Formats {
            is_nanoseconds: (options.from.is_some() || measures_span) && !by_cycle,
            has_p999: options.counts_at_exit(),
            every: options.every,
            ..Formats::default()
        };
        Self { options, names: NameTable::default(), formats }
    }

    pub fn column_names(&self) -> Vec<&str> {
        let interval = self.options.every.map(|interval| match interval {
            Interval::Nanoseconds(_) => "time",
            Interval::Cycles(_) => "cycle",
        });
        let defaults = self.default_columns().iter().map(|(name, _)| *name);
        let given = self.options.by.iter().map(|column| &*column.name);
        interval.into_iter().chain(defaults).chain(given).collect()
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

    /// Returns `None` if the record lacks the value, or all that the rows go by.
    fn columns(&mut self, record: &Record<'_>) -> Option<Columns> {
        let fields = if record.kind == Kind::Exit {
            record.site.metadata().fields
        } else {
            record.value().ty
        };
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
        self.formats.is_nanoseconds |= matches!(&value, Some(ColumnSource::Field(field)) if matches!(field.ty, Type::Duration));
        Some(Columns { by: self.by(record), value })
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
            self.formats.hex_columns |= u64::from(is_hex) << sources.len();
            sources.push(source.unwrap_or(ColumnSource::MISSING));
        }
        sources
    }
}
