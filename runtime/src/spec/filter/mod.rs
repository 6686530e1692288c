//! Filters: `unit == 3 && addr in 0x1000..0x2000`.

mod check;
mod constant;
mod evaluate;
mod parse;

pub(super) use check::{check, field_paths};
pub(crate) use evaluate::{Facts, Run};
pub(super) use parse::{Mention, parse};

use crate::text::names::same;
use crate::value::Field;
use constant::Constant;
use std::string::String;
use std::sync::Arc;
use std::vec::Vec;

/// Cheap to clone, so that a site's filter can be put together from those of several directives.
#[derive(Clone)]
pub(crate) struct Filter(Arc<Node>);

enum Node {
    Any(Vec<Filter>),
    All(Vec<Filter>),
    Not(Filter),
    Has(Name),
    Compare(Name, Operator, Constant),
}

#[derive(Clone, Copy, PartialEq)]
enum Operator {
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
struct Name {
    /// One step for each level of groups.
    path: Vec<String>,
    /// What it means at a site with no such field.
    builtin: Option<Builtin>,
}

#[derive(Clone, Copy, PartialEq)]
enum Builtin {
    Unit,
    Cycle,
    Rank,
    Thread,
}

const BUILTINS: [(&str, Builtin); 4] = [
    ("unit", Builtin::Unit),
    ("cycle", Builtin::Cycle),
    ("rank", Builtin::Rank),
    ("thread", Builtin::Thread),
];

impl Filter {
    fn new(node: Node) -> Self {
        Self(Arc::new(node))
    }

    /// The filters joined by `||`. `None` if there are none.
    pub(crate) fn any(mut filters: Vec<Self>) -> Option<Self> {
        if filters.len() > 1 { Some(Self::new(Node::Any(filters))) } else { filters.pop() }
    }

    /// The filters joined by `&&`. `None` if there are none.
    pub(crate) fn all(mut filters: Vec<Self>) -> Option<Self> {
        if filters.len() > 1 { Some(Self::new(Node::All(filters))) } else { filters.pop() }
    }
}

impl Name {
    fn new(text: &str) -> Self {
        let builtin = BUILTINS.iter().find(|(name, _)| same(text, name)).map(|(_, it)| *it);
        let mut path = Vec::new();
        for step in text.split('.') {
            path.push(step.into());
        }
        Self { path, builtin }
    }
}

/// The field that `typed` names. An exact match beats one that ignores case and `_`.
fn field_named(fields: &'static [Field], typed: &str) -> Option<&'static Field> {
    let exact = fields.iter().find(|field| field.name == typed);
    exact.or_else(|| fields.iter().find(|field| same(field.name, typed)))
}
