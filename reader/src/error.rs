//! The error of opening a trace or of a query.

use crate::loss::Loss;
use std::fmt;
use std::path::Path;
use tracegate_spec::SpecError;

/// Why a trace cannot be opened, or a query cannot be run.
#[derive(Clone, Debug)]
pub struct Error(String);

impl Error {
    pub(crate) fn new(message: impl fmt::Display) -> Self {
        Self(message.to_string())
    }

    /// An error about a file or a folder, which prints as a [`Loss`] does.
    pub(crate) fn at(path: &Path, message: impl fmt::Display) -> Self {
        Self::new(Loss::damage(path, message))
    }
}

impl From<SpecError> for Error {
    fn from(error: SpecError) -> Self {
        Self::new(error)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}
