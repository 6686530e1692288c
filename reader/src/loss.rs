//! The parts of a trace that could not be read.

use std::fmt::{self, Write};
use std::path::{Path, PathBuf};
use tracegate_core::text::is_control;

/// A part of a trace that could not be read. It prints as one line that says what was lost.
#[derive(Clone, Debug)]
pub struct Loss {
    path: PathBuf,
    message: String,
    is_damage: bool,
}

impl Loss {
    pub(crate) fn damage(path: impl Into<PathBuf>, message: impl fmt::Display) -> Self {
        Self { path: path.into(), message: message.to_string(), is_damage: true }
    }

    pub(crate) fn gap(path: impl Into<PathBuf>, message: impl fmt::Display) -> Self {
        Self { is_damage: false, ..Self::damage(path, message) }
    }

    pub(crate) fn message(&self) -> &str {
        &self.message
    }

    /// The file or folder that it is about.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether something is missing, cut or malformed. If not, this is a gap: a program that keeps
    /// only its last records reused a file before the reader had seen where its records end.
    pub fn is_damage(&self) -> bool {
        self.is_damage
    }
}

impl fmt::Display for Loss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Both parts may quote the trace, which must not be able to steer a terminal.
        format!("{}: {}", self.path.display(), self.message).chars().try_for_each(|letter| {
            if is_control(letter) {
                write!(f, "{}", letter.escape_default())
            } else {
                f.write_char(letter)
            }
        })
    }
}
