//! `--per`: which records are compared with each other.

use crate::common::records::Records;
use crate::common::status::Status;
use anyhow::Result;
use clap::ValueEnum;
use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::rc::Rc;
use tracegate_core::record::{Record, Stamp};
use tracegate_reader::Query;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Per {
    Unit,
    Thread,
    Rank,
}

/// What names a group in both traces. Each rank has units and threads of its own.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    rank: Option<u64>,
    within_rank: Member,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Member {
    All,
    Unit(Option<i128>),
    /// A thread's name, if it has one, and how many threads with that name have a lower id. Ids
    /// differ between runs, but systems hand them out in order.
    Thread(Option<Rc<str>>, usize),
}

/// Finds the groups of one trace's records.
pub struct Grouping {
    per: Per,
    /// The threads by the index of their process and their id.
    threads: BTreeMap<(usize, u64), Member>,
    /// How many records each group has.
    counts: BTreeMap<Key, u64>,
}

/// A thread whose records are being counted.
struct SeenThread {
    rank: Option<u64>,
    name: Option<Rc<str>>,
    count: u64,
}

impl SeenThread {
    fn new(stamp: &Stamp<'_>) -> Self {
        // A thread with no name is stored with its id in place of one.
        let has_name = *stamp.thread != stamp.tid.to_string();
        Self { rank: stamp.rank, name: has_name.then(|| Rc::from(&*stamp.thread)), count: 0 }
    }
}

impl Grouping {
    /// Reads the records of `query` to count those of each group.
    pub fn new(per: Per, query: Query<'_>, status: &Status) -> Result<Self> {
        let mut grouping = Self { per, threads: BTreeMap::new(), counts: BTreeMap::new() };
        // A thread's key depends on the threads that come later, so they are counted by their ids at first.
        let mut threads = BTreeMap::new();
        Records::without_losses(query, status)?.for_each(|record, process| {
            match (per, &record.stamp) {
                (Per::Thread, Some(stamp)) => {
                    let thread = threads.entry((process, stamp.tid));
                    thread.or_insert_with(|| SeenThread::new(stamp)).count += 1;
                }
                _ => *grouping.counts.entry(grouping.key_of(record, process)).or_default() += 1,
            }
        });
        let mut namesakes = BTreeMap::<_, usize>::new();
        for (thread, SeenThread { rank, name, count }) in threads {
            let earlier = namesakes.entry((rank, name.clone())).or_default();
            let member = Member::Thread(name, *earlier);
            *earlier += 1;
            grouping.counts.insert(Key { rank, within_rank: member.clone() }, count);
            grouping.threads.insert(thread, member);
        }
        Ok(grouping)
    }

    pub fn count(&self, key: &Key) -> u64 {
        self.counts.get(key).copied().unwrap_or(0)
    }

    pub fn key_of(&self, record: &Record<'_>, process: usize) -> Key {
        let thread = || self.threads.get(&(process, record.stamp.as_ref()?.tid)).cloned();
        let within_rank = match self.per {
            Per::Rank => Member::All,
            Per::Unit => Member::Unit(record.unit()),
            Per::Thread => thread().unwrap_or(Member::All),
        };
        Key { rank: record.rank(), within_rank }
    }
}

impl Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let member = match &self.within_rank {
            Member::All => None,
            Member::Unit(Some(unit)) => Some(format!("unit {unit}")),
            Member::Unit(None) => Some("no unit".into()),
            Member::Thread(Some(name), 0) => Some(format!("thread {name}")),
            Member::Thread(Some(name), earlier) => Some(format!("thread {name} ({})", earlier + 1)),
            Member::Thread(None, earlier) => Some(format!("unnamed thread {}", earlier + 1)),
        };
        let parts = self.rank.map(|rank| format!("rank {rank}")).into_iter().chain(member);
        f.write_str(&Vec::from_iter(parts).join(", "))
    }
}
