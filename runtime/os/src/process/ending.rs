//! How a process, or its use of an output, came to an end.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Exited,
    Panicked,
    /// A signal ended the process after its outputs were finished.
    Signal(i32),
    /// The program replaced the output, and went on.
    Closed,
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match *self {
            Self::Exited => "exited",
            Self::Panicked => "panicked",
            Self::Closed => "closed",
            // These are the signals that tracegate catches. POSIX fixes their numbers.
            Self::Signal(1) => "SIGHUP",
            Self::Signal(2) => "SIGINT",
            Self::Signal(3) => "SIGQUIT",
            Self::Signal(15) => "SIGTERM",
            Self::Signal(_) => "killed",
        })
    }
}
