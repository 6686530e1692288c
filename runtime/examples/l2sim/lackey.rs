//! Reads the trace of `valgrind --tool=lackey --trace-mem=yes`, in constant memory.

use crate::cache::{Op, Request};
use crate::error::{Fault, SimError};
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
                let (path, line) = (self.path, self.line_number);
                let malformed = |fault| SimError::Malformed { path: path.into(), line, fault };
                return parse(&String::from_utf8_lossy(text), is_cut).map(Some).map_err(malformed);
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

fn parse(text: &str, is_cut: bool) -> Result<Request, Fault> {
    let fault = |rest: &str, expected| Fault {
        text: text.into(),
        offset: text.len() - rest.len(),
        expected,
    };
    let (op, rest) = match text.split_once([' ', '\t']) {
        Some(("I", rest)) => (Op::Fetch, rest),
        Some(("L", rest)) => (Op::Load, rest),
        Some(("S", rest)) => (Op::Store, rest),
        Some(("M", rest)) => (Op::Modify, rest),
        _ => return Err(fault(text, "a memory access")),
    };
    let start = rest.trim_ascii_start();
    let (digits, rest) = split_digits(start, 16);
    let address = u64::from_str_radix(digits, 16).map_err(|_| fault(start, "a 64-bit address"))?;
    let start = rest.strip_prefix(',').ok_or_else(|| fault(rest, "a hex digit or a comma"))?;
    let (digits, rest) = split_digits(start, 10);
    let size = digits.parse().map_err(|_| fault(start, "a size in bytes"))?;
    if is_cut || !rest.is_empty() {
        return Err(fault(rest, "the end of the line"));
    }
    Ok(Request { op, address, size })
}

fn split_digits(text: &str, radix: u32) -> (&str, &str) {
    text.split_at(text.find(|letter: char| !letter.is_digit(radix)).unwrap_or(text.len()))
}

fn unreadable(path: &Path) -> impl FnOnce(io::Error) -> SimError {
    |source| SimError::Unreadable { path: path.into(), source }
}
