//! Tells the zeros of a page that never reached the disk from those that records hold.
//!
//! Records have no checksum, and a field may hold any number of zeros. So a run of zeros is damage
//! only if the records stop making sense in it or after it. The record in which it begins is then
//! dropped too, although it decodes.

use super::framing::{Unframed, frame};
use std::ops::Range;
use tracegate_ctf::Class;
use tracegate_ctf::entry::SHORTEST_HEAD;

/// A disk loses whole sectors, and a page cache whole pages.
const SECTOR: u64 = 512;
pub(crate) const PAGE: u64 = 4096;

/// Some bytes of one packet, which begin with a record.
pub(crate) struct Excerpt<'b> {
    /// The bytes, and the spare one that [`frame`] needs.
    pub buffer: &'b [u8],
    /// Where they begin in their file.
    pub position: u64,
    /// The timestamp of the record before them, or else that of the packet.
    pub timestamp: u64,
    pub ends_packet: bool,
}

impl Excerpt<'_> {
    /// Where the first record begins that damage has filled with zeros, wholly or in part.
    /// `precedes_damage` tells whether the header that follows the packet is malformed.
    pub fn first_zeroed_record(
        &self,
        classes: &[&'static Class],
        precedes_damage: impl FnOnce() -> bool,
    ) -> Option<usize> {
        let length = self.buffer.len() - 1;
        let mut runs = self.zero_runs().into_iter().peekable();
        runs.peek()?;
        // This is the latest run that a record has reached, with the first record that did.
        let mut suspect: Option<(Range<usize>, usize)> = None;
        let mut start = 0;
        let mut timestamp = self.timestamp;
        while start < length {
            let framed = frame(&self.buffer[start..], classes, timestamp);
            let end = match &framed {
                Ok(frame) => start + frame.size,
                Err(Unframed::Incomplete) if self.ends_packet => length,
                Err(Unframed::Incomplete | Unframed::UnknownCode(_)) => return None,
                Err(Unframed::UnknownClass | Unframed::Malformed) => start + SHORTEST_HEAD,
            };
            while let Some(run) = runs.next_if(|run| run.start < end) {
                suspect = Some((run, start));
            }
            let is_made_of_zeros = |(run, _): &(Range<usize>, usize)| {
                run.start <= start && end <= run.end && self.fits_pages(run, end - start)
            };
            match framed {
                Ok(frame) if !suspect.as_ref().is_some_and(is_made_of_zeros) => {
                    timestamp = frame.timestamp;
                    start = end;
                }
                _ => return suspect.map(|(_, first)| first),
            }
        }
        let (run, first) = suspect?;
        (self.ends_packet && run.end == length && precedes_damage()).then_some(first)
    }

    /// The runs of zeros that cover all that the excerpt has of some sector.
    fn zero_runs(&self) -> Vec<Range<usize>> {
        let bytes = &self.buffer[..self.buffer.len() - 1];
        let is_set = |byte: &u8| *byte != 0;
        let mut runs = Vec::new();
        let mut sector = 0;
        while sector < bytes.len() {
            let rest_of_sector = SECTOR - (self.position + sector as u64) % SECTOR;
            let next_sector = bytes.len().min(sector + rest_of_sector as usize);
            let end = bytes[sector..].iter().position(is_set).map_or(bytes.len(), |at| sector + at);
            if end >= next_sector {
                runs.push(bytes[..sector].iter().rposition(is_set).map_or(0, |at| at + 1)..end);
            }
            sector = next_sector.max(end);
        }
        runs
    }

    /// Whether both ends of a run are less than a record of `size` bytes from the edges of pages.
    /// Until a stream that goes by cycle leaves cycle 0, a record can be all zeros. Real ones begin
    /// and end without regard to pages.
    fn fits_pages(&self, run: &Range<usize>, size: usize) -> bool {
        let start = self.position + run.start as u64;
        let end = self.position + run.end as u64;
        let overhang = (start.next_multiple_of(PAGE) - start).max(end % PAGE);
        run.end < self.buffer.len() - 1 && end - start >= PAGE && overhang < size as u64
    }
}
