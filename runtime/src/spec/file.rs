//! Reading a spec file, however an editor saved it.

use super::load::LONGEST;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::string::String;
use std::sync::Arc;
use std::vec::Vec;
use std::{format, fs};

pub(super) const TOO_LONG: &str = "a spec, with the files that it includes, is at most 64 KiB";

/// What a file held at one moment.
#[derive(Clone, PartialEq)]
pub(crate) struct Reading {
    pub path: PathBuf,
    pub text: Result<Arc<str>, Unreadable>,
}

#[derive(Clone, PartialEq)]
pub(crate) struct Unreadable {
    pub is_missing: bool,
    pub message: String,
}

pub(crate) fn read(path: PathBuf) -> Reading {
    let text = bytes(&path).and_then(decode).map(Arc::from).map_err(|cause| Unreadable {
        is_missing: cause.kind() == io::ErrorKind::NotFound,
        message: format!("cannot read the spec file: {cause}"),
    });
    Reading { path, text }
}

fn bytes(path: &Path) -> io::Result<Vec<u8>> {
    // Opening a FIFO would wait for a writer.
    if !fs::metadata(path)?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let mut bytes = Vec::new();
    fs::File::open(path)?.take(LONGEST as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > LONGEST { Err(io::Error::other(TOO_LONG)) } else { Ok(bytes) }
}

fn decode(bytes: Vec<u8>) -> io::Result<String> {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let mut units = Vec::new();
        for at in 0..bytes.len() / 2 {
            units.push(unit([bytes[2 * at], bytes[2 * at + 1]]));
        }
        String::from_utf16_lossy(&units)
    };
    Ok(match bytes.as_slice() {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        _ if bytes.contains(&0) => {
            return Err(io::Error::other("it is binary, or UTF-16 with no BOM; save it as UTF-8"));
        }
        // A comment in an older encoding does no harm.
        _ => String::from_utf8_lossy(&bytes).into_owned(),
    })
}
