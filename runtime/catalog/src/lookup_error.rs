//! Why a lookup failed.

use super::Entry;
use alloc::string::String;
use core::error::Error;
use core::fmt;

/// A code, number or name that leads to no entry, or to several.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LookupError {
    pub(super) key: String,
    pub(super) miss: Miss,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Miss {
    Unknown(Option<&'static Entry>),
    Retired(String),
    /// The choices, as text.
    Ambiguous(String),
}

impl LookupError {
    /// For an unknown key, the entry that was most likely meant.
    pub fn nearest(&self) -> Option<&'static Entry> {
        match self.miss {
            Miss::Unknown(nearest) => nearest,
            Miss::Retired(_) | Miss::Ambiguous(_) => None,
        }
    }
}

impl fmt::Display for LookupError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let key = self.key.escape_debug();
        match &self.miss {
            Miss::Unknown(None) => write!(f, "unknown code `{key}`; there are no codes"),
            Miss::Unknown(Some(entry)) => {
                write!(f, "unknown code `{key}`; the nearest is `{}`", entry.key())?;
                entry.code().map_or(Ok(()), |_| write!(f, " ({})", entry.name()))
            }
            Miss::Retired(code) => write!(f, "`{code}` is retired: this version never reports it"),
            Miss::Ambiguous(choices) => write!(f, "`{key}` could be {choices}"),
        }
    }
}

impl Error for LookupError {}
