//! A filter as a tree of tests.

use super::arithmetic::Arithmetic;
use super::constant::Constant;
use crate::names::{Attribute, field_named};
use std::sync::Arc;
use tracegate_core::text::number::Number;
use tracegate_core::value::Type;

/// A filter is cheap to clone, so that a site's can be put together from those of several directives.
#[derive(Clone)]
pub struct Filter(pub(super) Arc<Node>);

pub(super) enum Node {
    Any(Vec<Filter>),
    All(Vec<Filter>),
    Not(Filter),
    Has(Name),
    Compare(Name, Comparison),
    /// A test of a field that `enabled!` cannot decide, because it knows only a category.
    Unknown,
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

/// What follows the name in a test such as `addr >> 12 == 3`.
#[derive(Clone)]
pub(super) struct Comparison {
    /// What is done to the value first.
    pub arithmetic: Vec<Arithmetic>,
    pub operator: Operator,
    pub constant: Constant,
}

#[derive(Clone)]
pub(super) enum Step {
    Field(String),
    Index(usize),
}

#[derive(Clone)]
pub(super) struct Name {
    /// One step for each level of groups and lists. It is empty if the name is known to be no field's.
    pub path: Vec<Step>,
    /// What the name means at a site that has no such field.
    pub attribute: Option<Attribute>,
}

impl Filter {
    pub(super) fn new(node: Node) -> Self {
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

    /// The filter that is always true, or always false.
    pub(super) fn constant(truth: bool) -> Self {
        Self::new(if truth { Node::All(Vec::new()) } else { Node::Any(Vec::new()) })
    }

    /// Returns the filter with each test replaced by what `replace` makes of it and its name.
    pub(super) fn map_tests(&self, replace: &dyn Fn(&Self, &Name) -> Self) -> Self {
        let each = |parts: &[Self]| parts.iter().map(|part| part.map_tests(replace)).collect();
        match &*self.0 {
            Node::Any(parts) => Self::new(Node::Any(each(parts))),
            Node::All(parts) => Self::new(Node::All(each(parts))),
            Node::Not(inner) => Self::new(Node::Not(inner.map_tests(replace))),
            Node::Has(name) | Node::Compare(name, _) => replace(self, name),
            Node::Unknown => self.clone(),
        }
    }

    /// The parts that `&&` joins at the top.
    pub(super) fn conjuncts(&self) -> Vec<&Self> {
        match &*self.0 {
            Node::All(parts) => parts.iter().flat_map(Self::conjuncts).collect(),
            _ => vec![self],
        }
    }

    /// Whether some test is `wanted`.
    pub(super) fn has_node(&self, wanted: &dyn Fn(&Node) -> bool) -> bool {
        match &*self.0 {
            Node::Any(parts) | Node::All(parts) => parts.iter().any(|part| part.has_node(wanted)),
            Node::Not(inner) => inner.has_node(wanted),
            test => wanted(test),
        }
    }

    /// Whether some test is of a name that is `wanted`. [`Node::Unknown`] has no name.
    pub(super) fn has_test(&self, wanted: &dyn Fn(Option<&Name>) -> bool) -> bool {
        self.has_node(&|test| match test {
            Node::Has(name) | Node::Compare(name, _) => wanted(Some(name)),
            _ => wanted(None),
        })
    }

    /// Whether some test is of a span's end.
    pub(crate) fn tests_end(&self) -> bool {
        self.has_test(&|name| name.is_some_and(Name::is_of_end))
    }

    /// Returns the same test of another name.
    pub(super) fn with_name(&self, name: Name) -> Self {
        Self::new(match &*self.0 {
            Node::Compare(_, comparison) => Node::Compare(name, comparison.clone()),
            _ => Node::Has(name),
        })
    }
}

impl Name {
    /// Reads a name such as `lanes[2].addr`, whose indices the parser has checked.
    pub(super) fn new(text: &str) -> Self {
        let attribute = Attribute::named(text).filter(|attribute| attribute.is_for_filters());
        let step = |part: &str| match part.strip_suffix(']').and_then(index) {
            Some(index) => Step::Index(index),
            None => Step::Field(part.into()),
        };
        Self { path: text.split(['.', '[']).map(step).collect(), attribute }
    }

    /// The same name, but meaning a field at every site.
    pub(super) fn as_field(&self) -> Self {
        Self { path: self.path.clone(), attribute: None }
    }

    pub(super) fn is_of_end(&self) -> bool {
        self.attribute.is_some_and(Attribute::is_of_end)
    }

    /// Whether the name means a field at a site whose fields have the type `ty`.
    #[inline]
    pub(super) fn is_field_of(&self, ty: &'static Type) -> bool {
        let Some(Step::Field(first)) = self.path.first() else { return false };
        matches!(ty, Type::Generic) || field_named(ty.fields(), first).is_some()
    }
}

/// The type of what `path` leads to. Every path leads somewhere in a type that is not known yet.
pub(super) fn type_at(ty: &'static Type, path: &[Step]) -> Option<&'static Type> {
    match (ty, path) {
        (Type::Option(inner), _) => type_at(inner, path),
        (Type::Generic, _) | (_, []) => Some(ty),
        (_, [Step::Field(name), rest @ ..]) => type_at(field_named(ty.fields(), name)?.ty, rest),
        (Type::List(item), [Step::Index(_), rest @ ..]) => type_at(item, rest),
        (_, [Step::Index(_), ..]) => None,
    }
}

/// Reads the text between the brackets of `regs[2]`.
pub(super) fn index(text: &str) -> Option<usize> {
    Number::parse(text.trim()).ok()?.to()
}
