//! Compresses blocks, and appends them to a pack.

use crate::loss::Loss;
use crate::pack::header::{Content, Header, MOST_PAYLOAD_BYTES};
use crate::pack::notes::{LossNote, Start};
use flate2::Compression;
use flate2::write::DeflateEncoder;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Write};

/// Level 2 takes a quarter less time, and makes packs an eighth larger.
const LEVEL: u32 = 4;

pub(crate) struct BlockWriter<W> {
    out: W,
    pub id: u32,
    compressor: DeflateEncoder<Vec<u8>>,
}

impl<W: Write> BlockWriter<W> {
    pub fn new(out: W, start: &Start) -> io::Result<Self> {
        let id = RandomState::new().hash_one(()) as u32;
        let mut writer =
            Self { out, id, compressor: DeflateEncoder::new(Vec::new(), Compression::new(LEVEL)) };
        writer.write(Header::default(), &serde_json::to_vec(start)?)?;
        Ok(writer)
    }

    /// Completes the header with what depends on the payload, and writes both.
    pub fn write(&mut self, header: Header, payload: &[u8]) -> io::Result<()> {
        self.compressor.write_all(payload)?;
        let stored = self.compressor.reset(Vec::new())?;
        let size = |bytes: &[u8]| {
            let size = u32::try_from(bytes.len()).ok().filter(|size| *size <= MOST_PAYLOAD_BYTES);
            size.ok_or_else(|| {
                io::Error::other("the metadata of a process is too large for a pack")
            })
        };
        let stored_size = size(&stored)?;
        let plain_size = size(payload)?;
        let checksum = crc32fast::hash(&stored);
        let header = Header { pack: self.id, stored_size, plain_size, checksum, ..header };
        self.out.write_all(&[header.to_bytes(), stored].concat())
    }

    /// Writes a loss, which is about `path` in the trace.
    pub fn write_loss(&mut self, header: Header, path: String, loss: &Loss) -> io::Result<()> {
        let note = LossNote { path, message: loss.message().into(), is_damage: loss.is_damage() };
        self.write(header, &serde_json::to_vec(&note)?)
    }

    pub fn finish(mut self) -> io::Result<W> {
        self.write(Header { content: Content::End, ..Header::default() }, &[])?;
        self.out.flush().map(|()| self.out)
    }
}
