//! Packs a trace as it is.

use super::blocks::BlockWriter;
use super::process::{ProcessPacker, block_size, relative_path};
use crate::loss::Loss;
use crate::pack::header::{Content, Header};
use crate::pack::notes::Start;
use crate::stream::block;
use crate::trace::Trace;
use std::io::{self, Write};

impl Trace {
    /// Writes the trace as a pack, and calls `progress` with the number of bytes that each step has read.
    /// Returns what could not be read, which the pack holds too.
    #[doc(hidden)]
    pub fn pack(&self, out: impl Write, progress: &mut dyn FnMut(u64)) -> io::Result<Vec<Loss>> {
        let mut out = BlockWriter::new(out, &Start::default())?;
        let roots = &self.folders.roots;
        let mut losses = self.found.losses.clone();
        for loss in &losses {
            // A reader finds the faults of a process's metadata again.
            if !self.processes().iter().any(|process| loss.path().parent() == Some(process.path()))
            {
                let header = Header { content: Content::Loss, ..Header::default() };
                out.write_loss(header, relative_path(loss.path(), roots), loss)?;
            }
        }
        let listings = self.processes().iter().map(block::list).collect::<io::Result<Vec<_>>>()?;
        let block_size = block_size(listings.iter().map(|streams| streams.len()).sum());
        for ((process, streams), number) in self.processes().iter().zip(listings).zip(0..) {
            let launch = process.packed.as_ref().and_then(|packed| packed.note().launch);
            let folder = relative_path(process.path(), roots);
            let mut packer = ProcessPacker::new(process.clone(), number, folder, launch);
            // The description is written twice, because no record can be read without it.
            packer.describe(&mut out)?;
            for (id, numbers) in streams {
                losses.extend(packer.pack_files(id, &numbers, block_size, &mut out, progress)?);
            }
            packer.describe(&mut out)?;
        }
        out.finish().map(|_| losses)
    }
}
