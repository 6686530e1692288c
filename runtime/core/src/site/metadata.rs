//! What a site's records are about.

use super::subsystem::{Category, Subsystem, TRACING};
use crate::value::Type;

/// A place in the source.
#[derive(Clone, Copy)]
pub struct Location {
    pub file: &'static str,
    pub line: u32,
    pub module: &'static str,
}

impl Location {
    pub const NOWHERE: Self = Self { file: "", line: 0, module: "" };

    #[inline]
    pub fn crate_name(&self) -> &'static str {
        self.module.split(':').next().unwrap_or_default()
    }
}

/// The categories of a site or an event type.
#[derive(Clone, Copy)]
pub struct CategorySet {
    pub subsystem: Option<&'static Subsystem>,
    /// What the categories' variants cast to, in the order written.
    pub discriminants: &'static [u64],
    /// False if the site was compiled out.
    pub kept: bool,
}

impl CategorySet {
    /// The set of a site with no category, whose subsystem is its crate.
    pub const NONE: Self = Self { subsystem: None, discriminants: &[], kept: TRACING };

    /// The set of a site that is always on, and belongs to no subsystem.
    pub const ALWAYS: Self = Self { kept: true, ..Self::NONE };
}

#[derive(Clone, Copy)]
pub struct Metadata {
    pub category_set: CategorySet,
    pub name: Option<&'static str>,
    /// The fields, as far as they are known before the site runs.
    pub fields: &'static Type,
    /// For an event, where its struct is declared.
    pub location: Location,
    /// For an event, its doc comment.
    pub help: &'static str,
    /// For a `trace!`, its format, which names each argument once.
    pub format: &'static str,
}

impl Metadata {
    pub const BLANK: Self = Self::unnamed(CategorySet::NONE, Location::NOWHERE);

    pub const fn unnamed(category_set: CategorySet, location: Location) -> Self {
        Self { category_set, name: None, fields: &Type::Absent, location, help: "", format: "" }
    }

    pub const fn kept(&self) -> bool {
        self.category_set.kept
    }

    /// Blanks metadata that was compiled out, so that it keeps no reference to its strings.
    pub const fn or_blank(self) -> Self {
        if self.kept() { self } else { Self::BLANK }
    }

    #[inline]
    pub fn subsystem(&self) -> Option<&'static Subsystem> {
        self.category_set.subsystem
    }

    #[inline]
    pub fn subsystem_name(&self) -> &'static str {
        self.subsystem().map_or_else(|| self.location.crate_name(), |subsystem| subsystem.name)
    }

    /// Whether `category` is the first one written, or both it and the site have none.
    #[inline]
    pub fn is_first_category(&self, category: Option<&Category>) -> bool {
        category.map(|category| &category.discriminant) == self.category_set.discriminants.first()
    }

    pub fn has_no_category(&self) -> bool {
        self.category_set.discriminants.is_empty()
    }

    /// The categories that were not compiled out, in the order written.
    pub fn categories(&self) -> impl Iterator<Item = &'static Category> + use<> {
        let all = self.subsystem().map_or(&[][..], |subsystem| subsystem.categories);
        self.category_set.discriminants.iter().filter_map(move |wanted| {
            all.iter().find(|category| category.discriminant == *wanted && category.kept)
        })
    }
}
