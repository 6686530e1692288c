//! The two ends of a span.

use super::deliver::{self, Audience, Nesting};
use super::local::with_local;
use crate::engine::Draft;
use crate::os;
use crate::record::Record;
use crate::sink::count_lost;
use crate::site::{Hit, Place, Site};
use std::vec::Vec;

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

pub(crate) fn enter(hit: &Hit, draft: Draft<'_>, given: Option<u64>) -> Option<Open> {
    deliver::start(hit, draft, |view, place, buffer| {
        let id = view.spans.new_id();
        let nesting = Nesting { span: id, parent: view.spans.current() };
        let (began, audience) = view.deliver(hit, &draft, buffer, place, nesting);
        if audience.is_none() && !view.captures.iter().any(|capture| capture.has_open(id)) {
            return None;
        }
        view.spans.push(id);
        let open = Open::new(hit.site, place, nesting, began, given, std::thread::panicking());
        Some(Open { audience, ..open })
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
            audience.category = audience.category.or(open.site.metadata().categories().next());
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
        began_unwinding: bool,
    ) -> Self {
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
                let Some(config) = &view.config else { return };
                let tell = |span| config.outputs.switch(span, running);
                if running {
                    view.spans.resume(self.id, inner, &tell);
                } else {
                    view.spans.suspend(self.id, inner, &tell);
                }
            })
        });
    }
}
