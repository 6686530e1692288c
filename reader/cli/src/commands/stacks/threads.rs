//! Follows which spans each thread has open.

use crate::common::history::overwrite;
use foldhash::HashMap;
use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use tracegate_core::record::{Kind, Record};
use tracegate_core::site::SiteKind;
use tracegate_outputs::spans::{OpenSpans, SpanId};

/// The position of a process, and the id of a thread in it.
type ThreadId = (u32, u64);

/// The spans that a stack shows: each with its parent, and when it began.
type Tree = BTreeSet<(Option<SpanId>, Option<i128>, SpanId)>;

pub struct Threads {
    open: OpenSpans<OpenSpan>,
    /// For each thread that has open spans, their number and its last record.
    threads: HashMap<ThreadId, (usize, Record<'static>)>,
    /// The highest cycle of each process.
    cycles: HashMap<u32, i128>,
    by_cycle: bool,
}

struct OpenSpan {
    enter: Record<'static>,
    /// The thread whose stack shows it. A future's span stays with the one around it, whichever thread polls it.
    thread: ThreadId,
}

/// The open spans of one thread.
pub struct Stack<'t> {
    pub process: usize,
    /// Each span comes before those inside it.
    pub frames: Vec<Frame<'t>>,
    pub last: &'t Record<'static>,
}

pub struct Frame<'t> {
    pub enter: &'t Record<'static>,
    pub depth: usize,
    /// The nanoseconds or the cycles since it began.
    pub age: Option<u128>,
    /// Whether it is another thread's span, which gave this thread its work.
    pub is_foreign: bool,
}

impl Threads {
    pub fn new(by_cycle: bool) -> Self {
        Self {
            open: OpenSpans::new(by_cycle),
            threads: HashMap::default(),
            cycles: HashMap::default(),
            by_cycle,
        }
    }

    pub fn add(&mut self, record: &Record<'_>, process: u32) {
        let own = (process, record.thread_id());
        if let Some(cycle) = record.cycle().filter(|_| self.by_cycle) {
            self.cycles
                .entry(process)
                .and_modify(|highest| *highest = cycle.max(*highest))
                .or_insert(cycle);
        }
        if record.kind == Kind::Enter {
            let is_of_future = |record: &Record<'_>| record.site.kind == SiteKind::DetachedSpan;
            let parent =
                self.open.get(SpanId::parent_of(record, process)).map(|parent| &parent.data);
            let thread = parent
                .filter(|parent| is_of_future(record) && is_of_future(&parent.enter))
                .map_or(own, |parent| parent.thread);
            self.threads.entry(thread).or_insert_with(|| (0, record.clone().into_owned())).0 += 1;
            self.open.enter(
                record,
                process,
                OpenSpan { enter: record.clone().into_owned(), thread },
            );
        } else if record.kind == Kind::Exit {
            let thread = self.open.exit(record, process).map(|span| span.data.thread);
            if let Some(Entry::Occupied(mut entry)) =
                thread.map(|thread| self.threads.entry(thread))
            {
                entry.get_mut().0 -= 1;
                if entry.get().0 == 0 {
                    entry.remove();
                }
            }
        }
        if let Some((_, last)) = self.threads.get_mut(&own) {
            overwrite(last, record);
        }
    }

    /// The stacks, in the order of their processes and threads. Ages are as of `now`, a time since 1970.
    pub fn stacks(&self, now: u64) -> Vec<Stack<'_>> {
        let mut trees = BTreeMap::<ThreadId, Tree>::new();
        for (id, innermost) in self.open.iter() {
            let tree = trees.entry(innermost.data.thread).or_default();
            for span in self.open.outwards(Some(innermost)) {
                let parent = span.parent.filter(|parent| {
                    self.open.get(*parent).is_some_and(|outer| outer.depth < span.depth)
                });
                if !tree.insert((parent, span.began, SpanId::of(&span.data.enter, id.process))) {
                    break;
                }
            }
        }
        let stack = |(thread, tree): (ThreadId, Tree)| {
            let mut children = HashMap::<_, Vec<_>>::default();
            tree.into_iter()
                .rev()
                .for_each(|(parent, _, id)| children.entry(parent).or_default().push(id));
            let mut under = |parent, depth| {
                children.remove(&parent).into_iter().flatten().map(move |id| (id, depth))
            };
            let (mut to_visit, mut frames) = (Vec::from_iter(under(None, 0)), Vec::new());
            while let Some((id, depth)) = to_visit.pop() {
                let OpenSpan { enter, thread: owner } = &self.open.get(id)?.data;
                frames.push(Frame {
                    enter,
                    depth,
                    age: self.age(enter, id.process, now),
                    is_foreign: *owner != thread,
                });
                to_visit.extend(under(Some(id), depth + 1));
            }
            Some(Stack { process: thread.0 as usize, frames, last: &self.threads.get(&thread)?.1 })
        };
        trees.into_iter().filter_map(stack).collect()
    }

    fn age(&self, enter: &Record<'_>, process: u32, now: u64) -> Option<u128> {
        match self.by_cycle {
            true => u128::try_from(self.cycles.get(&process)? - enter.cycle()?).ok(),
            false => Some(now.saturating_sub(enter.wall_time()?).into()),
        }
    }
}
