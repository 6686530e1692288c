//! The file `.status` in a process's folder: how the process ended, when it was last seen, and how
//! many records its trace lost.
//!
//! The file is made with the folder and then only overwritten, so it needs no room on a full disk.

use tracegate_os::Ending;

pub const FILE_NAME: &str = ".status";

const MAGIC: u64 = u64::from_le_bytes(*b"tgstatus");
/// The code of an ending by a signal is this plus the signal's number.
const FIRST_SIGNAL: u64 = 256;

#[derive(Clone, Copy, PartialEq)]
pub struct Status {
    pub ending: Option<Ending>,
    /// The monotonic time of the end, or else the last at which the process was known to run.
    pub seen: u64,
    pub lost: u64,
    /// Whether the process holds a lock on the file for as long as it lives.
    pub is_locked: bool,
}

impl Status {
    pub const SIZE: usize = 40;

    pub fn to_bytes(self) -> [u8; Self::SIZE] {
        let ending = match self.ending {
            None => 0,
            Some(Ending::Exited) => 1,
            Some(Ending::Panicked) => 2,
            Some(Ending::Closed) => 3,
            Some(Ending::Signal(signal)) => FIRST_SIGNAL + signal as u64,
        };
        let words = [MAGIC, ending, self.seen, self.lost, self.is_locked.into()];
        std::array::from_fn(|at| words[at / 8].to_le_bytes()[at % 8])
    }

    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let word = |index: usize| Some(u64::from_le_bytes(*bytes.get(8 * index..)?.first_chunk()?));
        if word(0)? != MAGIC {
            return None;
        }
        let ending = match word(1)? {
            1 => Some(Ending::Exited),
            2 => Some(Ending::Panicked),
            3 => Some(Ending::Closed),
            code @ FIRST_SIGNAL.. => Some(Ending::Signal((code - FIRST_SIGNAL) as i32)),
            _ => None,
        };
        Some(Self { ending, seen: word(2)?, lost: word(3)?, is_locked: word(4)? != 0 })
    }
}
