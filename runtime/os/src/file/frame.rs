//! The text around the records of a file that is one document.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};

/// The death of a process stops a write only between two pages of the file.
pub(super) const PAGE: usize = 4096;

/// What stands before and after the records. The trailer is written again after each batch, so
/// the file is complete at every moment in between.
#[derive(Clone, Copy)]
pub struct Frame {
    pub header: &'static str,
    /// What each record begins with, and none has inside.
    pub separator: &'static str,
    pub trailer: &'static str,
}

impl Frame {
    pub const NONE: Self = Self { header: "", separator: "", trailer: "" };

    #[inline(always)]
    pub(super) fn is_empty(self) -> bool {
        self.trailer.is_empty()
    }

    /// Takes over the header that the file has, if that differs only in its numbers.
    pub(super) fn adopt_header(&mut self, file: &File) {
        let Ok(found) = read(file, 0, self.header.len()) else { return };
        let is_alike =
            |(old, new): (&u8, u8)| *old == new || old.is_ascii_digit() && new.is_ascii_digit();
        if found != self.header.as_bytes()
            && found.len() == self.header.len()
            && found.iter().zip(self.header.bytes()).all(is_alike)
        {
            self.header = String::from_utf8_lossy(&found).into_owned().leak();
        }
    }

    /// Moves to the end of the last whole record, and returns that position. Someone else may have
    /// cut the file short, so whatever is torn is removed, and all of a file without the header.
    pub(super) fn seek_to_end(self, mut file: &File) -> io::Result<u64> {
        let length = file.metadata()?.len();
        let mut end = length.saturating_sub(self.trailer.len() as u64);
        let has_header = read(file, 0, self.header.len())? == self.header.as_bytes();
        if !has_header || read(file, end, self.trailer.len())? != self.trailer.as_bytes() {
            end = if has_header { self.last_separator(file, length)? } else { 0 };
            file.set_len(end)?;
        }
        file.seek(SeekFrom::Start(end))
    }

    /// Copies records that are to stand at `start`, with spaces between them so that none lies in two
    /// pages unless it is longer than one.
    pub(super) fn align(self, mut records: &[u8], start: u64, aligned: &mut Vec<u8>) {
        let (separator, offset) = (self.separator.as_bytes(), (start % PAGE as u64) as usize);
        aligned.clear();
        loop {
            let room = PAGE - (offset + aligned.len()) % PAGE;
            if records.len() <= room {
                return aligned.extend_from_slice(records);
            }
            let begins_record = |at: &usize| records[*at..].starts_with(separator);
            let taken = match self.last_start(&records[1..], room).map(|at| at + 1) {
                Some(taken) => taken,
                None if room < PAGE => 0,
                None => (room..records.len()).find(begins_record).unwrap_or(records.len()),
            };
            aligned.extend_from_slice(&records[..taken]);
            aligned.resize(aligned.len() + room.saturating_sub(taken), b' ');
            records = &records[taken..];
        }
    }

    /// The whole records, or with no frame the whole lines, within the first `most` bytes.
    pub(super) fn whole_records(self, records: &[u8], most: usize) -> &[u8] {
        let end = match records.get(..=most) {
            None => Some(records.len()),
            Some(_) if !self.is_empty() => self.last_start(records, most + 1),
            Some(_) => records[..most].iter().rposition(|byte| *byte == b'\n').map(|end| end + 1),
        };
        &records[..end.unwrap_or(0)]
    }

    /// Where the last record begins, of those that do so before `end`.
    fn last_start(self, records: &[u8], end: usize) -> Option<usize> {
        // The separator's last byte is rare, and quicker to look for than all of it.
        let (last, before) = self.separator.as_bytes().split_last()?;
        let mut rest = &records[..records.len().min(end + before.len())];
        loop {
            rest = &rest[..rest.iter().rposition(|byte| byte == last)?];
            if rest.ends_with(before) {
                return Some(rest.len() - before.len());
            }
        }
    }

    /// Where the last record begins, or else where the header ends.
    fn last_separator(self, file: &File, length: u64) -> io::Result<u64> {
        const STEP: usize = 64 << 10;
        let (first, separator) = (self.header.len() as u64, self.separator.as_bytes());
        let mut start = length;
        while start > first {
            start = start.saturating_sub(STEP as u64).max(first);
            let bytes = read(file, start, STEP + separator.len())?;
            if let Some(at) = bytes.windows(separator.len()).rposition(|window| window == separator)
            {
                return Ok(start + at as u64);
            }
        }
        Ok(first)
    }
}

/// Reads up to `count` bytes from `start`.
fn read(mut file: &File, start: u64, count: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(count);
    file.seek(SeekFrom::Start(start))?;
    file.take(count as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn aligned_records_are_whole_at_each_page_boundary() {
        let frame = Frame { header: "[", separator: ",", trailer: "]" };
        let records: String =
            (0..400).map(|at| format!(",{}", "x".repeat(at * 37 % 900))).collect();
        let long = format!(",{}", "y".repeat(3 * PAGE));
        let all = [&*records, &long, &records, &long].concat();
        for start in [0, 1, 4000, PAGE - 1, PAGE] {
            let mut aligned = Vec::new();
            frame.align(all.as_bytes(), start as u64, &mut aligned);
            let aligned = String::from_utf8(aligned).unwrap();
            assert_eq!(aligned.replace(' ', ""), all);
            let mut boundaries = (PAGE - start % PAGE..aligned.len()).step_by(PAGE);
            assert!(boundaries.all(|at| aligned[at..].starts_with([',', 'y'])));
        }
    }
}
