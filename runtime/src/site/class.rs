//! The variants of a site's records, as a recorder tells them apart.

use super::{Category, Site};
use crate::severity::Severity;
use crate::sync::{Linked, StaticRef};
use crate::value::Type;

/// All that a recorder need not store with each record.
pub(crate) struct Class {
    pub id: u32,
    /// The recorder's own bits: which optional parts a record has.
    pub shape: u64,
    /// Which of its strings are blank; zero if none is.
    pub blanks: u32,
    pub site: &'static Site,
    pub schema: &'static Type,
    pub category: Option<&'static Category>,
    pub severity: Severity,
    pub code: Option<&'static str>,
    pub link: StaticRef<Self>,
}

impl Linked for Class {
    #[inline]
    fn link(&self) -> &StaticRef<Self> {
        &self.link
    }
}
