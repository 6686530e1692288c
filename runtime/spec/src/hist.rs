//! The options of the output `hist`: `by="unit,op"`, `value=len`, `from=req, to=resp, key=id`.

use crate::filter::{field_named, field_paths};
use crate::index::SiteIndex;
use crate::load::{Loader, SpecSource};
use crate::rules::Rules;
use crate::split;
use crate::{Fault, SpecError};
use std::sync::Arc;
use tracegate_core::text::names::{nearest, same};
use tracegate_core::text::number::Number;
use tracegate_core::value::Type;

/// Each option, with an example for the messages.
const EXAMPLES: [(&str, &str); 6] = [
    ("by", "by=op"),
    ("value", "value=len"),
    ("top", "top=50"),
    ("from", "from=request"),
    ("to", "to=response"),
    ("key", "key=id"),
];

/// The most names in `by` or `key`.
const MOST_NAMES: usize = 16;

#[derive(Clone, Default, PartialEq)]
pub struct HistOptions {
    pub by: Vec<Column>,
    pub value: Option<Column>,
    pub top: Option<usize>,
    pub from: Option<Selection>,
    pub to: Option<Selection>,
    pub key: Vec<Column>,
    /// Whether to print JSON in place of a table.
    pub json: bool,
}

impl HistOptions {
    /// Reads options that were typed as the flags of a command: `("by", "op")` for `--by op`.
    pub fn of_flags(flags: &[(&str, &str)], index: &SiteIndex) -> Result<Self, SpecError> {
        let words = Vec::from_iter(flags.iter().map(|(name, value)| format!("--{name} {value}")));
        let line = words.join(" ");
        let (mut typed, mut start) = (Typed::default(), 0);
        for word in &words {
            let flag = line[start..][2..word.len()].split_once(' ');
            let (name, value) = flag.unwrap_or_default();
            typed.take(name, Some(value)).map_err(|fault| fault.within(&line))?;
            start += word.len() + 1;
        }
        typed.check(&line, index)
    }
}

/// A name in `by`, `value` or `key`. It means a site's field, or else an [`Attribute`].
#[derive(Clone, PartialEq)]
pub struct Column(pub String);

/// What a record has beside its fields.
#[derive(Clone, Copy, PartialEq)]
pub enum Attribute {
    Unit,
    Cycle,
    Rank,
    Thread,
    Subsystem,
    Category,
    Name,
    Severity,
}

const ATTRIBUTES: [(&str, Attribute); 8] = [
    ("unit", Attribute::Unit),
    ("cycle", Attribute::Cycle),
    ("rank", Attribute::Rank),
    ("thread", Attribute::Thread),
    ("subsystem", Attribute::Subsystem),
    ("category", Attribute::Category),
    ("name", Attribute::Name),
    ("severity", Attribute::Severity),
];

/// The spec of `from` or `to`.
#[derive(Clone)]
pub struct Selection {
    text: String,
    pub rules: Arc<Rules>,
}

impl PartialEq for Selection {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl Column {
    pub fn attribute(&self) -> Option<Attribute> {
        ATTRIBUTES.iter().find(|(name, _)| same(name, &self.0)).map(|(_, attribute)| *attribute)
    }

    /// Finds the field in `schema` and returns its type. `step` is called with each group on the
    /// way, which may be optional, and the position of the next field in it.
    pub fn find(
        &self,
        schema: &'static Type,
        mut step: impl FnMut(&'static Type, usize),
    ) -> Option<&'static Type> {
        self.0.split('.').try_fold(schema, |group, typed| {
            if matches!(group, Type::Generic) {
                return Some(group);
            }
            let fields = without_options(group).fields();
            let field = field_named(fields, typed)?;
            step(group, fields.iter().position(|other| other.name == field.name)?);
            Some(field.ty).filter(|ty| !matches!(ty, Type::Absent))
        })
    }
}

pub fn without_options(ty: &'static Type) -> &'static Type {
    if let Type::Option(inner) = ty { without_options(inner) } else { ty }
}

/// The options as they were typed. They are checked together, because each depends on others.
#[derive(Default)]
pub(crate) struct Typed<'t>([Option<&'t str>; EXAMPLES.len()]);

impl<'t> Typed<'t> {
    /// Notes an option. Returns false if it is not one of these.
    pub fn take(&mut self, key: &'t str, value: Option<&'t str>) -> Result<bool, Fault<'t>> {
        let Some(at) = EXAMPLES.iter().position(|(name, _)| same(name, key)) else {
            return Ok(false);
        };
        let value = value.map(split::inside_quotes).transpose()?.map(str::trim);
        let Some(value) = value.filter(|value| !value.is_empty()) else {
            return Err(Fault::new(key, format!("write a value, as in `{}`", EXAMPLES[at].1)));
        };
        match self.0[at].replace(value) {
            None => Ok(true),
            Some(_) => Err(Fault::new(key, "this option is given twice")),
        }
    }

    /// Checks the options against each other and the index. They are slices of `entry`.
    pub fn check(&self, entry: &str, index: &SiteIndex) -> Result<HistOptions, SpecError> {
        let [by, value, top, from, to, key] = self.0;
        let quoted = |fault: Fault<'_>| fault.within(entry);
        let misfit = match (from, to, key, value) {
            (Some(text), None, ..) => Some((text, "`from` needs `to`, as in `from=req, to=resp`")),
            (None, Some(text), ..) => Some((text, "`to` needs `from`, as in `from=req, to=resp`")),
            (None, _, Some(text), _) => Some((
                text,
                "`key` pairs the records of `from` and `to`; to count values, write `by`",
            )),
            (Some(_), _, _, Some(text)) => {
                Some((text, "with `from` and `to`, the value is the time between them"))
            }
            _ => None,
        };
        if let Some((culprit, message)) = misfit {
            return Err(quoted(Fault::new(culprit, message)));
        }
        let select = |spec: Option<&str>, name| spec.map(|text| selection(text, name, index));
        let (from, to) = (select(from, "from").transpose()?, select(to, "to").transpose()?);
        let ends = [&from, &to].map(|end| schemas(index, end.as_ref()));
        // Both ends need the key, and either can have what the rows go by.
        columns(key, &ends[0], "no site of `from`").map_err(quoted)?;
        let key = columns(key, &ends[1], "no site of `to`").map_err(quoted)?;
        let sites = if from.is_some() { "no site of `from` or `to`" } else { "no site" };
        let either = if ends.iter().any(Vec::is_empty) { Vec::new() } else { ends.concat() };
        Ok(HistOptions {
            json: false,
            by: columns(by, &either, sites).map_err(quoted)?,
            value: value.map(|name| numeric_column(name, &either)).transpose().map_err(quoted)?,
            top: top.map(parse_top).transpose().map_err(quoted)?,
            from,
            to,
            key,
        })
    }
}

fn selection(spec: &str, option: &str, index: &SiteIndex) -> Result<Selection, SpecError> {
    let mut loader = Loader::new(index);
    let rules = Arc::new(Rules::only(&loader.load(spec)));
    loader
        .strictly(SpecSource::Program)
        .map_err(|error| error.inside(&format_args!("in `{option}`")))?;
    Ok(Selection { text: spec.into(), rules })
}

/// The fields of the sites in `selection`, or of all. There are none if the index may lack sites.
fn schemas(index: &SiteIndex, selection: Option<&Selection>) -> Vec<&'static Type> {
    if !index.has_tracing || !index.has_every_site() || index.is_shared {
        return Vec::new();
    }
    let selected = |subject: &&_| {
        selection.is_none_or(|selection| selection.rules.evaluate(**subject).is_some())
    };
    let subjects = index.subjects.iter().filter(selected).filter(|subject| !subject.is_unbound());
    subjects.map(|subject| subject.metadata.fields).collect()
}

/// Parses a list of names, each of which one of `schemas` must have, unless there are none.
fn columns<'t>(
    list: Option<&'t str>,
    schemas: &[&'static Type],
    sites: &str,
) -> Result<Vec<Column>, Fault<'t>> {
    let mut columns: Vec<Column> = Vec::new();
    for name in list.into_iter().flat_map(|list| list.split(',')).map(str::trim) {
        let is_word = |step: &str| !step.is_empty() && step.chars().all(is_in_name);
        let column = Column(name.into());
        let is_field = || schemas.iter().any(|schema| column.find(schema, |_, _| {}).is_some());
        if !name.split('.').all(is_word) {
            let message = "expected the name of a field; several stand as in `by=\"unit,op\"`";
            return Err(Fault::new(name, message));
        } else if columns.contains(&column) {
            return Err(Fault::new(name, "this name is given twice"));
        } else if columns.len() == MOST_NAMES {
            return Err(Fault::new(name, format!("a list has at most {MOST_NAMES} names")));
        } else if !schemas.is_empty() && column.attribute().is_none() && !is_field() {
            let paths: Vec<_> = schemas.iter().flat_map(|schema| field_paths(schema)).collect();
            let known = paths
                .iter()
                .map(|(path, _)| &**path)
                .chain(ATTRIBUTES.map(|attribute| attribute.0));
            let fault = Fault::new(name, format!("{sites} has this field"));
            return Err(fault.nearest(nearest(name, known)));
        }
        columns.push(column);
    }
    Ok(columns)
}

fn is_in_name(letter: char) -> bool {
    letter.is_alphanumeric() || matches!(letter, '_' | '-')
}

fn numeric_column<'t>(name: &'t str, schemas: &[&'static Type]) -> Result<Column, Fault<'t>> {
    let Ok([column]) = <[Column; 1]>::try_from(columns(Some(name), schemas, "no site")?) else {
        return Err(Fault::new(name, "`value` takes one field; add another `hist` for the next"));
    };
    let types = schemas.iter().filter_map(|schema| column.find(schema, |_, _| {}));
    let mut types = types.map(|ty| without_options(without_options(ty).held()));
    let is_number = |ty: &Type| {
        use Type::{Bool, Duration, F32, F64, Generic, Int, Pointer};
        matches!(ty, Int(_) | F32 | F64 | Duration | Pointer | Bool | Generic)
    };
    let is_numeric_attribute =
        matches!(column.attribute(), Some(Attribute::Unit | Attribute::Cycle | Attribute::Rank));
    if schemas.is_empty() || is_numeric_attribute || types.any(is_number) {
        return Ok(column);
    }
    Err(Fault::new(name, format!("this is not a number; to count its values, write `by={name}`")))
}

fn parse_top(text: &str) -> Result<usize, Fault<'_>> {
    match Number::parse(text) {
        _ if same(text, "all") => Ok(usize::MAX),
        Ok(Number::Natural(rows @ 1..)) => Ok(rows.try_into().unwrap_or(usize::MAX)),
        _ => Err(Fault::new(text, "write a number of rows from 1 up, or `all`")),
    }
}
