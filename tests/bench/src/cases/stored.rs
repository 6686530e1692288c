//! The traces that the rows on reading and on sizes begin with.

use super::record::event;
use super::{Sim, start};
use std::hash::{BuildHasher, RandomState};
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Barrier, OnceLock};
use std::thread::{self, Thread};
use tracegate::{emit, trace_event};

#[trace_event(Sim::Mem)]
struct Executed {
    pc: u32,
    insn: u32,
    reg: u8,
    value: u32,
}

/// Stores `count` events. A case is `THREADS/TRACE` or `random/TRACE`.
pub fn run(case: &str, count: u64, folder: &Path) -> f64 {
    let (kind, trace) = case.split_once('/').unwrap();
    std::env::set_current_dir(folder).unwrap();
    start("sim", &format!("ctf:{trace}"));
    super::timed(count, || match kind {
        "random" => emulate(count),
        "1" => (0..count).for_each(|seq| event(seq, super::device())),
        threads => take_turns(threads.parse().unwrap(), count),
    })
}

/// An emulator runs a loop of 100 instructions, each of which has a random result.
fn emulate(count: u64) {
    let random = RandomState::new();
    for cycle in 0..count {
        let pc = 0x8000_0000 + 4 * (cycle % 100) as u32;
        let (insn, value) = (random.hash_one(pc) as u32, random.hash_one(cycle) as u32);
        emit!(cycle = cycle, Executed { pc, insn, reg: (insn >> 7) as u8 & 31, value });
    }
}

/// Each thread makes one event, and then wakes the next thread.
fn take_turns(threads: usize, count: u64) {
    let (turn, all_started) = (AtomicU64::new(0), Barrier::new(threads));
    let handles: Vec<OnceLock<Thread>> = vec![OnceLock::new(); threads];
    let work = |own: usize| {
        handles[own].set(thread::current()).unwrap();
        all_started.wait();
        for seq in (own as u64..count).step_by(threads) {
            while turn.load(Ordering::Acquire) != seq {
                thread::park();
            }
            event(seq, super::device());
            turn.store(seq + 1, Ordering::Release);
            handles[(own + 1) % threads].wait().unpark();
        }
    };
    thread::scope(|scope| (0..threads).for_each(|own| _ = scope.spawn(move || work(own))));
}
