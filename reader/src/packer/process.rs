//! Packs the streams and the description of one process.

use super::blocks::BlockWriter;
use crate::loss::Loss;
use crate::pack::header::{Content, Header};
use crate::pack::notes::ProcessNote;
use crate::pack::records::Encoder;
use crate::process::Process;
use crate::stream::packets::{Allowance, Packets};
use crate::stream::plan::Plans;
use crate::stream::records::Stream;
use std::collections::{BTreeMap, VecDeque};
use std::io::{self, Write};
use std::path::Path;
use tracegate_ctf::entry;

const ALLOWANCE: Allowance = Allowance { chunk: 256 << 10, snapshots: 32 << 20, follows: false };

/// How many bytes of records go into a block. A reader holds one block of each stream that it merges, so
/// they are smaller where there are many `streams`.
pub(crate) fn block_size(streams: usize) -> usize {
    ((16 << 20) / streams.max(1)).clamp(32 << 10, 1 << 20)
}

pub(crate) struct ProcessPacker {
    pub process: Process,
    number: u32,
    /// The process's folder, from the top of the trace.
    folder: String,
    launch: Option<String>,
    /// The revision of the metadata that the pack has.
    described: Option<u64>,
    streams: BTreeMap<u64, StreamPacker>,
    plans: Plans,
}

struct StreamPacker {
    stream: Stream,
    /// The header of the block that is being filled.
    header: Header,
}

/// The path of something in a trace, relative to the one of `roots` that it is under. A root itself gets its
/// own name.
pub(crate) fn relative_path(path: &Path, roots: &[impl AsRef<Path>]) -> String {
    let mut relative = roots.iter().filter_map(|root| path.strip_prefix(root).ok());
    if let Some(inside) = relative.find(|rest| *rest != Path::new("")) {
        return inside.to_string_lossy().into_owned();
    }
    let real = path.canonicalize().unwrap_or_default();
    real.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

impl ProcessPacker {
    pub fn new(process: Process, number: u32, folder: String, launch: Option<String>) -> Self {
        let streams = BTreeMap::new();
        let plans = Plans::default();
        Self { process, number, folder, launch, described: None, streams, plans }
    }

    /// Writes the metadata and the life as they are now. A reader takes the last such block that is sound.
    pub fn describe(&mut self, out: &mut BlockWriter<impl Write>) -> io::Result<()> {
        self.described = Some(self.process.revision);
        let note = ProcessNote::new(self.folder.clone(), self.launch.clone(), self.process.life());
        let payload = [serde_json::to_vec(&note)?, self.process.read_metadata()?].join(&b'\n');
        let header =
            Header { content: Content::Process, process: self.number, ..Header::default() };
        out.write(header, &payload)
    }

    /// Packs the files of a stream that have these numbers. Calls `progress` with each block's size as CTF, and
    /// returns what could not be read, which the pack holds too.
    pub fn pack_files(
        &mut self,
        id: u64,
        numbers: &[u64],
        block_size: usize,
        out: &mut BlockWriter<impl Write>,
        progress: &mut dyn FnMut(u64),
    ) -> io::Result<Vec<Loss>> {
        let mut losses = VecDeque::new();
        let mut packer = match self.streams.remove(&id) {
            Some(mut packer) => {
                packer.stream.packets.add_files(&self.process, numbers, &mut losses);
                packer
            }
            None => self.open_stream(id, numbers, &mut losses),
        };
        let mut encoder = Encoder::default();
        let mut all_losses = Vec::new();
        loop {
            let plans = self.plans.of(&self.process, 0);
            let has_record = packer.stream.advance(&mut self.process, plans, &mut losses);
            let ends_block = !has_record
                || !losses.is_empty()
                || encoder.size >= block_size
                || packer.changes_thread();
            if ends_block && encoder.size > 0 {
                if self.described != Some(self.process.revision) {
                    self.describe(out)?;
                }
                progress(encoder.size as u64);
                let header = Header {
                    content: Content::Records,
                    record_bytes: encoder.size as u32,
                    ..packer.take_header()
                };
                out.write(header, &encoder.finish())?;
            }
            while let Some(loss) = losses.pop_front() {
                let file = loss.path().strip_prefix(self.process.path()).unwrap_or("".as_ref());
                let path = Path::new(&self.folder).join(file).to_string_lossy().into_owned();
                let header = Header { content: Content::StreamLoss, ..packer.take_header() };
                out.write_loss(header, path, &loss)?;
                all_losses.push(loss);
            }
            if !has_record {
                self.streams.insert(id, packer);
                return Ok(all_losses);
            }
            packer.add_record(&mut encoder);
        }
    }

    fn open_stream(&self, id: u64, numbers: &[u64], losses: &mut VecDeque<Loss>) -> StreamPacker {
        let packets = Packets::open(&self.process, (id, numbers), ALLOWANCE, false, losses);
        let first = packets.blocks().next().map(|block| block.begin_time);
        let first = first.or_else(|| Some(*self.process.record_timestamps()?.start())).unwrap_or(0);
        let header = Header {
            follows_overwritten: packets.overwritten_until().is_some(),
            process: self.number,
            stream: id,
            first_timestamp: first,
            last_timestamp: first,
            ..Header::default()
        };
        StreamPacker { stream: Stream::new(packets, 0), header }
    }
}

impl StreamPacker {
    #[inline]
    fn changes_thread(&self) -> bool {
        self.stream.is_first_in_buffer()
            && (self.stream.tid(), &*self.stream.packet.thread)
                != (self.header.tid, &*self.header.thread)
    }

    /// Returns the header of the block that ends here, and begins the next.
    fn take_header(&mut self) -> Header {
        let next = Header {
            follows_overwritten: false,
            sequence: self.header.sequence + 1,
            first_timestamp: self.header.last_timestamp,
            cycles: None,
            ..self.header.clone()
        };
        std::mem::replace(&mut self.header, next)
    }

    #[inline]
    fn add_record(&mut self, encoder: &mut Encoder) {
        let Self { stream, header } = self;
        let Some((bytes, class)) = stream.entry() else { return };
        if encoder.size == 0 {
            header.tid = stream.tid();
            header.thread = (*stream.packet.thread).into();
            // The first block begins where the stream does, which may be before its first record.
            if header.sequence > 0 {
                header.first_timestamp = stream.timestamp;
            }
        }
        header.first_timestamp = header.first_timestamp.min(stream.timestamp);
        header.last_timestamp = header.last_timestamp.max(stream.timestamp);
        if let Some(cycle) = entry::read_head(bytes, class, None).0.cycle() {
            let cycle = i64::try_from(cycle).unwrap_or(i64::MAX);
            let (least, most) =
                header.cycles.take().map_or((cycle, cycle), |cycles| cycles.into_inner());
            header.cycles = Some(least.min(cycle)..=most.max(cycle));
        }
        encoder.push(bytes, class);
    }
}
