//! A key-value service whose requests run on two threads, and one of which is slow.
//!
//! ```text
//! TRACEGATE=all TRACEGATE_OUT=ctf:run cargo run --example service
//! tracegate show run -s request --slowest 2
//! ```
//!
//! The service compacts its store while it holds the lock. With `--background`, it does so on a
//! thread of its own.

use std::collections::HashMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};
use std::thread::{self, Builder, Scope};
use std::time::Duration;
use tracegate::{Categories, ErrorCatalog, Parent, TraceValue, emit, span, trace_event};

const REQUESTS: u64 = 1000;
/// This request fills the store's table, which must then be compacted.
const FILLS_THE_TABLE: u64 = 601;
const LARGEST_VALUE: usize = 4096;

/// The key-value service.
#[derive(Categories)]
enum Kv {
    /// Each request, from its arrival to its answer.
    Server,
    /// The store's lock and its compaction.
    Store,
}

#[derive(Clone, Copy, TraceValue)]
enum Op {
    Get,
    Put,
}

/// A request was handed to the store.
#[trace_event(Kv::Server, "depth {depth}")]
struct Queued {
    depth: u32,
}

#[derive(Debug, ErrorCatalog)]
#[catalog(prefix = "KV")]
enum KvError {
    #[error("there is no key {0}")]
    #[catalog(code = 1)]
    NoSuchKey(u64),

    #[error("a value of {0} bytes is too large")]
    #[catalog(code = 2, help = "split the value")]
    TooLarge(usize),
}

struct Service {
    table: Mutex<HashMap<u64, usize>>,
    depth: AtomicU32,
    compacts_in_background: bool,
}

impl Service {
    #[trace_event(Kv::Server, fields(id, op), err)]
    fn request<'s>(&'s self, threads: &'s Scope<'s, '_>, id: u64, op: Op) -> Result<(), KvError> {
        let depth = self.depth.fetch_add(1, Relaxed) + 1;
        emit!(Queued { depth });
        // Blocking work goes to another thread, as with `spawn_blocking`. `Parent` keeps its span.
        let parent = Parent::current();
        let work = Builder::new().name("blocking".into()).spawn_scoped(threads, move || {
            let _entered = parent.enter();
            self.store(threads, id, op)
        });
        let answer = work.expect("a thread starts").join().expect("the store does not panic");
        self.depth.fetch_sub(1, Relaxed);
        answer
    }

    fn store<'s>(&'s self, threads: &'s Scope<'s, '_>, id: u64, op: Op) -> Result<(), KvError> {
        let mut table = {
            let _waiting = span!(Kv::Store, name = "lock");
            self.table.lock().expect("the store does not panic")
        };
        let len = if id % 250 == 249 { 2 * LARGEST_VALUE } else { 100 };
        match op {
            Op::Get if id % 100 == 42 => return Err(KvError::NoSuchKey(id)),
            Op::Get => return Ok(()),
            Op::Put if len > LARGEST_VALUE => return Err(KvError::TooLarge(len)),
            Op::Put => table.insert(id, len),
        };
        if id == FILLS_THE_TABLE && self.compacts_in_background {
            threads.spawn(compact);
        } else if id == FILLS_THE_TABLE {
            compact();
        }
        Ok(())
    }
}

#[trace_event(Kv::Store)]
fn compact() {
    thread::sleep(Duration::from_millis(300));
}

fn main() {
    let compacts_in_background = std::env::args().any(|argument| argument == "--background");
    let service = Service { table: Mutex::default(), depth: 0.into(), compacts_in_background };
    let (next, failed) = (AtomicU64::new(0), AtomicU64::new(0));
    thread::scope(|threads| {
        let (service, next, failed) = (&service, &next, &failed);
        let serve = move || {
            for id in (0..).map(|_| next.fetch_add(1, Relaxed)).take_while(|id| *id < REQUESTS) {
                let op = if id % 2 == 0 { Op::Get } else { Op::Put };
                failed.fetch_add(service.request(threads, id, op).is_err().into(), Relaxed);
            }
        };
        for name in ["server-0", "server-1"] {
            Builder::new().name(name.into()).spawn_scoped(threads, serve).expect("a thread starts");
        }
    });
    println!("{REQUESTS} requests, {} failed", failed.into_inner());
}
