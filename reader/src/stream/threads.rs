//! Finds the threads that used one stream in turn, so that a merge by cycle can keep them apart.

use super::block::{Block, Fault, HEADER, OpenBlock};
use super::packets::{Packets, Part, Place};
use crate::process::Process;
use tracegate_ctf::entry;
use tracegate_ctf::packet::Header;

/// The packets of one thread.
pub(crate) struct Thread {
    pub part: Part,
    /// No record of the thread is merged before this cycle.
    pub first_cycle: i128,
}

/// Divides a stream that has not been read into parts, one for each thread. It reads the packets'
/// headers and each thread's first cycle. Damage is left for the parts to report.
pub(crate) fn split(packets: &Packets, process: &Process) -> Vec<Thread> {
    let first = Thread { part: Part { start: None, end: None }, first_cycle: i128::MIN };
    let mut walk = Walk { packets, process, threads: vec![first], previous: None, owner: None };
    for (index, block) in packets.blocks().enumerate() {
        // A file that is damaged or gone stays with the thread before it.
        let _ = walk.through(index, block);
    }
    walk.threads
}

struct Walk<'w> {
    packets: &'w Packets,
    process: &'w Process,
    threads: Vec<Thread>,
    /// The header that was read last.
    previous: Option<Header>,
    /// The id and the name of the last of `threads`.
    owner: Option<(u64, String)>,
}

impl Walk<'_> {
    fn through(&mut self, index: usize, block: &Block) -> Result<(), Fault> {
        if self.previous.as_ref().is_some_and(|previous| block.sequence <= previous.sequence) {
            return Ok(());
        }
        block.read(self.process, |source| {
            let mut packet = Some(0);
            while let Some(offset) = packet {
                let header = source.header(offset)?;
                let is_next =
                    |previous: &Header| previous.sequence.checked_add(1) == Some(header.sequence);
                let previous = self.previous.take().filter(is_next);
                if offset > 0 && previous.is_none() {
                    break;
                }
                packet = source.next_packet(offset, &header);
                if !self.packets.skips(&header, packet) && self.changes_owner(&header) {
                    let discarded =
                        previous.map_or(header.discarded, |previous| previous.discarded);
                    let place =
                        Place { block: index, offset, sequence: header.sequence, discarded };
                    self.begin_thread(place, first_cycle(source, offset, &header, self.process)?);
                }
                self.previous = Some(header);
            }
            Ok(())
        })
    }

    fn changes_owner(&mut self, header: &Header) -> bool {
        let earlier = self.owner.replace((header.tid, header.thread.clone()));
        earlier.is_some() && earlier != self.owner
    }

    fn begin_thread(&mut self, place: Place, first_cycle: i128) {
        if let Some(earlier) = self.threads.last_mut() {
            earlier.part.end = Some((place.block, place.offset));
        }
        self.threads.push(Thread { part: Part { start: Some(place), end: None }, first_cycle });
    }
}

/// The cycle of a packet's first record, or the least of all if that has none.
fn first_cycle(
    source: &OpenBlock<'_>,
    offset: u64,
    header: &Header,
    process: &Process,
) -> Result<i128, Fault> {
    let mut head = Vec::new();
    let size = (header.content_size - HEADER).min(entry::LONGEST_HEAD as u64);
    source.append(offset + HEADER, size, &mut head)?;
    let class = entry::class_id(&head).and_then(|id| process.classes.get(id));
    let cycle = class.and_then(|class| entry::read_head(&head, class, None).0.cycle());
    Ok(cycle.unwrap_or(i128::MIN))
}
