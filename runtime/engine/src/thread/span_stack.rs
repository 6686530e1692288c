//! A thread's open spans, and its supply of span ids.

use std::sync::atomic::{AtomicUsize, Ordering};

/// Ids are handed to threads in blocks, so that threads share no counter.
const IDS_IN_A_BLOCK: u64 = 4096;

pub(crate) struct SpanStack {
    /// The innermost open span, or zero.
    current: u64,
    /// For each open span, outermost first, the one around it.
    outer: Vec<u64>,
    last_id: u64,
    /// The last id of the block that this thread is using.
    block_end: u64,
}

impl SpanStack {
    pub const fn new() -> Self {
        Self { current: 0, outer: Vec::new(), last_id: 0, block_end: 0 }
    }

    #[inline(always)]
    pub fn current(&self) -> u64 {
        self.current
    }

    /// The id for the next span that this thread begins.
    #[inline(always)]
    pub fn next_id(&mut self) -> u64 {
        if self.last_id == self.block_end {
            self.take_block();
        }
        self.last_id + 1
    }

    #[cold]
    fn take_block(&mut self) {
        static BLOCKS: AtomicUsize = AtomicUsize::new(0);
        self.last_id = BLOCKS.fetch_add(1, Ordering::Relaxed) as u64 * IDS_IN_A_BLOCK;
        self.block_end = self.last_id + IDS_IN_A_BLOCK;
    }

    /// Uses up the id that `next_id` gave, and puts its span on the stack.
    #[inline(always)]
    pub fn begin(&mut self, id: u64) {
        self.last_id = id;
        self.push(id);
    }

    #[inline(always)]
    pub fn pop(&mut self) {
        self.current = self.outer.pop().unwrap_or(0);
    }

    #[inline(always)]
    pub fn push(&mut self, id: u64) {
        self.outer.push(std::mem::replace(&mut self.current, id));
    }

    /// Takes a span off. Guards can be dropped in any order, and a future's span is not here
    /// between polls.
    #[inline(always)]
    pub fn remove(&mut self, id: u64) {
        if self.current == id {
            self.pop();
        } else if let Some(at) = self.outer.iter().rposition(|open| *open == id) {
            self.outer.remove(at);
        }
    }

    /// Puts back a future's span and those that wait in `inner`, and calls `notify` with each.
    pub fn resume(&mut self, id: u64, inner: &mut Vec<u64>, notify: &dyn Fn(u64)) {
        for span in [id].into_iter().chain(inner.drain(..).rev()) {
            self.push(span);
            notify(span);
        }
    }

    /// Takes a future's span off, moves the spans inside it to `inner`, and calls `notify` with each.
    pub fn suspend(&mut self, id: u64, inner: &mut Vec<u64>, notify: &dyn Fn(u64)) {
        while self.current == id || self.outer.iter().rev().any(|open| *open == id) {
            let span = self.current;
            self.pop();
            notify(span);
            if span == id {
                break;
            }
            inner.push(span);
        }
    }
}
