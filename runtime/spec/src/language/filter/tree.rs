//! A filter as a tree of tests.

use super::constant::Constant;
use std::sync::Arc;
use tracegate_core::text::names::same;
use tracegate_core::value::Field;
use tracegate_core::value::Type;

/// A filter is cheap to clone, so that a site's can be put together from those of several directives.
#[derive(Clone)]
pub struct Filter(pub(super) Arc<Node>);

pub(super) enum Node {
    Any(Vec<Filter>),
    All(Vec<Filter>),
    Not(Filter),
    Has(Name),
    Compare(Name, Operator, Constant),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Operator {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    SharesBits,
    Matches,
}

#[derive(Clone)]
pub(super) struct Name {
    /// One step for each level of groups.
    pub path: Vec<String>,
    /// What the name means at a site that has no such field.
    pub builtin: Option<Builtin>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Builtin {
    Unit,
    Cycle,
    Rank,
    Thread,
}

pub(super) const BUILTINS: [(&str, Builtin); 4] = [
    ("unit", Builtin::Unit),
    ("cycle", Builtin::Cycle),
    ("rank", Builtin::Rank),
    ("thread", Builtin::Thread),
];

impl Filter {
    pub(super) fn new(node: Node) -> Self {
        Self(Arc::new(node))
    }

    /// The filters joined by `||`. `None` if there are none.
    pub fn any(mut filters: Vec<Self>) -> Option<Self> {
        if filters.len() > 1 { Some(Self::new(Node::Any(filters))) } else { filters.pop() }
    }

    /// The filters joined by `&&`. `None` if there are none.
    pub fn all(mut filters: Vec<Self>) -> Option<Self> {
        if filters.len() > 1 { Some(Self::new(Node::All(filters))) } else { filters.pop() }
    }
}

impl Name {
    pub(super) fn new(text: &str) -> Self {
        let builtin = BUILTINS.iter().find(|(name, _)| same(text, name)).map(|(_, it)| *it);
        Self { path: text.split('.').map(String::from).collect(), builtin }
    }

    /// Whether the name means a field at a site whose fields have the type `ty`.
    pub(super) fn is_field_of(&self, ty: &'static Type) -> bool {
        matches!(ty, Type::Generic) || field_named(ty.fields(), &self.path[0]).is_some()
    }
}

/// The field that `typed` names. An exact match beats one that ignores case and `_`.
pub fn field_named(fields: &'static [Field], typed: &str) -> Option<&'static Field> {
    let exact = fields.iter().find(|field| field.name == typed);
    exact.or_else(|| fields.iter().find(|field| same(field.name, typed)))
}
