//! `--per`: which records are compared with each other.

use crate::records::Records;
use crate::status::Status;
use anyhow::Result;
use clap::ValueEnum;
use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::rc::Rc;
use tracegate_core::record::Record;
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
}

impl Grouping {
    pub fn new(per: Per, query: Query<'_>, status: &Status) -> Result<Self> {
        let mut names = BTreeMap::new();
        let mut records = Records::without_losses(query, status)?;
        while per == Per::Thread && records.advance() {
            let Some(stamp) = records.cursor.record().stamp else { continue };
            names.entry((records.cursor.process_index(), stamp.tid)).or_insert_with(|| {
                let has_name = *stamp.thread != stamp.tid.to_string();
                (stamp.rank, has_name.then(|| Rc::<str>::from(&*stamp.thread)))
            });
        }
        let mut counts = BTreeMap::<_, usize>::new();
        let threads = names.into_iter().map(|(thread, (rank, name))| {
            let count = counts.entry((rank, name.clone())).or_default();
            *count += 1;
            (thread, Member::Thread(name, *count - 1))
        });
        Ok(Self { per, threads: threads.collect() })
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
