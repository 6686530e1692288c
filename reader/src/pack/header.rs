//! The header of a pack's block. A pack is nothing but blocks, each a header and a compressed payload.

use std::ops::RangeInclusive;
use tracegate_core::value::Decoder;

pub(crate) const MAGIC: [u8; 4] = *b"TGPK";
pub(crate) const VERSION: u8 = 1;

/// A header is this many bytes, the thread's name, and a checksum of both.
const FIXED: usize = 88;
pub(crate) const LONGEST: usize = FIXED + u8::MAX as usize + 4;

/// The most bytes that a block's records take as CTF.
pub(crate) const MOST_RECORD_BYTES: u32 = 4 << 20;

/// The most bytes in a payload, compressed or not. The metadata of a large program needs this many.
pub(crate) const MOST_PAYLOAD_BYTES: u32 = 64 << 20;

/// Deflate cannot compress by more than this factor.
const BEST_RATIO: u64 = 1032;

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Content {
    /// The first block, with a [`Start`](super::notes::Start).
    #[default]
    Start,
    /// A [`ProcessNote`](super::notes::ProcessNote), a line end, and the process's metadata.
    Process,
    /// The records of one thread.
    Records,
    /// A [`LossNote`](super::notes::LossNote), in the place of what a stream lacks.
    StreamLoss,
    /// The same for what belongs to no stream.
    Loss,
    End,
}

const CONTENTS: [Content; 6] = [
    Content::Start,
    Content::Process,
    Content::Records,
    Content::StreamLoss,
    Content::Loss,
    Content::End,
];

#[derive(Clone, Default)]
pub(crate) struct Header {
    pub content: Content,
    /// Whether `[last=SIZE]` had overwritten the stream's records before this block.
    pub follows_overwritten: bool,
    /// A random number that all blocks of one pack share.
    pub pack: u32,
    pub process: u32,
    /// The payload's size, compressed and not, and its checksum when compressed.
    pub stored_size: u32,
    pub plain_size: u32,
    pub checksum: u32,
    /// The size of the records as CTF.
    pub record_bytes: u32,
    pub stream: u64,
    /// This counts the stream's blocks from zero.
    pub sequence: u64,
    pub tid: u64,
    pub first_timestamp: u64,
    pub last_timestamp: u64,
    pub cycles: Option<RangeInclusive<i64>>,
    pub thread: Box<str>,
}

/// Why some bytes are not a header.
pub(crate) enum Unparsed {
    /// They are cut or damaged.
    Damaged,
    Newer(u8),
}

impl Header {
    pub fn to_bytes(&self) -> Vec<u8> {
        let thread = tracegate_core::text::cut(&self.thread, u8::MAX.into());
        let mut bytes = Vec::from(MAGIC);
        bytes.extend([
            VERSION,
            self.content as u8,
            self.follows_overwritten.into(),
            thread.len() as u8,
        ]);
        for word in [
            self.pack,
            self.process,
            self.stored_size,
            self.plain_size,
            self.checksum,
            self.record_bytes,
        ] {
            bytes.extend(word.to_le_bytes());
        }
        let [least, most] =
            self.cycles.as_ref().map_or([1, 0], |cycles| [*cycles.start(), *cycles.end()]);
        let places = [self.stream, self.sequence, self.tid];
        for word in places.into_iter().chain([
            self.first_timestamp,
            self.last_timestamp,
            least as u64,
            most as u64,
        ]) {
            bytes.extend(word.to_le_bytes());
        }
        bytes.extend(thread.as_bytes());
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    /// Reads the header that begins `bytes`, and returns it with its size.
    pub fn parse(bytes: &[u8]) -> Result<(Self, usize), Unparsed> {
        let mut input = Decoder(bytes.strip_prefix(&MAGIC).ok_or(Unparsed::Damaged)?);
        let [version, content, flags, name_size] = input.array();
        let checked_size = FIXED + usize::from(name_size);
        let (checked, rest) = bytes.split_at_checked(checked_size).ok_or(Unparsed::Damaged)?;
        if *rest.first_chunk().ok_or(Unparsed::Damaged)? != crc32fast::hash(checked).to_le_bytes() {
            return Err(Unparsed::Damaged);
        } else if version > VERSION {
            return Err(Unparsed::Newer(version));
        }
        let header = Self {
            content: *CONTENTS.get(usize::from(content)).ok_or(Unparsed::Damaged)?,
            follows_overwritten: flags & 1 != 0,
            pack: input.u32(),
            process: input.u32(),
            stored_size: input.u32(),
            plain_size: input.u32(),
            checksum: input.u32(),
            record_bytes: input.u32(),
            stream: input.u64(),
            sequence: input.u64(),
            tid: input.u64(),
            first_timestamp: input.u64(),
            last_timestamp: input.u64(),
            cycles: Some(input.u64() as i64..=input.u64() as i64)
                .filter(|cycles| !cycles.is_empty()),
            thread: String::from_utf8_lossy(input.take(name_size.into())).into(),
        };
        let has_sane_sizes = header.stored_size.max(header.plain_size) <= MOST_PAYLOAD_BYTES
            && u64::from(header.plain_size) <= BEST_RATIO * u64::from(header.stored_size)
            && header.record_bytes <= MOST_RECORD_BYTES;
        if has_sane_sizes { Ok((header, checked_size + 4)) } else { Err(Unparsed::Damaged) }
    }
}
