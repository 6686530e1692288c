//! A *block* is one file of a stream, which holds one packet or several. The block of a pack is read
//! as such a file with one packet.
//!
//! The file is read and not mapped, so that truncating it cannot crash the reader, and it is opened
//! for each read, so that any number of streams can be merged.
//!
//! With `[last=SIZE]` the writer reuses its oldest file: it renames it to a dotfile, writes a new
//! header, gives it its next name, and only then writes records. Earlier releases gave it the same
//! name again. So what was read is sound if, afterwards, the file has its name and then still has the
//! sequence number that it had when it was listed.

use crate::loss::Loss;
use crate::pack;
use crate::pack::file::{Entry, Pack, PackedProcess};
use crate::process::Process;
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use tracegate_ctf::packet::{self, FAR_FUTURE, Header, file_name};

pub(crate) const HEADER: u64 = packet::HEADER as u64;

pub(crate) enum Fault {
    /// The file has been deleted, or reused for later packets.
    Gone,
    Foreign,
    Damaged(&'static str),
    /// A pack has this in the place of what could not be read when it was written.
    Packed(Loss),
    Io(io::Error),
}

impl From<io::Error> for Fault {
    fn from(cause: io::Error) -> Self {
        if cause.kind() == io::ErrorKind::NotFound { Self::Gone } else { Self::Io(cause) }
    }
}

impl std::fmt::Display for Fault {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Gone => f.write_str("this was deleted while it was being read"),
            Self::Foreign => f.write_str("a packet belongs to another process or thread"),
            Self::Damaged(cause) => f.write_str(cause),
            Self::Io(cause) => cause.fmt(f),
            Self::Packed(loss) => loss.fmt(f),
        }
    }
}

/// The numbers of each stream's blocks, in order.
pub(crate) fn list(process: &Process) -> io::Result<BTreeMap<u64, Vec<u64>>> {
    process.packed.as_ref().map_or_else(|| list_folder(process.path()), |packed| Ok(packed.list()))
}

pub(crate) fn list_folder(folder: &Path) -> io::Result<BTreeMap<u64, Vec<u64>>> {
    let mut streams = BTreeMap::<_, Vec<_>>::new();
    for entry in fs::read_dir(folder)? {
        let name = entry?.file_name();
        if let Some((stream, number)) = name.to_str().and_then(packet::parse_file_name) {
            streams.entry(stream).or_default().push(number);
        }
    }
    streams.values_mut().for_each(|numbers| numbers.sort_unstable());
    Ok(streams)
}

#[derive(Clone)]
pub(crate) struct Block {
    stream: u64,
    pub number: u64,
    /// The sequence number and the first time of its first packet.
    pub sequence: u64,
    pub begin_time: u64,
    /// The size of the file.
    pub size: u64,
    /// A copy of the file up to its last record, which is read in its place.
    pub snapshot: Option<Arc<Vec<u8>>>,
    pub packed: Option<Arc<Entry>>,
}

/// An open file, or its snapshot.
pub(crate) struct OpenBlock<'b> {
    content: Content<'b>,
    pub size: u64,
    uuid: [u8; 16],
    stream: u64,
}

enum Content<'b> {
    File(File),
    Snapshot(&'b [u8]),
    Packed(&'b Pack, &'b Entry),
}

impl OpenBlock<'_> {
    fn open(process: &Process, stream: u64, path: &Path) -> Result<Self, Fault> {
        // These options keep a named pipe from blocking the call.
        let file = tracegate_os::open_options().read(true).open(path)?;
        let metadata = file.metadata()?;
        if !metadata.is_file() {
            return Err(Fault::Damaged("this is not a file"));
        }
        let size = metadata.len();
        let uuid = process.preamble.uuid;
        Ok(Self { content: Content::File(file), size, uuid, stream })
    }

    /// Whether it is decoded as a whole, so that reading a part costs as much.
    pub fn is_packed(&self) -> bool {
        matches!(self.content, Content::Packed(..))
    }

    pub fn header(&self, offset: u64) -> Result<Header, Fault> {
        if let Content::Packed(_, Entry { header, .. }) = self.content {
            return Ok(Header {
                uuid: self.uuid,
                stream: self.stream,
                begin_time: header.first_timestamp,
                end_time: header.last_timestamp.min(FAR_FUTURE - 1),
                content_size: self.size,
                packet_size: self.size,
                sequence: header.sequence,
                discarded: 0,
                tid: header.tid,
                thread: header.thread.to_string(),
            });
        }
        let header = self.copy_header(offset)?;
        // A copy is not atomic, so it may show that a packet was followed but not that it was closed.
        let is_torn = header.is_open() && self.next_packet(offset, &header).is_some();
        if is_torn { self.copy_header(offset) } else { Ok(header) }
    }

    fn copy_header(&self, offset: u64) -> Result<Header, Fault> {
        let mut bytes = Vec::new();
        self.append(offset, HEADER, &mut bytes)?;
        let bytes =
            bytes.try_into().map_err(|_| Fault::Damaged("this is cut in a packet's header"))?;
        let header =
            Header::parse(&bytes).ok_or(Fault::Damaged("a packet's header is malformed"))?;
        if (header.uuid, header.stream) == (self.uuid, self.stream) {
            Ok(header)
        } else {
            Err(Fault::Foreign)
        }
    }

    /// Appends `count` bytes from `offset`, or as many as there are. Returns how many that was.
    pub fn append(&self, offset: u64, count: u64, out: &mut Vec<u8>) -> Result<u64, Fault> {
        let count = count.min(self.size.saturating_sub(offset));
        let start = out.len();
        out.reserve_exact(count as usize + 1);
        match &self.content {
            Content::File(file) => {
                let mut file = file;
                file.seek(SeekFrom::Start(offset))?;
                out.resize(start + count as usize, 0);
                file.read_exact(&mut out[start..])?;
            }
            Content::Packed(pack, entry) => {
                pack.append_records(entry, out)?;
                out.drain(start..out.len().min(start + offset.saturating_sub(HEADER) as usize));
                out.truncate(start + count as usize);
            }
            Content::Snapshot(bytes) => {
                let rest = bytes.get(offset as usize..).unwrap_or_default();
                out.extend_from_slice(&rest[..rest.len().min(count as usize)]);
            }
        }
        Ok((out.len() - start) as u64)
    }

    /// Where the packet after the one at `offset` begins, if there is one.
    pub fn next_packet(&self, offset: u64, header: &Header) -> Option<u64> {
        offset.checked_add(header.packet_size).filter(|next| *next < self.size)
    }
}

impl Block {
    pub fn open(process: &Process, stream: u64, number: u64) -> Result<Self, Fault> {
        if let Some(packed) = &process.packed {
            let entry = packed.block(stream, number).ok_or(Fault::Gone)?;
            let begin_time = entry.header.first_timestamp;
            let size = HEADER + u64::from(entry.header.record_bytes);
            return Ok(Self {
                stream,
                number,
                sequence: number,
                begin_time,
                size,
                snapshot: None,
                packed: Some(entry),
            });
        }
        let path = process.path().join(file_name(stream, number));
        let source = OpenBlock::open(process, stream, &path)?;
        let header = source.header(0);
        // The header may be that of the file's next use, if the file has lost its name.
        if process.may_reuse_files() {
            fs::metadata(&path)?;
        }
        let Header { sequence, begin_time, .. } = header?;
        Ok(Self {
            stream,
            number,
            sequence,
            begin_time,
            size: source.size,
            snapshot: None,
            packed: None,
        })
    }

    pub fn path(&self, process: &Process) -> PathBuf {
        process.path().join(file_name(self.stream, self.number))
    }

    /// Whether the file still holds the packets that it held when it was listed.
    pub fn is_current(&self, process: &Process) -> bool {
        Self::open(process, self.stream, self.number).is_ok_and(|now| now.sequence == self.sequence)
    }

    /// Calls `read` with the content. If that succeeds, the writer did not reuse the file meanwhile.
    pub fn read<T>(
        &self,
        process: &Process,
        read: impl FnOnce(&OpenBlock<'_>) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let stream = self.stream;
        let uuid = process.preamble.uuid;
        if let (Some(PackedProcess { pack, .. }), Some(entry)) = (&process.packed, &self.packed) {
            if entry.header.content == pack::header::Content::StreamLoss {
                return Err(Fault::Packed(pack.loss(entry)?));
            }
            let content = Content::Packed(pack, entry);
            return read(&OpenBlock { content, size: self.size, uuid, stream });
        }
        if let Some(bytes) = &self.snapshot {
            let content = Content::Snapshot(bytes);
            return read(&OpenBlock { content, size: self.size, uuid, stream });
        }
        let path = self.path(process);
        let source = OpenBlock::open(process, stream, &path)?;
        let result = read(&source);
        if !process.may_reuse_files() {
            return result;
        }
        fs::metadata(&path)?;
        if source.header(0)?.sequence == self.sequence { result } else { Err(Fault::Gone) }
    }

    pub fn last_header(&self, process: &Process) -> Result<Header, Fault> {
        self.read(process, |source| {
            let mut offset = 0;
            loop {
                let header = source.header(offset)?;
                let Some(next) = source.next_packet(offset, &header) else { return Ok(header) };
                offset = next;
            }
        })
    }

    /// Copies the file to memory, where the writer cannot overwrite it.
    pub fn take_snapshot(&mut self, process: &Process) -> Result<(), Fault> {
        let (bytes, size) = self.read(process, |source| {
            let mut bytes = Vec::new();
            let mut packet = Some(0);
            while let Some(offset) = packet {
                // The header is read first, because the records that it counts are complete.
                let header = source.header(offset)?;
                packet = source.next_packet(offset, &header);
                let size = if packet.is_some() { header.packet_size } else { header.content_size };
                bytes.reserve(size.min(source.size) as usize + 1);
                bytes.extend_from_slice(&header.to_bytes());
                source.append(offset + HEADER, size - HEADER, &mut bytes)?;
            }
            Ok((bytes, source.size))
        })?;
        self.snapshot = Some(Arc::new(bytes));
        self.size = size;
        Ok(())
    }
}
