//! What a name in a filter or a histogram can mean: a site's field, or an [`Attribute`] of any record.

use crate::Fault;
use tracegate_core::text::names::same;
use tracegate_core::value::{Field, Type};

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
    Elapsed,
    ElapsedNs,
    Outcome,
    Code,
    Pid,
    Host,
    Run,
}

const ATTRIBUTES: [(&str, Attribute); 15] = [
    ("unit", Attribute::Unit),
    ("cycle", Attribute::Cycle),
    ("rank", Attribute::Rank),
    ("thread", Attribute::Thread),
    ("subsystem", Attribute::Subsystem),
    ("category", Attribute::Category),
    ("name", Attribute::Name),
    ("severity", Attribute::Severity),
    ("elapsed", Attribute::Elapsed),
    ("elapsed_ns", Attribute::ElapsedNs),
    ("outcome", Attribute::Outcome),
    ("code", Attribute::Code),
    ("pid", Attribute::Pid),
    ("host", Attribute::Host),
    ("run", Attribute::Run),
];

impl Attribute {
    /// Whether it is known only when a span ends.
    pub fn is_of_end(self) -> bool {
        matches!(self, Self::Elapsed | Self::ElapsedNs | Self::Outcome | Self::Code)
    }

    /// Whether it tells the processes of a stored trace apart.
    pub(crate) fn is_of_process(self) -> bool {
        matches!(self, Self::Pid | Self::Host | Self::Run)
    }

    /// Whether a filter can test it. A spec selects subsystems, categories and names without one.
    pub(crate) fn is_for_filters(self) -> bool {
        !self.is_of_process() && !matches!(self, Self::Subsystem | Self::Category | Self::Name)
    }

    pub(crate) fn named(typed: &str) -> Option<Self> {
        ATTRIBUTES.iter().find(|(name, _)| same(typed, name)).map(|(_, attribute)| *attribute)
    }
}

/// The field that `typed` names. An exact match beats one that ignores case and `_`.
pub(crate) fn field_named(fields: &'static [Field], typed: &str) -> Option<&'static Field> {
    let exact = fields.iter().find(|field| field.name == typed);
    exact.or_else(|| fields.iter().find(|field| same(field.name, typed)))
}

/// The type inside any `Option`.
pub fn without_options(ty: &'static Type) -> &'static Type {
    if let Type::Option(inner) = ty { without_options(inner) } else { ty }
}

/// Calls `visit` with the dotted path and the type of each field in `group` that has no fields itself.
pub(crate) fn visit_fields(group: &Type, prefix: &str, visit: &mut dyn FnMut(String, &Type)) {
    for Field { name, ty, .. } in group.fields() {
        match without_options(ty) {
            inner if inner.fields().is_empty() => visit(format!("{prefix}{name}"), ty),
            inner => visit_fields(inner, &format!("{prefix}{name}."), visit),
        }
    }
}

/// Adds the nearest name to a fault, from the fields of `schemas` and the attributes that are allowed.
pub(crate) fn suggest_name<'t>(
    fault: Fault<'t>,
    schemas: &[&'static Type],
    is_allowed: &dyn Fn(Attribute) -> bool,
) -> Fault<'t> {
    let mut paths = Vec::new();
    for schema in schemas {
        visit_fields(schema, "", &mut |path, _| paths.push(path));
    }
    let mut names = Vec::from_iter(paths.iter().map(String::as_str));
    names.extend(ATTRIBUTES.iter().filter(|entry| is_allowed(entry.1)).map(|(name, _)| name));
    fault.nearest_of(&names)
}
