//! A set of spans.

use roaring::RoaringTreemap;

/// Spans by the position of their process and their id. Ids are dense, so each takes a few bits.
#[derive(Clone, Default)]
pub struct SpanSet(Vec<RoaringTreemap>);

impl SpanSet {
    /// Returns false if the span was in the set already.
    pub fn insert(&mut self, process: usize, span: u64) -> bool {
        self.0.resize_with(self.0.len().max(process + 1), RoaringTreemap::new);
        self.0[process].insert(span)
    }

    /// Returns whether the span was in the set.
    pub fn remove(&mut self, process: usize, span: u64) -> bool {
        self.0.get_mut(process).is_some_and(|spans| spans.remove(span))
    }

    /// Whether the set has that span of that process.
    pub fn contains(&self, process: usize, span: u64) -> bool {
        self.0.get(process).is_some_and(|spans| spans.contains(span))
    }
}
