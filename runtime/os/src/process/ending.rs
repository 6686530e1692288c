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

/// The signals that tracegate catches. POSIX fixes their numbers.
const SIGNALS: [(i32, &str); 4] = [(1, "SIGHUP"), (2, "SIGINT"), (3, "SIGQUIT"), (15, "SIGTERM")];

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match *self {
            Self::Exited => "exited",
            Self::Panicked => "panicked",
            Self::Closed => "closed",
            Self::Signal(signal) => {
                let found = SIGNALS.iter().find(|(number, _)| *number == signal);
                found.map_or("killed", |(_, name)| name)
            }
        })
    }
}
