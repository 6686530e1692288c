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
    /// The threads that have open spans.
    threads: HashMap<ThreadId, Thread>,
    /// The highest cycle of each process.
    cycles: HashMap<u32, i128>,
    by_cycle: bool,
}

struct Thread {
    open_spans: usize,
    last: Record<'static>,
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
        if let Some(cycle) = record.cycle().filter(|_| self.by_cycle) {
            let highest = self.cycles.entry(process).or_insert(cycle);
            *highest = cycle.max(*highest);
        }
        match record.kind {
            Kind::Enter => self.enter(record, process),
            Kind::Exit => self.exit(record, process),
            _ => {}
        }
        if let Some(thread) = self.threads.get_mut(&(process, record.thread_id())) {
            overwrite(&mut thread.last, record);
        }
    }

    fn enter(&mut self, record: &Record<'_>, process: u32) {
        let is_of_future = |record: &Record<'_>| record.site.kind == SiteKind::DetachedSpan;
        let parent = self.open.get(SpanId::parent_of(record, process)).map(|parent| &parent.data);
        let thread = match parent {
            Some(parent) if is_of_future(record) && is_of_future(&parent.enter) => parent.thread,
            _ => (process, record.thread_id()),
        };
        let enter = record.clone().into_owned();
        let new_thread = || Thread { open_spans: 0, last: enter.clone() };
        self.threads.entry(thread).or_insert_with(new_thread).open_spans += 1;
        self.open.enter(record, process, OpenSpan { enter, thread });
    }

    fn exit(&mut self, record: &Record<'_>, process: u32) {
        let Some(span) = self.open.exit(record, process) else { return };
        if let Entry::Occupied(mut thread) = self.threads.entry(span.data.thread) {
            thread.get_mut().open_spans -= 1;
            if thread.get().open_spans == 0 {
                thread.remove();
            }
        }
    }

    /// The stacks, in the order of their processes and threads. Ages are as of `now`, a time since 1970.
    pub fn stacks(&self, now: u64) -> Vec<Stack<'_>> {
        self.trees()
            .into_iter()
            .filter_map(|(thread, tree)| self.stack(thread, tree, now))
            .collect()
    }

    /// For each thread, its open spans and all those around them.
    fn trees(&self) -> BTreeMap<ThreadId, Tree> {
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
        trees
    }

    /// Walks a thread's tree depth first.
    fn stack(&self, thread: ThreadId, tree: Tree, now: u64) -> Option<Stack<'_>> {
        let mut children = HashMap::<_, Vec<_>>::default();
        for (parent, _, id) in tree.into_iter().rev() {
            children.entry(parent).or_default().push(id);
        }
        let mut under = |parent, depth| {
            children.remove(&parent).into_iter().flatten().map(move |id| (id, depth))
        };
        let mut to_visit = Vec::from_iter(under(None, 0));
        let mut frames = Vec::new();
        while let Some((id, depth)) = to_visit.pop() {
            let OpenSpan { enter, thread: owner } = &self.open.get(id)?.data;
            let age = self.age(enter, id.process, now);
            frames.push(Frame { enter, depth, age, is_foreign: *owner != thread });
            to_visit.extend(under(Some(id), depth + 1));
        }
        Some(Stack { process: thread.0 as usize, frames, last: &self.threads.get(&thread)?.last })
    }

    fn age(&self, enter: &Record<'_>, process: u32, now: u64) -> Option<u128> {
        match self.by_cycle {
            true => u128::try_from(self.cycles.get(&process)? - enter.cycle()?).ok(),
            false => Some(now.saturating_sub(enter.wall_time()?).into()),
        }
    }
}
