//! The options of the output `hist`: `by="unit,op"`, `value=len`, `from=req, to=resp, key=id`.

use super::column::{Column, Scope};
use crate::directive::Directive;
use crate::index::SiteIndex;
use crate::load::option_spec;
use crate::names::Attribute;
use crate::rules::Rules;
use crate::split;
use crate::{Fault, SpecError};
use std::num::NonZeroU64;
use std::sync::Arc;
use tracegate_core::text::names::same;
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

#[derive(Clone, Default, PartialEq)]
pub struct HistOptions {
    pub by: Vec<Column>,
    pub value: Option<Column>,
    pub top: Option<usize>,
    pub from: Option<Selection>,
    pub to: Option<Selection>,
    pub key: Vec<Column>,
    /// Whether requests with one key pair in their order of arrival. Otherwise the newest does.
    pub queue: bool,
    /// The length of the intervals that get a row each.
    pub every: Option<Interval>,
    /// Whether to print JSON in place of a table.
    pub json: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Interval {
    Nanoseconds(NonZeroU64),
    Cycles(NonZeroU64),
}

impl HistOptions {
    /// Reads options that were typed as the flags of a command: `("by", "op")` for `--by op`. `selected`
    /// chooses the records that they are for.
    pub fn of_flags(
        flags: &[(&str, &str)],
        index: &SiteIndex,
        selected: &Rules,
    ) -> Result<Self, SpecError> {
        let words = Vec::from_iter(flags.iter().map(|(name, value)| format!("--{name} {value}")));
        let line = words.join(" ");
        let (mut typed, mut start) = (Typed { is_for_stored_records: true, ..Typed::default() }, 0);
        for word in &words {
            let flag = line[start..][2..word.len()].split_once(' ');
            let (name, value) = flag.unwrap_or_default();
            typed.take(name, Some(value)).map_err(|fault| fault.within(&line))?;
            start += word.len() + 1;
        }
        typed.check(&line, index, Some(selected))
    }

    /// Whether a name of a span's end is used, so that a span counts at its `exit`.
    pub fn counts_at_exit(&self) -> bool {
        let mut columns = self.by.iter().chain(&self.value);
        columns.any(|column| column.attribute.is_some_and(Attribute::is_of_end))
    }
}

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

/// The options as they were typed. They are checked together, because each depends on others.
#[derive(Default)]
pub(crate) struct Typed<'t> {
    values: [Option<&'t str>; EXAMPLES.len()],
    pub queue: Option<&'t str>,
    is_for_stored_records: bool,
}

impl<'t> Typed<'t> {
    /// Stores an option. Returns false if it is not one of these.
    pub fn take(&mut self, key: &'t str, value: Option<&'t str>) -> Result<bool, Fault<'t>> {
        let Some(at) = EXAMPLES.iter().position(|(name, _)| same(name, key)) else {
            return Ok(false);
        };
        let value = value.map(split::inside_quotes).transpose()?.map(str::trim);
        let Some(value) = value.filter(|value| !value.is_empty()) else {
            return Err(Fault::new(key, format!("write a value, as in `{}`", EXAMPLES[at].1)));
        };
        match self.values[at].replace(value) {
            None => Ok(true),
            Some(_) => Err(Fault::new(key, "this option is given twice")),
        }
    }

    /// Checks the options against each other and the index. They are slices of `entry`.
    /// `only` chooses the records that they are for, if anything does.
    pub fn check(
        &self,
        entry: &str,
        index: &SiteIndex,
        only: Option<&Rules>,
    ) -> Result<HistOptions, SpecError> {
        let [by, value, top, from, to, key] = self.values;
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
            (None, ..) => self.queue.map(|text| (text, "`queue` needs `from` and `to`")),
            _ => None,
        };
        if let Some((culprit, message)) = misfit {
            return Err(quoted(Fault::new(culprit, message)));
        }
        let select = |spec: Option<&str>, name| spec.map(|text| selection(text, name, index));
        let (from, to) = (select(from, "from").transpose()?, select(to, "to").transpose()?);
        let [from_rules, to_rules] = [&from, &to].map(|end| end.as_ref().map(|end| &*end.rules));
        let knows_all = index.has_tracing && index.has_every_site() && !index.is_shared;
        let scope = |selections: &[Option<&Rules>], sites| {
            let (mut known, mut selected) = (Vec::new(), Vec::new());
            for rules in selections {
                known.append(&mut if knows_all { schemas(index, *rules) } else { Vec::new() });
                selected.append(&mut schemas(index, rules.or(only)));
            }
            let is_for_stored_records = self.is_for_stored_records;
            Scope { known, selected, sites, is_for_pairs: from.is_some(), is_for_stored_records }
        };
        // Both ends need the key, and either can have the fields of `by`.
        scope(&[from_rules], "no site of `from`").columns(key).map_err(quoted)?;
        let key = scope(&[to_rules], "no site of `to`").columns(key).map_err(quoted)?;
        let sites = if from.is_some() { "no site of `from` or `to`" } else { "no site" };
        let either = scope(&[from_rules, to_rules], sites);
        Ok(HistOptions {
            by: either.columns(by).map_err(quoted)?,
            value: value.map(|name| either.numeric_column(name)).transpose().map_err(quoted)?,
            top: top.map(parse_top).transpose().map_err(quoted)?,
            queue: self.queue.is_some(),
            from,
            to,
            key,
            ..HistOptions::default()
        })
    }
}

fn selection(spec: &str, option: &str, index: &SiteIndex) -> Result<Selection, SpecError> {
    let directives = option_spec(option, spec, index)?;
    if directives.iter().any(Directive::tests_end) {
        let advice = "a span pairs at its start, so its end cannot be tested; \
                      to measure spans, use the value `elapsed`";
        return Err(Fault::new(spec, advice).within(spec).inside(&format_args!("in `{option}`")));
    }
    Ok(Selection { text: spec.into(), rules: Arc::new(Rules::only(&directives)) })
}

/// The fields of the sites that `rules` select, or of all.
fn schemas(index: &SiteIndex, rules: Option<&Rules>) -> Vec<&'static Type> {
    let selected = |subject: &&_| rules.is_none_or(|rules| rules.evaluate(**subject).is_some());
    let subjects = index.subjects.iter().filter(selected).filter(|subject| !subject.is_unbound());
    subjects.map(|subject| subject.metadata.fields).collect()
}

fn parse_top(text: &str) -> Result<usize, Fault<'_>> {
    match Number::parse(text) {
        _ if same(text, "all") => Ok(usize::MAX),
        Ok(Number::Natural(rows @ 1..)) => Ok(rows.try_into().unwrap_or(usize::MAX)),
        _ => Err(Fault::new(text, "write a number of rows from 1 up, or `all`")),
    }
}
