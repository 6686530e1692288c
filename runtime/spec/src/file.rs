//! Reading a spec file, however an editor saved it.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The most bytes in a spec, with all the files that it includes.
pub(crate) const LONGEST: usize = 64 * 1024;
pub(crate) const TOO_LONG: &str = "a spec, with the files that it includes, is at most 64 KiB";

/// What a file held at one moment.
#[derive(Clone, PartialEq)]
pub struct Snapshot {
    pub path: PathBuf,
    pub text: Result<Arc<str>, Unreadable>,
}

#[derive(Clone, PartialEq)]
pub struct Unreadable {
    pub is_missing: bool,
    pub message: String,
}

pub fn read(path: PathBuf) -> Snapshot {
    let text = bytes(&path).map(decode).map_err(|cause| Unreadable {
        is_missing: cause.kind() == io::ErrorKind::NotFound,
        message: format!("cannot read the spec file: {cause}"),
    });
    Snapshot { path, text }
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

fn decode(bytes: Vec<u8>) -> Arc<str> {
    let (text, _encoding_of_bom, _had_errors) = encoding_rs::UTF_8.decode(&bytes);
    text.into()
}
