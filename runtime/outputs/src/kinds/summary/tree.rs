//! The call tree: the totals of spans, by their name and their parent.

use crate::encoding::time::Elapsed;
use crate::kinds::totals::{Sample, SiteMap, Statistics, intern};
use crate::spans::{Ended, OpenSpans, SpanId};
use foldhash::HashMap;
use std::ptr;
use tracegate_core::record::{Outcome, Record};
use tracegate_core::site::Site;
use tracegate_core::value::Role;

/// Spans that would need more nodes than this share one row.
const MOST_NODES: usize = 10_000;

/// The position of the name of that row.
const OTHERS: usize = 0;

pub struct Tree {
    /// The nodes are in the order first seen, so a parent comes before its children.
    nodes: Vec<Node>,
    /// Each node by its parent and the position of its name.
    index: HashMap<(Option<usize>, usize), usize>,
    names: Vec<Name>,
    name_of_site: SiteMap<usize>,
    open: OpenSpans<Frame>,
    by_cycle: bool,
}

/// Spans that count as the same.
#[derive(Clone, Copy, Default, PartialEq)]
struct Name {
    subsystem: &'static str,
    module: &'static str,
    label: &'static str,
    /// The site's address, which tells two functions of one name apart.
    function: Option<usize>,
}

/// The totals of the spans of one name under one parent.
#[derive(Default)]
pub struct Node {
    pub parent: Option<usize>,
    name: usize,
    pub(super) entered: u64,
    pub count: u64,
    pub(super) failed: u64,
    pub(super) panicked: u64,
    /// The time without recursive calls, whose time is already in that of the outermost.
    pub total: u128,
    /// The self time, in which no span inside was open.
    pub own: u128,
    /// The time of each whole call, once one has ended.
    times: Option<Statistics>,
    pub(super) sums: Vec<(&'static str, Sum)>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Sum {
    pub whole: i128,
    pub float: Option<f64>,
}

struct Frame {
    name: usize,
    node: usize,
    is_recursive: bool,
    group: u32,
}

/// What a span that has ended added to the total of its node.
pub struct Call {
    pub node: usize,
    /// The number that the caller gave with its `enter`.
    pub group: u32,
    pub total: u64,
}

/// A node, as a line of the tree.
pub struct Row<'t> {
    pub position: usize,
    pub node: &'t Node,
    pub depth: usize,
    pub module: &'static str,
    pub label: &'static str,
    /// The label, after its module if another module has a span of that name.
    pub name: String,
}

impl Row<'_> {
    pub fn indented_name(&self) -> String {
        "  ".repeat(self.depth.min(64)) + &self.name
    }
}

impl Tree {
    pub(super) fn new(by_cycle: bool) -> Self {
        Self {
            nodes: Vec::new(),
            index: HashMap::default(),
            names: vec![Name { label: "(all others)", ..Name::default() }],
            name_of_site: SiteMap::new(),
            open: OpenSpans::new(by_cycle),
            by_cycle,
        }
    }

    /// Begins a span. `group` comes back in its [`Call`].
    pub fn enter(&mut self, record: &Record<'_>, process: u32, group: u32) {
        let mut name = *self.name_of_site.get(record, || intern(&mut self.names, Name::of(record)));
        let around = self.open.get(SpanId::parent_of(record, process));
        let outer_named = |name: usize| {
            let found = self.open.outwards(around).find(|outer| outer.data.name == name);
            found.map(|outer| outer.data.node)
        };
        let mut parent = around.map(|parent| parent.data.node);
        let mut outer = outer_named(name);
        if outer.is_none()
            && self.nodes.len() >= MOST_NODES
            && !self.index.contains_key(&(parent, name))
        {
            (parent, name, outer) = (None, OTHERS, outer_named(OTHERS));
        }
        let node = outer.unwrap_or_else(|| {
            *self.index.entry((parent, name)).or_insert_with(|| {
                self.nodes.push(Node { parent, name, ..Node::default() });
                self.nodes.len() - 1
            })
        });
        self.nodes[node].enter(record);
        let frame = Frame { name, node, is_recursive: outer.is_some(), group };
        self.open.enter(record, process, frame);
    }

    pub fn exit(&mut self, record: &Record<'_>, process: u32) -> Option<Call> {
        let span = self.open.exit(record, process)?;
        Some(self.nodes[span.data.node].end(span, record.outcome))
    }

    /// Forgets all before `start`, except which spans are open.
    pub(super) fn begin_window(&mut self, start: Option<i128>) {
        self.open.begin_window(start);
        for node in &mut self.nodes {
            let entered = node.entered - node.count;
            *node = Node { parent: node.parent, name: node.name, entered, ..Node::default() };
        }
    }

    /// Counts the spans that are open with their time until `end`.
    pub fn end_window(&mut self, end: Option<i128>) -> Vec<Call> {
        let spans = self.open.end_window(end).into_iter();
        spans.map(|span| self.nodes[span.data.node].end(span, None)).collect()
    }

    /// The nodes that have any span, and their ancestors, in depth-first order.
    pub fn rows(&self) -> Vec<Row<'_>> {
        let roots = self.nodes.len();
        let mut children = vec![Vec::new(); roots + 1];
        for (position, node) in self.nodes.iter().enumerate().rev() {
            if node.entered > 0 || !children[position].is_empty() {
                children[node.parent.unwrap_or(roots)].push(position);
            }
        }
        let mut to_visit = Vec::from_iter(children[roots].iter().map(|root| (*root, 0)));
        let mut rows = Vec::new();
        while let Some((position, depth)) = to_visit.pop() {
            let node = &self.nodes[position];
            let Name { module, label, .. } = self.names[node.name];
            let is_shared =
                self.names.iter().any(|other| other.label == label && other.module != module);
            let name = if is_shared { format!("{module}::{label}") } else { label.into() };
            rows.push(Row { position, node, depth, module, label, name });
            to_visit.extend(children[position].iter().map(|child| (*child, depth + 1)));
        }
        rows
    }

    /// A time of this tree, as text.
    pub fn print_time(&self, time: u128) -> String {
        if self.by_cycle { time.to_string() } else { Elapsed(time).to_string() }
    }
}

impl Name {
    fn of(record: &Record<'_>) -> Self {
        let name = record.name().unwrap_or_default();
        let label = match record.category {
            Some(category) if record.site.metadata().name.is_none() => category.label,
            _ => name,
        };
        let function =
            (name == record.function()).then(|| ptr::from_ref::<Site>(record.site).addr());
        Self { subsystem: record.subsystem(), module: record.site.location.module, label, function }
    }
}

impl Node {
    fn enter(&mut self, record: &Record<'_>) {
        self.entered += 1;
        if !record.schema.fields().iter().any(|field| field.role == Role::Sum) {
            return;
        }
        for (name, value) in record.fields().filter(|(_, value)| value.role == Role::Sum) {
            let at = self.sums.iter().position(|(other, _)| *other == name).unwrap_or_else(|| {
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

    /// Adds a span. One that a window cuts adds only to the count, the total and the self time.
    fn end(&mut self, span: Ended<Frame>, outcome: Option<Outcome>) -> Call {
        let elapsed = span.elapsed.unwrap_or(0);
        let total = if span.data.is_recursive { 0 } else { elapsed };
        self.count += 1;
        self.total += u128::from(total);
        self.own += u128::from(span.own);
        if !span.is_cut {
            self.failed += u64::from(outcome == Some(Outcome::Failed));
            self.panicked += u64::from(outcome == Some(Outcome::Panicked));
            let sample = Sample::Integer(elapsed.into());
            match &mut self.times {
                // Times of 64 bits fill at most 2,048 buckets, so those need no limit.
                Some(times) => times.add(sample, &mut { usize::MAX }),
                None => self.times = Some(Statistics::new(sample)),
            }
        }
        Call { node: span.data.node, group: span.data.group, total }
    }

    pub(super) fn mean(&self) -> u128 {
        self.times.as_ref().map_or(0, |times| times.mean().to_natural())
    }

    /// An approximate quantile of the times of the calls.
    pub fn quantile(&self, thousandths: u16) -> u128 {
        self.times.as_ref().map_or(0, |times| times.quantile(thousandths).to_natural())
    }
}
