//! The header of a packet, and the names of the files that hold packets.

use std::ffi::CStr;
use tracegate_core::text;

/// The position of each `u64` in a header. The magic number, the uuid and a stream id come first.
pub mod word {
    pub const STREAM: usize = 3;
    pub const BEGIN_TIME: usize = 4;
    pub const END_TIME: usize = 5;
    pub const CONTENT_BITS: usize = 6;
    pub const PACKET_BITS: usize = 7;
    pub const SEQUENCE: usize = 8;
    pub const DISCARDED: usize = 9;
    pub const TID: usize = 10;
    /// The thread's name fills the rest.
    pub const THREAD: usize = 11;
    pub const COUNT: usize = 19;
}

/// How many bytes a header has.
pub const HEADER: usize = 8 * word::COUNT;
/// The end time of a packet that is still open, and the timestamp of any higher cycle. CTF readers refuse
/// zero, and anything that overflows an `i64` once the wall clock's offset is added.
pub const FAR_FUTURE: u64 = 4_000_000_000_000_000_000;
const MAGIC: [u8; 4] = 0xc1fc_1fc1_u32.to_le_bytes();

#[derive(Clone)]
pub struct Header {
    /// The uuid in the process's metadata.
    pub uuid: [u8; 16],
    pub stream: u64,
    pub begin_time: u64,
    pub end_time: u64,
    /// Both sizes are in bytes, and include the header.
    pub content_size: u64,
    pub packet_size: u64,
    /// This counts the stream's packets from zero.
    pub sequence: u64,
    /// How many records the stream had lost when the packet began.
    pub discarded: u64,
    pub tid: u64,
    pub thread: String,
}

impl Header {
    pub fn to_bytes(&self) -> [u8; HEADER] {
        let mut bytes = [0; HEADER];
        let mut put = |at: usize, part: &[u8]| bytes[at..at + part.len()].copy_from_slice(part);
        put(0, &MAGIC);
        put(MAGIC.len(), &self.uuid);
        for (position, value) in [
            (word::STREAM, self.stream),
            (word::BEGIN_TIME, self.begin_time),
            (word::END_TIME, self.end_time),
            (word::CONTENT_BITS, 8 * self.content_size),
            (word::PACKET_BITS, 8 * self.packet_size),
            (word::SEQUENCE, self.sequence),
            (word::DISCARDED, self.discarded),
            (word::TID, self.tid),
        ] {
            put(8 * position, &value.to_le_bytes());
        }
        let name = text::cut(&self.thread, HEADER - 8 * word::THREAD - 1);
        put(8 * word::THREAD, name.as_bytes());
        bytes
    }

    /// Returns `None` if the bytes are malformed.
    pub fn parse(bytes: &[u8; HEADER]) -> Option<Self> {
        let get = |position: usize| {
            u64::from_le_bytes(std::array::from_fn(|at| bytes[8 * position + at]))
        };
        let name = &bytes[8 * word::THREAD..];
        let name = CStr::from_bytes_until_nul(name).map_or(name, CStr::to_bytes);
        let header = Self {
            uuid: *bytes.strip_prefix(&MAGIC)?.first_chunk()?,
            stream: get(word::STREAM),
            begin_time: get(word::BEGIN_TIME),
            end_time: get(word::END_TIME),
            content_size: get(word::CONTENT_BITS) / 8,
            packet_size: get(word::PACKET_BITS) / 8,
            sequence: get(word::SEQUENCE),
            discarded: get(word::DISCARDED),
            tid: get(word::TID),
            thread: String::from_utf8_lossy(name).into(),
        };
        (HEADER as u64..=header.packet_size).contains(&header.content_size).then_some(header)
    }

    pub fn is_open(&self) -> bool {
        self.end_time == FAR_FUTURE
    }
}

/// The name of a stream's file with this number.
pub fn file_name(stream: u64, number: u64) -> String {
    format!("stream{stream}-{number}")
}

/// The stream and the number of the file with this name, if it is a stream's.
pub fn parse_file_name(name: &str) -> Option<(u64, u64)> {
    let (stream, number) = name.strip_prefix("stream")?.split_once('-')?;
    let (stream, number) = (stream.parse().ok()?, number.parse().ok()?);
    (file_name(stream, number) == name).then_some((stream, number))
}
