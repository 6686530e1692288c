//! Record classes: the variants of a site's records that a recorder tells apart.

use super::Category;
use crate::severity::Severity;
use crate::sync::{Linked, StaticRef};
use crate::value::{Signature, Type};

/// All that is the same in many records of a site, so that a recorder stores only its id with each.
pub struct Class {
    pub id: u32,
    /// Which optional parts the records have, and which of their strings are blank. The bits are
    /// the recorder's to define.
    pub shape: u64,
    pub schema: &'static Type,
    /// The key of the `Schema` that the site knows its records by.
    pub key: u64,
    pub category: Option<&'static Category>,
    pub severity: Severity,
    pub code: Option<&'static str>,
    pub link: StaticRef<Self>,
}

/// The schema of a message for one list of its arguments' types.
pub struct MessageSchema {
    pub signature: Signature,
    pub schema: Type,
    pub link: StaticRef<Self>,
}

impl Linked for MessageSchema {
    #[inline]
    fn link(&self) -> &StaticRef<Self> {
        &self.link
    }
}

impl Linked for Class {
    #[inline]
    fn link(&self) -> &StaticRef<Self> {
        &self.link
    }
}
