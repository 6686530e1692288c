//! Adding spans up by where they stand under each other.

use crate::kinds::totals::{Sample, Statistics};
use foldhash::HashMap;
use std::ptr;
use tracegate_core::record::Record;
use tracegate_core::site::Site;
use tracegate_core::value::Role;
use tracegate_os::Identity;

/// Spans that would need more nodes than this share one row.
const MOST_NODES: usize = 10_000;

#[derive(Default)]
pub(super) struct Tree {
    /// The nodes are in the order first seen, so a parent comes before its children.
    pub nodes: Vec<Node>,
    /// Whether the times are cycles, and not nanoseconds.
    pub by_cycle: bool,
    index: HashMap<(Option<usize>, Key), usize>,
    open: HashMap<SpanId, Open>,
}

/// A span among those of a stored trace's processes, each of which numbers its own from 1.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct SpanId {
    process: u32,
    span: u64,
}

impl SpanId {
    fn new(process: &Identity, span: u64) -> Self {
        Self { process: process.id(), span }
    }
}

/// Spans that count as the same.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Key {
    subsystem: &'static str,
    name: &'static str,
    /// The site's address, which tells two functions of one name apart.
    function: Option<usize>,
}

pub(super) struct Node {
    pub parent: Option<usize>,
    pub label: &'static str,
    pub entered: u64,
    pub count: u64,
    /// The time without recursive calls, whose time is already in that of the outermost.
    pub total: u128,
    /// The time with recursive calls, for the mean.
    pub all_calls: u128,
    /// The time without that of the spans inside.
    pub own: u128,
    /// The time of each call, once one has ended.
    pub times: Option<Statistics>,
    pub sums: Vec<(&'static str, Sum)>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Sum {
    pub whole: i128,
    pub float: Option<f64>,
}

struct Open {
    key: Key,
    node: usize,
    parent: SpanId,
    is_recursive: bool,
    in_children: u64,
    first_cycle: Option<i128>,
}

impl Tree {
    pub(super) fn new(by_cycle: bool) -> Self {
        Self { by_cycle, ..Self::default() }
    }

    pub(super) fn enter(&mut self, record: &Record<'_>, process: &Identity) {
        let parent_id = SpanId::new(process, record.parent);
        let name = record.name().unwrap_or_default();
        let function =
            (name == record.function()).then(|| ptr::from_ref::<Site>(record.site).addr());
        let mut key = Key { subsystem: record.subsystem(), name, function };
        let mut parent = self.open.get(&parent_id).map(|open| open.node);
        let mut label = match record.category {
            Some(category) if record.site.metadata().name.is_none() => category.label,
            _ => name,
        };
        let mut outer = self.outer_with(key, parent_id);
        if outer.is_none()
            && self.nodes.len() >= MOST_NODES
            && !self.index.contains_key(&(parent, key))
        {
            (parent, label) = (None, "(all others)");
            key = Key { subsystem: "", name: label, function: None };
            outer = self.outer_with(key, parent_id);
        }
        let node = outer.unwrap_or_else(|| {
            *self.index.entry((parent, key)).or_insert_with(|| {
                self.nodes.push(Node::new(parent, label));
                self.nodes.len() - 1
            })
        });
        self.nodes[node].enter(record);
        let open = Open {
            key,
            node,
            parent: parent_id,
            is_recursive: outer.is_some(),
            in_children: 0,
            first_cycle: record.cycle(),
        };
        self.open.insert(SpanId::new(process, record.span), open);
    }

    /// The node of the nearest span with this key, from `span` outwards.
    fn outer_with(&self, key: Key, span: SpanId) -> Option<usize> {
        let mut outwards =
            std::iter::successors(self.open.get(&span), |open| self.open.get(&open.parent));
        outwards.find(|open| open.key == key).map(|open| open.node)
    }

    pub(super) fn exit(&mut self, record: &Record<'_>, process: &Identity) {
        let Some(open) = self.open.remove(&SpanId::new(process, record.span)) else { return };
        // A span that lacks a cycle at either end, or whose cycle stepped back, took none.
        let cycles = || u64::try_from(record.cycle()? - open.first_cycle?).ok();
        let elapsed = if self.by_cycle { cycles() } else { record.elapsed }.unwrap_or(0);
        if let Some(parent) = self.open.get_mut(&open.parent) {
            parent.in_children = parent.in_children.saturating_add(elapsed);
        }
        let node = &mut self.nodes[open.node];
        node.count += 1;
        node.total += u128::from(if open.is_recursive { 0 } else { elapsed });
        node.all_calls += u128::from(elapsed);
        node.own += u128::from(elapsed.saturating_sub(open.in_children));
        let sample = Sample::Integer(elapsed.into());
        match &mut node.times {
            // Times of 64 bits fill at most 2,048 buckets, so those need no limit.
            Some(times) => times.add(sample, &mut { usize::MAX }),
            None => node.times = Some(Statistics::new(sample)),
        }
    }
}

impl Node {
    fn new(parent: Option<usize>, label: &'static str) -> Self {
        let (times, sums) = (None, Vec::new());
        Self { parent, label, entered: 0, count: 0, total: 0, all_calls: 0, own: 0, times, sums }
    }

    fn enter(&mut self, record: &Record<'_>) {
        self.entered += 1;
        for (name, value) in record.fields() {
            if value.role != Role::Sum {
                continue;
            }
            let at = self.sums.iter().position(|(known, _)| *known == name).unwrap_or_else(|| {
                self.sums.push((name, Sum::default()));
                self.sums.len() - 1
            });
            let sum = &mut self.sums[at].1;
            if let Some(float) = value.as_f64() {
                *sum.float.get_or_insert(0.0) += float;
            } else if let Some(number) = value.number() {
                sum.whole = sum.whole.saturating_add(number.to().unwrap_or(i128::MAX));
            }
        }
    }
}
