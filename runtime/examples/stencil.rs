//! A stencil on a ring of MPI ranks, of which rank 2 has more work than the others.
//!
//! ```text
//! TRACEGATE=all TRACEGATE_OUT=ctf:run mpirun -n 4 target/debug/examples/stencil
//! tracegate summary run --by rank
//! ```
//!
//! With `--deadlock`, the last rank sends one message with a wrong tag. So that this needs only
//! `std`, messages travel as temporary files, where a real program would call MPI.

use std::path::PathBuf;
use std::time::Duration;
use std::{env, fs, io, thread};
use tracegate::{Categories, emit, trace_event};

const STEPS: u32 = 20;
const HALO: [u8; 512] = [0; 512];

/// The heat equation.
#[derive(Categories)]
enum Heat {
    /// The phases of each step.
    Phase,
    /// Every message.
    Net,
}

/// A message left its rank.
#[trace_event(Heat::Net, "{src} -> {dst} tag {tag}")]
struct Sent {
    src: u32,
    dst: u32,
    tag: u32,
}

/// A message arrived.
#[trace_event(Heat::Net, "{src} -> {dst} tag {tag}")]
struct Received {
    src: u32,
    dst: u32,
    tag: u32,
}

struct World {
    rank: u32,
    size: u32,
    job: String,
}

impl World {
    /// Reads what Open MPI tells each rank. With no launcher, the job has one rank.
    fn join() -> Self {
        let number = |name: &str| env::var(name).ok()?.parse().ok();
        Self {
            rank: number("OMPI_COMM_WORLD_RANK").unwrap_or(0),
            size: number("OMPI_COMM_WORLD_SIZE").unwrap_or(1),
            job: env::var("PMIX_NAMESPACE").unwrap_or_else(|_| std::process::id().to_string()),
        }
    }

    fn mailbox(&self, src: u32, dst: u32, tag: u32) -> PathBuf {
        env::temp_dir().join(format!("stencil-{}-{src}-{dst}-{tag}", self.job))
    }

    fn send(&self, dst: u32, tag: u32) -> io::Result<()> {
        emit!(Sent { src: self.rank, dst, tag });
        fs::write(self.mailbox(self.rank, dst, tag), HALO)
    }

    #[trace_event(Heat::Phase, fields(src, tag))]
    fn wait(&self, src: u32, tag: u32) -> io::Result<()> {
        let mailbox = self.mailbox(src, self.rank, tag);
        while !mailbox.try_exists()? {
            thread::sleep(Duration::from_micros(100));
        }
        emit!(Received { src, dst: self.rank, tag });
        fs::remove_file(mailbox)
    }

    #[trace_event(Heat::Phase)]
    fn compute(&self) {
        thread::sleep(Duration::from_millis(if self.rank == 2 { 20 } else { 4 }));
    }

    #[trace_event(Heat::Phase, fields(n))]
    fn step(&self, n: u32, deadlocks: bool) -> io::Result<()> {
        self.compute();
        let mistaken = deadlocks && n == 5 && self.rank == self.size - 1;
        self.send((self.rank + 1) % self.size, if mistaken { 999 } else { n })?;
        self.wait((self.rank + self.size - 1) % self.size, n)
    }
}

fn main() -> io::Result<()> {
    let (world, deadlocks) = (World::join(), env::args().any(|argument| argument == "--deadlock"));
    (0..STEPS).try_for_each(|n| world.step(n, deadlocks))
}
