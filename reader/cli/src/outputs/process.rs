//! Delivers the records of one process, each to the outputs whose `only=` selects it.

use super::overwritten::{Affected, Overwritten};
use super::routers::Routers;
use std::collections::HashMap;
use tracegate_core::record::{Kind, Record};
use tracegate_outputs::{Recipients, Router, Routing};

pub struct ProcessOutputs {
    pub routers: Routers,
    /// The index of the process in the trace.
    index: usize,
    affected: Affected,
    /// If no output has an `only=`, all records have the recipients of the first.
    common: Option<Recipients>,
    /// The open spans by their ids. This is `None` if no output has an `only=`.
    open_spans: Option<HashMap<u64, OpenSpan>>,
}

struct OpenSpan {
    /// The outputs that got its `enter`.
    recipients: Option<Recipients>,
    /// Its `enter`, if an `only=` tests its end.
    enter: Option<Box<Record<'static>>>,
}

/// The parts of [`ProcessOutputs`] that one thread's records need, borrowed once for a batch of them.
pub struct ThreadOutputs<'o> {
    router: &'o mut Router,
    open_spans: Option<&'o mut HashMap<u64, OpenSpan>>,
    common: &'o mut Option<Recipients>,
    overwritten: Option<&'o Overwritten>,
    affected: Affected,
    process: usize,
}

impl ProcessOutputs {
    /// `has_only` says whether any of the outputs has an `only=`.
    pub fn new(index: usize, routing: Routing, has_only: bool) -> Self {
        Self {
            index,
            affected: Affected::of(&routing.outputs),
            routers: Routers::new(routing),
            common: None,
            open_spans: has_only.then(HashMap::new),
        }
    }

    #[inline(always)]
    pub fn of_thread<'o>(
        &'o mut self,
        thread: u64,
        overwritten: Option<&'o Overwritten>,
    ) -> ThreadOutputs<'o> {
        ThreadOutputs {
            router: self.routers.of(thread),
            open_spans: self.open_spans.as_mut(),
            common: &mut self.common,
            overwritten,
            affected: self.affected,
            process: self.index,
        }
    }
}

impl ThreadOutputs<'_> {
    #[inline(always)]
    pub fn write(&mut self, record: &mut Record<'_>) {
        if let Some(mut recipients) = self.common.or_else(|| self.select(record)) {
            // The recorded run's spec chose the category, and `only=` never changes it.
            recipients.category = record.category;
            if let Some(overwritten) = self.overwritten {
                recipients =
                    recipients.without(overwritten.withholds(record, self.process, self.affected));
            }
            self.router.deliver(record, recipients);
        }
    }

    /// Writes an `exit` that was selected without its `enter`. Only the outputs that pair spans get that.
    pub fn write_lone_exit(&mut self, enter: &Record<'_>, exit: &mut Record<'_>) {
        if let Some(recipients) = self.router.select_at_exit([enter, exit], None, true) {
            self.router.deliver(exit, recipients);
        }
    }

    /// Applies each output's `only=`. The cursor has applied the spec.
    #[inline(never)]
    fn select(&mut self, record: &Record<'_>) -> Option<Recipients> {
        match (record.kind, &mut self.open_spans) {
            (Kind::Lost, _) => Some(Recipients::UNKNOWN),
            (_, None) => {
                *self.common = self.router.select(record, true);
                *self.common
            }
            (Kind::Exit, Some(open_spans)) => match open_spans.remove(&record.span) {
                Some(OpenSpan { recipients, enter: Some(enter) }) => {
                    self.router.select_at_exit([&enter, record], recipients, false)
                }
                Some(OpenSpan { recipients, enter: None }) => recipients,
                None => self.router.select_unconditionally(record),
            },
            (kind, Some(open_spans)) => {
                let recipients = self.router.select(record, true);
                if kind == Kind::Enter {
                    let route = self.router.route(record.site);
                    let is_awaited = route.is_some_and(|route| route.may_select_exit(record));
                    let enter = is_awaited.then(|| Box::new(record.clone().into_owned()));
                    open_spans.insert(record.span, OpenSpan { recipients, enter });
                }
                recipients
            }
        }
    }
}
