//! The file `.status` in a process's folder: how the process ended, when it was last seen, and how
//! many records its trace lost.
//!
//! The file is made with the folder and then only overwritten, so it needs no room on a full disk.

use crate::ending::Ending;

pub const FILE_NAME: &str = ".status";

/// The file is these little-endian words.
pub(super) mod word {
    pub const MAGIC: usize = 0;
    pub const ENDING: usize = 1;
    pub const SEEN: usize = 2;
    pub const LOST: usize = 3;
    pub const IS_LOCKED: usize = 4;
    pub const COUNT: usize = 5;
}

pub(super) const MAGIC: u64 = u64::from_le_bytes(*b"tgstatus");
/// The code of an ending by a signal is this plus the signal's number.
const FIRST_SIGNAL: u64 = 256;

#[derive(Clone, Copy)]
pub(super) struct Status {
    pub ending: Option<Ending>,
    /// The monotonic time of the end, or else the last at which the process was known to run.
    pub seen: u64,
    pub lost: u64,
    /// Whether the process holds a lock on the file for as long as it lives.
    pub is_locked: bool,
}

impl Status {
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let word = |index: usize| Some(u64::from_le_bytes(*bytes.get(8 * index..)?.first_chunk()?));
        if word(word::MAGIC)? != MAGIC {
            return None;
        }
        let ending = match word(word::ENDING)? {
            1 => Some(Ending::Exited),
            2 => Some(Ending::Panicked),
            3 => Some(Ending::Closed),
            code @ FIRST_SIGNAL.. => Some(Ending::Signal((code - FIRST_SIGNAL) as i32)),
            _ => None,
        };
        Some(Self {
            ending,
            seen: word(word::SEEN)?,
            lost: word(word::LOST)?,
            is_locked: word(word::IS_LOCKED)? != 0,
        })
    }
}

pub(super) fn code_of(ending: Ending) -> u64 {
    match ending {
        Ending::Exited => 1,
        Ending::Panicked => 2,
        Ending::Closed => 3,
        Ending::Signal(signal) => FIRST_SIGNAL + signal as u64,
    }
}
