//! An open pack: where its blocks are, and which parts of it are damaged or missing.
//!
//! Opening reads only the headers and the notes. The file is opened again for each read, so that any
//! number of packs can be merged.

use super::header::{self, Content, Header, MAGIC, Unparsed};
use super::notes::{LossNote, ProcessNote, Start, path_in};
use super::records;
use crate::loss::Loss;
use flate2::{Decompress, FlushDecompress};
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};

/// How many bytes are searched at once for the next header, after damage.
const SEARCH_CHUNK: u64 = 64 << 10;

pub(crate) struct Pack {
    pub path: PathBuf,
    index: Mutex<Index>,
}

/// A block whose header is sound.
pub(crate) struct Entry {
    pub header: Header,
    /// Where its payload begins in the file.
    offset: u64,
}

#[derive(Default)]
struct Index {
    /// The number that all blocks of the pack share, once a sound one has been found.
    id: Option<u32>,
    /// Where the next header should be.
    scanned: u64,
    /// Where the payload before that began.
    last_payload: u64,
    start: Start,
    is_finished: bool,
    processes: BTreeMap<u32, ProcessIndex>,
    /// What has been found and not yet reported.
    losses: Vec<Loss>,
}

#[derive(Default)]
struct ProcessIndex {
    /// The last sound block that describes it.
    description: Option<(ProcessNote, Arc<Entry>)>,
    /// Its other blocks by their stream and their sequence number.
    blocks: BTreeMap<(u64, u64), Arc<Entry>>,
}

/// Whether a file is meant to be a pack. Its name counts too, because its first bytes may be damaged.
pub(crate) fn is_pack(path: &Path) -> bool {
    let starts_with_magic =
        || File::open(path).and_then(|file| read_at(&file, 0, 4)).is_ok_and(|start| start == MAGIC);
    path.is_file()
        && (path.file_name().is_some_and(|name| name.to_string_lossy().contains(".pack"))
            || starts_with_magic())
}

impl Pack {
    pub fn open(path: &Path) -> Arc<Self> {
        let pack = Self { path: path.into(), index: Mutex::default() };
        let mut index = pack.index();
        let cause = match pack.scan(&mut index) {
            Ok(()) => index.why_unfinished(),
            Err(cause) => Some(cause.to_string()),
        };
        index.losses.extend(cause.map(|cause| Loss::damage(path, cause)));
        let orphans =
            index.processes.values().filter(|process| process.description.is_none()).count();
        if orphans > 0 {
            let message = format!("{orphans} of its processes have no description left");
            index.losses.push(Loss::damage(path, message));
        }
        drop(index);
        Arc::new(pack)
    }

    fn index(&self) -> MutexGuard<'_, Index> {
        tracegate_os::lock(&self.index)
    }

    /// Takes in the blocks that have been written since. Returns false if another file has its name now.
    pub fn refresh(&self) -> bool {
        let mut index = self.index();
        let first =
            File::open(&self.path).and_then(|file| read_at(&file, 0, header::LONGEST as u64));
        let is_other = first.is_ok_and(|first| {
            Header::parse(&first).is_ok_and(|(first, _)| Some(first.pack) != index.id)
        });
        if !is_other && !index.is_finished {
            let _tried_again_later = self.scan(&mut index);
        }
        !is_other
    }

    fn scan(&self, index: &mut Index) -> io::Result<()> {
        let file = File::open(&self.path)?;
        let size = file.metadata()?.len();
        while index.scanned < size {
            let at = index.scanned;
            match Header::parse(&read_at(&file, at, header::LONGEST as u64)?) {
                Ok((header, header_size)) if index.id.is_none_or(|id| id == header.pack) => {
                    let entry = Entry { header, offset: at + header_size as u64 };
                    if entry.end() <= size {
                        index.id = Some(entry.header.pack);
                        index.last_payload = entry.offset;
                        index.scanned = entry.end();
                        self.add(entry, index);
                        continue;
                    }
                }
                Err(Unparsed::Newer(version)) => {
                    let known = header::VERSION;
                    let message = format!(
                        "this pack has version {version}, and this reader knows up to {known}; update it"
                    );
                    return Err(io::Error::other(message));
                }
                _ => {}
            }
            // If bytes have been cut out of the last payload, the next header lies within its claimed size.
            let Some(next) = find_header(&file, index.last_payload, at, index.id)? else {
                if index.is_finished {
                    let message = format!("what follows its end at byte {at} is ignored");
                    index.losses.push(Loss::damage(&self.path, message));
                }
                return Ok(());
            };
            let message =
                format!("this is damaged from byte {} to byte {}", at.min(next), at.max(next));
            index.losses.push(Loss::damage(&self.path, message));
            index.scanned = next;
            index.last_payload = next + 1;
        }
        Ok(())
    }

    fn add(&self, entry: Entry, index: &mut Index) {
        let Header { content, process, stream, sequence, .. } = entry.header;
        let entry = Arc::new(entry);
        let added = match content {
            Content::Records | Content::StreamLoss => {
                let blocks = &mut index.processes.entry(process).or_default().blocks;
                blocks.entry((stream, sequence)).or_insert(entry);
                return;
            }
            Content::Start => self.note(&entry).map(|start| index.start = start),
            Content::Process => self.note(&entry).map(|note| {
                index.processes.entry(process).or_default().description =
                    Some((note, Arc::clone(&entry)));
            }),
            Content::Loss => self.loss(&entry).map(|loss| index.losses.push(loss)),
            Content::End => {
                index.is_finished = true;
                self.payload(&entry).map(drop)
            }
        };
        index.losses.extend(added.err().map(|cause| Loss::damage(&self.path, cause)));
    }

    /// Takes what has been found to be missing since the last call.
    pub fn take_losses(&self) -> Vec<Loss> {
        std::mem::take(&mut self.index().losses)
    }

    /// The processes that have a description.
    pub fn processes(self: &Arc<Self>) -> Vec<PackedProcess> {
        let index = self.index();
        let described = index.processes.iter().filter(|(_, process)| process.description.is_some());
        described
            .map(|(number, _)| PackedProcess { pack: Arc::clone(self), number: *number })
            .collect()
    }

    /// Reads, checks and inflates a payload.
    fn payload(&self, entry: &Entry) -> io::Result<Vec<u8>> {
        let stored =
            read_at(&File::open(&self.path)?, entry.offset, entry.header.stored_size.into())?;
        if crc32fast::hash(&stored) != entry.header.checksum {
            return Err(entry.damage());
        }
        let mut plain = Vec::with_capacity(entry.header.plain_size as usize);
        let inflated =
            Decompress::new(false).decompress_vec(&stored, &mut plain, FlushDecompress::Finish);
        if inflated.is_ok() && plain.len() == entry.header.plain_size as usize {
            Ok(plain)
        } else {
            Err(entry.damage())
        }
    }

    /// Reads the JSON on the first line of a payload.
    fn note<T: serde::de::DeserializeOwned>(&self, entry: &Entry) -> io::Result<T> {
        let payload = self.payload(entry)?;
        let line = payload.split(|byte| *byte == b'\n').next().unwrap_or_default();
        serde_json::from_slice(line).map_err(|_| entry.damage())
    }

    /// Reads a block that holds a loss.
    pub fn loss(&self, entry: &Entry) -> io::Result<Loss> {
        let LossNote { path, message, is_damage } = self.note(entry)?;
        let path = path_in(&self.path, &path);
        Ok(if is_damage { Loss::damage(path, message) } else { Loss::gap(path, message) })
    }

    /// Appends the records of a block as CTF.
    pub fn append_records(&self, entry: &Entry, out: &mut Vec<u8>) -> io::Result<()> {
        let payload = self.payload(entry)?;
        let start = out.len();
        out.reserve_exact(entry.header.record_bytes as usize + 1);
        out.resize(start + entry.header.record_bytes as usize, 0);
        records::decode(&payload, &mut out[start..]).ok_or_else(|| entry.damage())
    }
}

impl Index {
    /// Says why the pack has no last block, unless it has one.
    fn why_unfinished(&self) -> Option<String> {
        if self.is_finished {
            return None;
        }
        if self.id.is_none() {
            return Some("this is not a pack, or no block of it is sound".into());
        }
        Some(match &self.start.folder {
            Some(folder) => format!(
                "this pack is unfinished; if `record` has been killed, the rest of the records is in {folder} on {}",
                self.start.host.as_deref().unwrap_or("its host")
            ),
            None => {
                format!("this pack is cut after {} bytes, or is still being written", self.scanned)
            }
        })
    }
}

impl Entry {
    fn end(&self) -> u64 {
        self.offset + u64::from(self.header.stored_size)
    }

    fn damage(&self) -> io::Error {
        io::Error::other(format!("the pack's block at byte {} is damaged", self.offset))
    }
}

/// One process of a pack.
#[derive(Clone)]
pub(crate) struct PackedProcess {
    pub pack: Arc<Pack>,
    pub number: u32,
}

impl PackedProcess {
    fn with_index<T>(&self, read: impl FnOnce(&ProcessIndex) -> T) -> T {
        read(&self.pack.index().processes[&self.number])
    }

    fn description(&self) -> (ProcessNote, Arc<Entry>) {
        self.with_index(|index| index.description.clone())
            .expect("only described processes are handed out")
    }

    pub fn note(&self) -> ProcessNote {
        self.description().0
    }

    /// A number that changes when its metadata may have.
    pub fn revision(&self) -> u64 {
        self.with_index(|index| index.description.as_ref().map_or(0, |(_, entry)| entry.offset))
    }

    pub fn metadata(&self) -> io::Result<Vec<u8>> {
        let mut payload = self.pack.payload(&self.description().1)?;
        let note_size = payload.iter().position(|byte| *byte == b'\n').map_or(0, |end| end + 1);
        Ok(payload.split_off(note_size))
    }

    /// The sequence numbers of each stream's blocks, in order.
    pub fn list(&self) -> BTreeMap<u64, Vec<u64>> {
        let mut streams = BTreeMap::<_, Vec<_>>::new();
        self.with_index(|index| {
            for (stream, sequence) in index.blocks.keys() {
                streams.entry(*stream).or_default().push(*sequence);
            }
        });
        streams
    }

    pub fn block(&self, stream: u64, sequence: u64) -> Option<Arc<Entry>> {
        self.with_index(|index| index.blocks.get(&(stream, sequence)).cloned())
    }

    /// How many bytes its payloads take in the file.
    pub fn stored_size(&self) -> u64 {
        self.with_index(|index| {
            let entries =
                index.blocks.values().chain(index.description.iter().map(|(_, entry)| entry));
            entries.map(|entry| u64::from(entry.header.stored_size)).sum()
        })
    }
}

/// Finds the first sound header of the pack `id` from `start` on, other than at the place that has `failed`.
fn find_header(
    file: &File,
    mut start: u64,
    failed: u64,
    id: Option<u32>,
) -> io::Result<Option<u64>> {
    loop {
        let bytes = read_at(file, start, SEARCH_CHUNK + header::LONGEST as u64)?;
        let is_header = |at: &usize| {
            bytes[*at..].starts_with(&MAGIC)
                && start + *at as u64 != failed
                && Header::parse(&bytes[*at..])
                    .is_ok_and(|(header, _)| id.is_none_or(|id| id == header.pack))
        };
        let found = (0..bytes.len().min(SEARCH_CHUNK as usize)).find(is_header);
        if found.is_some() || bytes.len() as u64 <= SEARCH_CHUNK {
            return Ok(found.map(|at| start + at as u64));
        }
        start += SEARCH_CHUNK;
    }
}

/// Reads `count` bytes from `offset`, or as many as there are.
fn read_at(mut file: &File, offset: u64, count: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(count as usize);
    file.seek(SeekFrom::Start(offset))?;
    file.take(count).read_to_end(&mut bytes)?;
    Ok(bytes)
}
