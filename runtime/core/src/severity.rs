//! The five levels of seriousness.

use core::fmt;

/// How serious a record or a catalog entry is. It picks the colour, and the level in the bridges;
/// it never decides what is on.
///
/// The more serious compares as less.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Severity {
    /// Something failed.
    Error,
    /// Something is suspect, and the program goes on.
    Warn,
    /// Worth knowing in a normal run.
    Info,
    /// Worth knowing when looking for a fault.
    Debug,
    /// The finest detail.
    Trace,
}

impl Severity {
    #[doc(hidden)]
    pub const ALL: [Self; 5] = [Self::Error, Self::Warn, Self::Info, Self::Debug, Self::Trace];

    #[doc(hidden)]
    pub const fn name(self) -> &'static str {
        ["error", "warn", "info", "debug", "trace"][self as usize]
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
