//! Reads the trace of `valgrind --tool=lackey --trace-mem=yes`, in constant memory.

use crate::cache::{Op, Request};
use crate::error::SimError;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

/// Far more than an access needs. The rest of a longer line is never held.
const LONGEST_LINE: usize = 80;
const BOM: &[u8] = "\u{feff}".as_bytes();

pub struct Trace<'a> {
    path: &'a Path,
    input: Box<dyn BufRead>,
    line: Vec<u8>,
    line_number: u64,
    is_empty: bool,
}

/// `-` is stdin.
pub fn open(path: &Path) -> Result<Trace<'_>, SimError> {
    let input: Box<dyn BufRead> = if path == Path::new("-") {
        Box::new(io::stdin().lock())
    } else {
        Box::new(BufReader::new(File::open(path).map_err(unreadable(path))?))
    };
    Ok(Trace { path, input, line: Vec::new(), line_number: 0, is_empty: true })
}

impl Trace<'_> {
    fn next_request(&mut self) -> Result<Option<Request>, SimError> {
        loop {
            self.line.clear();
            self.line_number += 1;
            let mut start = self.input.by_ref().take(LONGEST_LINE as u64);
            if start.read_until(b'\n', &mut self.line).map_err(unreadable(self.path))? == 0 {
                let path = self.path.into();
                return if self.is_empty { Err(SimError::Empty { path }) } else { Ok(None) };
            }
            let is_cut = self.line.len() == LONGEST_LINE && !self.line.ends_with(b"\n");
            let text = self.line.strip_prefix(BOM).unwrap_or(&self.line).trim_ascii();

            if is_remark(text) {
                if is_cut {
                    self.input.skip_until(b'\n').map_err(unreadable(self.path))?;
                }
            } else if is_cut || !text.is_empty() {
                self.is_empty = false;
                let request = parse(text).filter(|_| !is_cut);
                return request.map(Some).ok_or_else(|| SimError::Malformed {
                    path: self.path.into(),
                    line: self.line_number,
                    found: String::from_utf8_lossy(text).into(),
                });
            }
        }
    }
}

impl Iterator for Trace<'_> {
    type Item = Result<Request, SimError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_request().transpose()
    }
}

/// Valgrind starts its own lines with `==PID==`, and its warnings with `--PID--`.
fn is_remark(text: &[u8]) -> bool {
    text.starts_with(b"==") || text.starts_with(b"--")
}

fn parse(text: &[u8]) -> Option<Request> {
    let (letter, rest) = std::str::from_utf8(text).ok()?.split_once([' ', '\t'])?;
    let (address, size) = rest.trim_start().split_once(',')?;
    let op = match letter {
        "I" => Op::Fetch,
        "L" => Op::Load,
        "S" => Op::Store,
        "M" => Op::Modify,
        _ => return None,
    };
    Some(Request { op, address: u64::from_str_radix(address, 16).ok()?, size: size.parse().ok()? })
}

fn unreadable(path: &Path) -> impl FnOnce(io::Error) -> SimError {
    |source| SimError::Unreadable { path: path.into(), source }
}
