//! Pairs each `enter` with its `exit`, and knows the tree of the spans that are open.
//!
//! Its memory grows only with those. Times are nanoseconds on the steady clock, or else cycles.

use foldhash::HashMap;
use tracegate_core::record::Record;
use tracegate_core::sort::sort;

/// A span among those of several processes, each of which numbers its own from 1.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SpanId {
    pub process: u32,
    pub span: u64,
}

impl SpanId {
    /// The span that a record begins, ends or is inside.
    #[inline]
    pub fn of(record: &Record<'_>, process: u32) -> Self {
        Self { process, span: record.span }
    }

    /// The span around the one that a record begins or ends.
    #[inline]
    pub fn parent_of(record: &Record<'_>, process: u32) -> Self {
        Self { process, span: record.parent }
    }
}

/// `T` is what the caller keeps with each span.
pub struct OpenSpans<T> {
    open: HashMap<SpanId, Open<T>>,
    pub(crate) by_cycle: bool,
}

pub struct Open<T> {
    pub data: T,
    /// The parent, if it was open when this span began.
    pub parent: Option<SpanId>,
    pub depth: u32,
    pub began: Option<i128>,
    /// Whether `began` is the start of a window, and the span is older.
    is_cut: bool,
    children: Children,
}

/// The time in which some child of a span was open. Children that overlap count once.
#[derive(Default)]
struct Children {
    open: u32,
    /// The present period with an open child: its start, and the latest end of a child in it.
    period: Option<(i128, i128)>,
    /// The length of the earlier periods.
    covered: i128,
}

pub struct Ended<T> {
    pub data: T,
    /// This is `None` if an end of the span lacks a time or a cycle.
    pub elapsed: Option<u64>,
    /// The self time, in which no child was open.
    pub own: u64,
    /// Whether only a part of the span lies in the window. The times are then of that part.
    pub is_cut: bool,
    pub has_open_children: bool,
}

impl<T> OpenSpans<T> {
    pub fn new(by_cycle: bool) -> Self {
        Self { open: HashMap::default(), by_cycle }
    }

    /// The time or the cycle of a record.
    #[inline]
    pub fn moment(&self, record: &Record<'_>) -> Option<i128> {
        if self.by_cycle {
            record.cycle()
        } else {
            record.stamp.as_ref()?.steady_time().map(i128::from)
        }
    }

    #[inline]
    pub fn get(&self, id: SpanId) -> Option<&Open<T>> {
        if id.span == 0 { None } else { self.open.get(&id) }
    }

    pub fn data_mut(&mut self, id: SpanId) -> Option<&mut T> {
        self.open.get_mut(&id).map(|open| &mut open.data)
    }

    /// The open spans, in no order.
    pub fn iter(&self) -> impl Iterator<Item = (SpanId, &Open<T>)> {
        self.open.iter().map(|(id, open)| (*id, open))
    }

    /// This span and those around it, for as long as they are open.
    #[inline]
    pub fn outwards<'s>(
        &'s self,
        innermost: Option<&'s Open<T>>,
    ) -> impl Iterator<Item = &'s Open<T>> {
        // The test of the depth ends the walk in a damaged trace whose spans contain each other.
        std::iter::successors(innermost, |inner| {
            self.get(inner.parent?).filter(|outer| outer.depth < inner.depth)
        })
    }

    #[inline]
    pub fn enter(&mut self, record: &Record<'_>, process: u32, data: T) {
        let began = self.moment(record);
        let (mut parent, mut depth) = (None, 0);
        let parent_id = SpanId::parent_of(record, process);
        if let Some(outer) = record.parent().and_then(|_| self.open.get_mut(&parent_id)) {
            outer.children.begin(began);
            (parent, depth) = (Some(parent_id), outer.depth.saturating_add(1));
        }
        let span =
            Open { data, parent, depth, began, is_cut: false, children: Children::default() };
        self.open.insert(SpanId::of(record, process), span);
    }

    /// Returns `None` if the span's `enter` was not seen.
    #[inline]
    pub fn exit(&mut self, record: &Record<'_>, process: u32) -> Option<Ended<T>> {
        let span = self.open.remove(&SpanId::of(record, process))?;
        let elapsed = match self.by_cycle || span.is_cut {
            true => span.time_until(self.moment(record)),
            false => record.elapsed,
        };
        Some(self.end(span, elapsed))
    }

    #[inline]
    fn end(&mut self, span: Open<T>, elapsed: Option<u64>) -> Ended<T> {
        let Open { data, parent, began, is_cut, children, .. } = span;
        let length = i128::from(elapsed.unwrap_or(0));
        let end = began.map(|began| began + length);
        if let Some(parent) = parent.and_then(|parent| self.open.get_mut(&parent)) {
            parent.children.end(end);
        }
        let own = (length - children.covered_until(end)).max(0) as u64;
        Ended { data, elapsed, own, is_cut, has_open_children: children.open > 0 }
    }

    /// Begins a window. The spans that are open count only from `start` on.
    pub fn begin_window(&mut self, start: Option<i128>) {
        for span in self.open.values_mut() {
            (span.began, span.is_cut) = (span.began.and(start), true);
            span.children.covered = 0;
            span.children.period = span.children.period.and(start.map(|start| (start, start)));
        }
    }

    /// Ends a window, and with it the spans that are open, the innermost first.
    pub fn end_window(&mut self, end: Option<i128>) -> Vec<Ended<T>> {
        let mut ids = Vec::from_iter(self.iter().map(|(id, span)| (span.depth, id)));
        sort(&mut ids, &|left, right| right.cmp(left));
        let cut = |(_, id)| {
            let span = self.open.remove(&id)?;
            let elapsed = span.time_until(end);
            Some(Ended { is_cut: true, ..self.end(span, elapsed) })
        };
        ids.into_iter().filter_map(cut).collect()
    }
}

impl<T> Open<T> {
    /// The time from the span's start, which is zero if the clock has stepped back.
    #[inline]
    pub fn time_until(&self, now: Option<i128>) -> Option<u64> {
        Some((now? - self.began?).clamp(0, u64::MAX.into()) as u64)
    }
}

impl Children {
    #[inline]
    fn begin(&mut self, now: Option<i128>) {
        self.open += 1;
        self.period = self.period.or(now.map(|now| (now, now)));
    }

    #[inline]
    fn end(&mut self, now: Option<i128>) {
        self.open = self.open.saturating_sub(1);
        if let Some((start, end)) = &mut self.period {
            *end = now.map_or(*end, |now| now.max(*end));
            if self.open == 0 {
                self.covered += *end - *start;
                self.period = None;
            }
        }
    }

    #[inline]
    fn covered_until(&self, now: Option<i128>) -> i128 {
        self.covered + self.period.zip(now).map_or(0, |((start, _), now)| (now - start).max(0))
    }
}
