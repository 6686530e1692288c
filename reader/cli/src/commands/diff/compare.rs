//! Comparing two records by their names and values, so that those of different builds compare.

use anyhow::{Result, bail};
use std::fmt::Display;
use std::ptr;
use tracegate_core::record::{Kind, Record};
use tracegate_core::text::names::{nearest, same};
use tracegate_core::value::{Decoded, Type, Value};
use tracegate_reader::Trace;

/// What `--ignore` takes beside the declared fields.
const IGNORABLE: [&str; 8] =
    ["cycle", "unit", "message", "outcome", "code", "suppressed", "ret", "err"];

/// One thing in which two records differ, with its value on each side.
pub struct Difference {
    pub name: String,
    pub values: [String; 2],
}

/// A step from a record's fields towards one value.
#[derive(Clone, Copy)]
enum Step {
    Field(&'static str),
    Item(usize),
}

pub struct Comparer {
    /// The ignored names, each split at its dots.
    ignored: Vec<Vec<String>>,
    ignores_cycle: bool,
    /// The way to the value that is being compared.
    path: Vec<Step>,
    differences: Vec<Difference>,
    has_compared: bool,
}

impl Comparer {
    /// Refuses a name in `ignored` that neither trace has.
    pub fn new(ignored: &[String], traces: &[Trace; 2]) -> Result<Self> {
        let mut known = Vec::from(IGNORABLE.map(String::from));
        for event in traces.iter().flat_map(Trace::events) {
            add_paths(event.metadata.fields, "", &mut known);
        }
        let ignored =
            Vec::from_iter(ignored.iter().map(|name| name.trim()).filter(|name| !name.is_empty()));
        for name in &ignored {
            // What a result or a generic field holds is not declared.
            let is_within =
                |known: &str| name.split_once('.').is_some_and(|halves| same(halves.0, known));
            if !known.iter().any(|known| same(name, known) || is_within(known)) {
                let near = nearest(name, known.iter().map(String::as_str)).unwrap_or_default();
                bail!("--ignore: neither trace has a field `{name}`; did you mean `{near}`?");
            }
        }
        Ok(Self {
            ignores_cycle: ignored.iter().any(|name| same(name, "cycle")),
            ignored: ignored
                .iter()
                .map(|name| name.split('.').map(String::from).collect())
                .collect(),
            path: Vec::new(),
            differences: Vec::new(),
            has_compared: false,
        })
    }

    /// Compares two records. If they differ, `take_differences` says how.
    #[inline(always)]
    pub fn are_same(&mut self, records @ [old, new]: [&Record<'_>; 2]) -> bool {
        self.has_compared = true;
        let old_at = &old.unit_cycle;
        let new_at = &new.unit_cycle;
        // The reader interns schemas, so equal ones are one pointer even in two traces.
        let is_identical = ptr::eq(old.schema, new.schema)
            && old.bytes == new.bytes
            && is_same_event(records)
            && (old_at.shape, old_at.unit) == (new_at.shape, new_at.unit)
            && (old_at.cycle == new_at.cycle || self.ignores_cycle)
            && (old.outcome, old.code, old.suppressed) == (new.outcome, new.code, new.suppressed);
        is_identical || {
            self.compare_records(records);
            self.differences.is_empty()
        }
    }

    pub fn has_compared(&self) -> bool {
        self.has_compared
    }

    pub fn take_differences(&mut self) -> Vec<Difference> {
        std::mem::take(&mut self.differences)
    }

    #[inline(never)]
    fn compare_records(&mut self, records: [&Record<'_>; 2]) {
        if !is_same_event(records) {
            let values = records.map(|record| match name_of(record) {
                Some(name) => format!("{} {}:{name}", record.kind, record.subsystem()),
                None => format!("{} {}", record.kind, record.subsystem()),
            });
            return self.differences.push(Difference { name: "name".into(), values });
        }
        self.compare_part("cycle", records.map(Record::cycle));
        self.compare_part("unit", records.map(Record::unit));
        self.compare_part("outcome", records.map(Record::outcome));
        self.compare_part("code", records.map(Record::code));
        self.compare_part("suppressed", records.map(Record::suppressed));
        // A record that was cut has text in place of its fields.
        let is_text = |record: &Record<'_>| {
            matches!(record.kind, Kind::Message | Kind::Error)
                || matches!(record.schema, Type::Text)
        };
        if records.into_iter().any(is_text) {
            self.compare_part("message", records.map(|record| Some(record.message())));
        } else {
            self.compare_fields(records.map(Record::value));
        }
    }

    fn compare_part<T: PartialEq + Display>(&mut self, name: &'static str, values: [Option<T>; 2]) {
        if values[0] != values[1] {
            self.within(Step::Field(name), |comparer| comparer.note(values));
        }
    }

    fn compare_fields(&mut self, [old, new]: [Value<'_>; 2]) {
        let names = |group| Value::fields(group).map(|(name, _)| name);
        let mut compare =
            |name, values| self.within(Step::Field(name), |inner| inner.compare(values));
        if names(old).eq(names(new)) {
            let pairs = old.fields().zip(new.fields());
            return pairs.for_each(|((name, old), (_, new))| compare(name, [Some(old), Some(new)]));
        }
        let added = names(new).filter(|name| old.child(name).is_none());
        names(old).chain(added).for_each(|name| compare(name, [old.child(name), new.child(name)]));
    }

    /// Compares two values, of which one may be missing.
    fn compare(&mut self, values: [Option<Value<'_>>; 2]) {
        match values.map(|value| value.map(Value::present)) {
            [Some(None), Some(None)] => {}
            [Some(Some(old)), Some(Some(new))] => match (old.ty, new.ty) {
                (Type::Group(..), Type::Group(..)) => self.compare_fields([old, new]),
                (Type::List(_), Type::List(_)) if old.items().count() == new.items().count() => {
                    for (index, (old, new)) in old.items().zip(new.items()).enumerate() {
                        self.within(Step::Item(index), |inner| {
                            inner.compare([Some(old), Some(new)])
                        });
                    }
                }
                _ if are_equal(old, new) => {}
                _ => self.note(values),
            },
            _ => self.note(values),
        }
    }

    /// Runs `compare` one step further in, unless what is there is ignored.
    fn within(&mut self, step: Step, compare: impl FnOnce(&mut Self)) {
        self.path.push(step);
        let is_here = |ignored: &Vec<String>| {
            let mut names = self.path.iter().filter_map(|step| match step {
                Step::Field(name) => Some(name),
                Step::Item(_) => None,
            });
            ignored.iter().all(|typed| names.next().is_some_and(|name| same(typed, name)))
        };
        if !self.ignored.iter().any(is_here) {
            compare(self);
        }
        self.path.pop();
    }

    fn note(&mut self, values: [Option<impl Display>; 2]) {
        let name = String::from_iter(self.path.iter().map(|step| match step {
            Step::Field(name) => format!(".{name}"),
            Step::Item(index) => format!("[{index}]"),
        }));
        let values = values.map(|value| value.map_or("missing".into(), |value| value.to_string()));
        self.differences.push(Difference { name: name[1..].into(), values });
    }
}

/// A message has no name, and goes by its category.
fn name_of(record: &Record<'_>) -> Option<&'static str> {
    record.name().or(record.category())
}

#[inline(always)]
fn is_same_event([old, new]: [&Record<'_>; 2]) -> bool {
    let is_same_site = ptr::eq(old.site, new.site)
        && old.category.map(ptr::from_ref) == new.category.map(ptr::from_ref);
    old.kind == new.kind
        && (is_same_site || name_of(old) == name_of(new) && old.subsystem() == new.subsystem())
}

/// Integers are equal whatever their widths, and all else if it prints the same. So an enum goes by
/// its name, and NaN equals NaN.
fn are_equal(old: Value<'_>, new: Value<'_>) -> bool {
    match (old.decode(), new.decode()) {
        (Decoded::Int(old, _), Decoded::Int(new, _)) => old == new,
        (Decoded::Bool(old), Decoded::Bool(new)) => old == new,
        (Decoded::Str(old) | Decoded::Text(old), Decoded::Str(new) | Decoded::Text(new)) => {
            old == new
        }
        _ if ptr::eq(old.ty, new.ty) && has_same_bytes(old, new) => true,
        _ => old.to_string() == new.to_string(),
    }
}

fn has_same_bytes(old: Value<'_>, new: Value<'_>) -> bool {
    old.ty.fixed_size().is_some_and(|size| old.bytes().get(..size) == new.bytes().get(..size))
}

/// Adds the dotted names of the fields within a value of this type.
fn add_paths(ty: &Type, prefix: &str, paths: &mut Vec<String>) {
    if let Type::Option(inner) | Type::List(inner) = ty {
        return add_paths(inner, prefix, paths);
    }
    for field in ty.fields() {
        paths.push(format!("{prefix}{}", field.name));
        add_paths(field.ty, &format!("{prefix}{}.", field.name), paths);
    }
}
