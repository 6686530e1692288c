//! Moves the files of a running program from its folder into a pack.

use super::blocks::BlockWriter;
use super::process::{ProcessPacker, block_size, relative_path};
use crate::discovery::folders::Folders;
use crate::discovery::found::{Found, Origin, stored_loss};
use crate::loss::Loss;
use crate::pack::header::{Content, Header};
use crate::pack::notes::Start;
use crate::process::Process;
use crate::stream::block;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use tracegate_ctf::life::State;
use tracegate_ctf::packet::file_name;
use tracegate_os::lifetime;

/// A rank's pack will be merged with those of about this many others.
const LIKELY_RANKS: usize = 128;

/// A step ends once it has packed this many bytes, so that its caller can watch the disk.
const STEP_BYTES: u64 = 4 << 20;

/// Packs a folder while it is recorded into. A file is deleted only once the pack has all of its records.
pub struct LivePacker {
    out: BlockWriter<File>,
    folder: PathBuf,
    folders: Folders,
    /// The processes that still have files.
    packers: Vec<ProcessPacker>,
    /// How many processes have been found.
    pub process_count: u32,
    /// What could not be read. The pack holds these too.
    pub losses: Vec<Loss>,
}

impl LivePacker {
    /// Begins a pack in `out`, of what is recorded into `folder`.
    pub fn new(out: File, folder: &Path) -> io::Result<Self> {
        let start =
            Start { folder: Some(folder.display().to_string()), host: tracegate_os::host() };
        Ok(Self {
            out: BlockWriter::new(out, &start)?,
            folder: folder.into(),
            folders: Folders::default(),
            packers: Vec::new(),
            process_count: 0,
            losses: Vec::new(),
        })
    }

    /// The processes that have not yet been packed whole.
    pub fn processes(&self) -> impl Iterator<Item = &Process> {
        self.packers.iter().map(|packer| &packer.process)
    }

    /// How many bytes their files take.
    pub fn backlog(&self) -> u64 {
        self.processes().map(Process::size_on_disk).sum()
    }

    /// Packs and deletes some finished files. Returns how many bytes of records they had, or `None` if there
    /// were none. Once the program `has_ended`, only a process that is known to run is waited for.
    pub fn step(&mut self, has_ended: bool) -> io::Result<Option<u64>> {
        self.add_new_processes()?;
        // Whether a process runs is asked before its files are listed, so that none can follow those.
        let are_running =
            Vec::from_iter(self.processes().map(|process| is_running(process, has_ended)));
        let listings = self.processes().map(block::list).collect::<io::Result<Vec<_>>>()?;
        let streams: usize = listings.iter().map(|streams| streams.len()).sum();
        let has_rank = self.processes().any(|process| process.rank().is_some());
        let block_size = block_size(if has_rank { streams.max(LIKELY_RANKS) } else { streams });
        let mut packed = None;
        let mut files = Vec::new();
        let mut folders = Vec::new();
        'step: for (position, (listing, is_running)) in
            listings.into_iter().zip(are_running).enumerate().rev()
        {
            let packer = &mut self.packers[position];
            let mut is_done = !is_running;
            for (id, numbers) in listing {
                // A writer finishes a file before it begins the next.
                let finished = &numbers[..numbers.len() - usize::from(is_running)];
                let Some(number) = finished.first() else { continue };
                let bytes = packed.get_or_insert(0);
                if *bytes >= STEP_BYTES {
                    break 'step;
                }
                let progress = &mut |size| *bytes += size;
                let losses =
                    packer.pack_files(id, &[*number], block_size, &mut self.out, progress)?;
                self.losses.extend(losses);
                files.push(packer.process.path().join(file_name(id, *number)));
                is_done &= finished.len() == 1;
            }
            if is_done {
                packer.describe(&mut self.out)?;
                let lost = packer.process.life().lost;
                self.losses.extend((lost > 0).then(|| stored_loss(&packer.process, lost)));
                folders.push(self.packers.remove(position).process.path().to_owned());
                packed.get_or_insert(0);
            }
        }
        // Deleting is slow, and a launcher kills soon after its job has failed. So the last files wait for
        // the caller, who finishes the pack first.
        if !has_ended || !self.packers.is_empty() {
            files.iter().try_for_each(fs::remove_file)?;
            folders.iter().try_for_each(fs::remove_dir_all)?;
        }
        Ok(packed)
    }

    fn add_new_processes(&mut self) -> io::Result<()> {
        let mut found = Found::default();
        for folder in self.folders.search(&self.folder).map_err(io::Error::other)? {
            found.add(folder, Origin::default()).map_err(io::Error::other)?;
        }
        for loss in found.losses {
            let header = Header { content: Content::Loss, ..Header::default() };
            self.out.write_loss(header, relative_path(loss.path(), &[&self.folder]), &loss)?;
            self.losses.push(loss);
        }
        for process in found.processes {
            let folder = relative_path(process.path(), &[&self.folder]);
            let launch = format!("pack {:08x}", self.out.id);
            let mut packer = ProcessPacker::new(process, self.process_count, folder, Some(launch));
            packer.describe(&mut self.out)?;
            self.packers.push(packer);
            self.process_count += 1;
        }
        Ok(())
    }

    /// Ends the pack, after which a reader takes it to be whole.
    pub fn finish(self) -> io::Result<()> {
        self.out.finish().map(drop)
    }
}

/// A process may still write after it has stored its end, so the system is asked first.
fn is_running(process: &Process, has_ended: bool) -> bool {
    let Some(life) = process.stored_life() else { return !has_ended };
    life.process
        .as_deref()
        .and_then(lifetime::is_alive)
        .unwrap_or(life.state == State::Running || !has_ended)
}
