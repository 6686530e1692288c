//! Reads any bytes as a pack. The fuzz target shares this file.
//!
//! Checksums would hide the decoder from random changes. So the bytes are an *open* pack, whose payloads are
//! not compressed, and which gets its sizes and checksums here.

use crate::any_bytes;
use flate2::Compression;
use flate2::write::DeflateEncoder;
use std::io::Write;

/// The offsets in a block's header, as `docs/format.md` gives them.
pub const NAME_SIZE: usize = 7;
pub const STORED_SIZE: usize = 16;
pub const PLAIN_SIZE: usize = 20;
const CHECKSUM: usize = 24;
pub const NAME: usize = 88;

pub fn block_starts(bytes: &[u8]) -> Vec<usize> {
    (0..bytes.len()).filter(|at| bytes[*at..].starts_with(b"TGPK")).collect()
}

/// Compresses each payload, and mends the header before it.
pub fn sealed(open: &[u8]) -> Vec<u8> {
    let (mut starts, mut pack) = (block_starts(open), Vec::new());
    starts.push(open.len());
    for block in starts.windows(2).map(|pair| &open[pair[0]..pair[1]]) {
        let header_size = NAME + usize::from(*block.get(NAME_SIZE).unwrap_or(&0));
        let Some((header, plain)) = block.split_at_checked(header_size) else { continue };
        let mut encoder = DeflateEncoder::new(Vec::new(), Compression::none());
        encoder.write_all(plain).unwrap();
        let (mut header, stored) = (header.to_vec(), encoder.finish().unwrap());
        let words = [stored.len() as u32, plain.len() as u32, crc32fast::hash(&stored)];
        for (at, word) in [STORED_SIZE, PLAIN_SIZE, CHECKSUM].into_iter().zip(words) {
            header[at..at + 4].copy_from_slice(&word.to_le_bytes());
        }
        pack.extend([&header[..], &crc32fast::hash(&header).to_le_bytes(), &stored].concat());
    }
    pack
}

/// Returns how many records and losses an open pack has, or `None` if it is refused.
pub fn read(open: &[u8]) -> Option<(usize, usize)> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("any.pack");
    std::fs::write(&path, sealed(open)).unwrap();
    any_bytes::read_trace(&path, usize::MAX)
}
