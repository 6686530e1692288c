//! Why a lookup failed.

use super::Entry;
use core::error::Error;
use core::fmt;
use tracegate_core::text::Text;

/// A code, number or name that leads to no entry, or to several.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LookupError {
    pub(super) key: Text,
    pub(super) reason: Reason,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Reason {
    /// Holds the nearest entry, if there is any.
    Unknown(Option<&'static Entry>),
    Retired(Text),
    /// Holds the entries that match, as text.
    Ambiguous(Text),
}

impl LookupError {
    /// For an unknown key, the entry that was most likely meant.
    pub fn nearest(&self) -> Option<&'static Entry> {
        match self.reason {
            Reason::Unknown(nearest) => nearest,
            Reason::Retired(_) | Reason::Ambiguous(_) => None,
        }
    }
}

impl fmt::Display for LookupError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let key = self.key.escape_debug();
        match &self.reason {
            Reason::Unknown(None) => write!(f, "unknown code `{key}`; there are no codes"),
            Reason::Unknown(Some(entry)) => {
                write!(f, "unknown code `{key}`; the nearest is `{}`", entry.key())?;
                entry.code().map_or(Ok(()), |_| write!(f, " ({})", entry.name()))
            }
            Reason::Retired(code) => {
                write!(f, "`{code}` is retired: this version never reports it")
            }
            Reason::Ambiguous(choices) => write!(f, "`{key}` could be {choices}"),
        }
    }
}

impl Error for LookupError {}
