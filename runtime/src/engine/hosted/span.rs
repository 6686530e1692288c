//! The two ends of a span, and the thread's stack of those that are open.

use super::deliver::{self, Audience, Nesting};
use super::local::with_local;
use crate::engine::Draft;
use crate::os;
use crate::record::Record;
use crate::sink::count_lost;
use crate::site::{Place, Site, Ticket};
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

    fn new_id(&mut self) -> u64 {
        static BLOCKS: AtomicUsize = AtomicUsize::new(0);
        if self.last_id % IDS_IN_A_BLOCK == 0 {
            self.last_id = BLOCKS.fetch_add(1, Ordering::Relaxed) as u64 * IDS_IN_A_BLOCK;
        }
        self.last_id += 1;
        self.last_id
    }

    /// Guards can be dropped in any order, and a future's span is not here between polls.
    fn remove(&mut self, id: u64) {
        if let Some(at) = position(&self.stack, id) {
            self.stack.remove(at);
        }
    }
}

fn position(stack: &[u64], id: u64) -> Option<usize> {
    stack.iter().rposition(|open| *open == id)
}

/// For the direct path, which must not allocate.
#[cfg(feature = "recorders")]
impl Spans {
    #[inline(always)]
    pub(super) fn is_empty(&self) -> bool {
        self.stack.is_empty()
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

/// A span that has begun.
pub(crate) struct Open {
    pub(super) site: &'static Site,
    pub(super) id: u64,
    pub(super) parent: u64,
    pub(super) began: u64,
    /// The time that it took somewhere else.
    pub(super) given: Option<u64>,
    pub(super) place: Place,
    /// `None` if only captures have seen it.
    pub(super) audience: Option<Audience>,
    /// The generation in which it began on the direct path, or zero.
    #[cfg_attr(not(feature = "recorders"), expect(dead_code))]
    pub(super) direct_in: usize,
    /// Begun in a destructor, during a panic that is not its own.
    pub(super) began_unwinding: bool,
}

pub(crate) fn enter(ticket: &Ticket, draft: Draft<'_>, given: Option<u64>) -> Option<Open> {
    deliver::start(ticket, draft, |view, place, buffer| {
        let id = view.spans.new_id();
        let nesting = Nesting { span: id, parent: view.spans.current() };
        let (began, audience) = view.deliver(ticket, &draft, buffer, place, nesting);
        if audience.is_none() && !view.captures.iter().any(|capture| capture.has_open(id)) {
            return None;
        }
        view.spans.stack.push(id);
        Some(Open { audience, ..Open::new(ticket.site, place, nesting, began, given) })
    })?
}

pub(crate) fn exit(open: &Open, draft: Draft<'_>) {
    let delivered = deliver::with_fields(draft, |view, buffer| {
        view.spans.remove(open.id);
        let Some(config) = view.config.as_deref() else { return };
        let time = view.clock.now();
        let mut record = Record {
            span: open.id,
            parent: open.parent,
            place: open.place,
            elapsed: Some(open.elapsed_at(time)),
            stamp: Some(deliver::stamp(time, &view.thread, config)),
            ..draft.record(open.site, buffer)
        };
        for capture in &view.captures {
            capture.offer_exit(&record);
        }
        let Some(mut audience) = open.audience else { return };
        if audience.serial != config.outputs.serial {
            audience.outputs = view.plans.of(open.site, config).outputs;
            audience.category = audience.category.or(open.site.topic().categories().next());
            #[cfg(feature = "tracing")]
            crate::output::end_span(&record);
        }
        audience.receive(&mut record, config, &mut view.lanes);
    });
    if delivered.is_none() && open.audience.is_some() {
        count_lost(1);
    }
}

impl Open {
    /// One that nobody has seen yet.
    #[inline(always)]
    pub(super) fn new(
        site: &'static Site,
        place: Place,
        Nesting { span: id, parent }: Nesting,
        began: u64,
        given: Option<u64>,
    ) -> Self {
        let began_unwinding = std::thread::panicking();
        Self {
            site,
            id,
            parent,
            began,
            given,
            place,
            audience: None,
            direct_in: 0,
            began_unwinding,
        }
    }

    pub(crate) fn elapsed(&self) -> Option<u64> {
        Some(self.elapsed_at(os::uptime()))
    }

    #[inline(always)]
    pub(super) fn elapsed_at(&self, now: u64) -> u64 {
        self.given.unwrap_or(now.saturating_sub(self.began))
    }

    #[inline]
    pub(crate) fn is_unwinding(&self) -> bool {
        std::thread::panicking() && !self.began_unwinding
    }

    /// Puts a future's span on this thread's stack for a poll, or takes it off. The spans that are
    /// open inside it wait in `inner`.
    pub(crate) fn switch(&self, running: bool, inner: &mut Vec<u64>) {
        with_local(|local| {
            local.with_view(|view| {
                view.refresh();
                let stack = &mut view.spans.stack;
                let Some(config) = &view.config else { return };
                if running {
                    let own = stack.len();
                    stack.push(self.id);
                    stack.append(inner);
                    for span in &stack[own..] {
                        config.outputs.switch(*span, true);
                    }
                } else if let Some(own) = position(stack, self.id) {
                    for span in stack[own..].iter().rev() {
                        config.outputs.switch(*span, false);
                    }
                    inner.extend_from_slice(&stack[own + 1..]);
                    stack.truncate(own);
                }
            })
        });
    }
}
