//! A thread's open spans, and its supply of ids.

use core::sync::atomic::{AtomicUsize, Ordering};
use std::vec::Vec;

/// Ids are handed to threads in blocks, so that threads share no counter.
const IDS_IN_A_BLOCK: u64 = 4096;

pub(super) struct Spans {
    /// The innermost is last.
    stack: Vec<u64>,
    last_id: u64,
}

impl Spans {
    pub(super) const fn new() -> Self {
        Self { stack: Vec::new(), last_id: 0 }
    }

    /// Zero outside of any.
    #[inline(always)]
    pub(super) fn current(&self) -> u64 {
        self.stack.last().copied().unwrap_or(0)
    }

    pub(super) fn new_id(&mut self) -> u64 {
        static BLOCKS: AtomicUsize = AtomicUsize::new(0);
        if self.last_id % IDS_IN_A_BLOCK == 0 {
            self.last_id = BLOCKS.fetch_add(1, Ordering::Relaxed) as u64 * IDS_IN_A_BLOCK;
        }
        self.last_id += 1;
        self.last_id
    }

    pub(super) fn push(&mut self, id: u64) {
        self.stack.push(id);
    }

    /// Guards can be dropped in any order, and a future's span is not here between polls.
    pub(super) fn remove(&mut self, id: u64) {
        if let Some(at) = self.position(id) {
            self.stack.remove(at);
        }
    }

    /// Puts back a future's span and those that wait in `inner`, and tells of each.
    pub(super) fn resume(&mut self, id: u64, inner: &mut Vec<u64>, tell: &dyn Fn(u64)) {
        let own = self.stack.len();
        self.stack.push(id);
        self.stack.append(inner);
        for span in &self.stack[own..] {
            tell(*span);
        }
    }

    /// The reverse.
    pub(super) fn suspend(&mut self, id: u64, inner: &mut Vec<u64>, tell: &dyn Fn(u64)) {
        let Some(own) = self.position(id) else { return };
        for span in self.stack[own..].iter().rev() {
            tell(*span);
        }
        inner.extend_from_slice(&self.stack[own + 1..]);
        self.stack.truncate(own);
    }

    fn position(&self, id: u64) -> Option<usize> {
        self.stack.iter().rposition(|open| *open == id)
    }
}

/// For the direct path, which must not allocate.
#[cfg(feature = "recorders")]
impl Spans {
    #[inline(always)]
    pub(super) fn is_empty(&self) -> bool {
        self.stack.is_empty()
    }

    #[inline(always)]
    pub(super) fn is_innermost(&self, id: u64) -> bool {
        self.stack.last() == Some(&id)
    }

    /// The next id, if the thread has one and the stack has room for it.
    #[inline(always)]
    pub(super) fn ready_id(&self) -> Option<u64> {
        let is_ready =
            self.last_id % IDS_IN_A_BLOCK != 0 && self.stack.len() != self.stack.capacity();
        is_ready.then_some(self.last_id + 1)
    }

    #[inline(always)]
    pub(super) fn push_ready(&mut self, id: u64) {
        self.last_id = id;
        if self.stack.len() != self.stack.capacity() {
            self.stack.push(id);
        }
    }

    #[inline(always)]
    pub(super) fn pop(&mut self) {
        self.stack.pop();
    }
}
