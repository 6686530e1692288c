//! A spec that its own triggers change, such as that of a capture or of a stored trace.

use super::waiting::Waiting;
use super::watch::Watch;
use crate::language::action::Action;
use crate::language::directive::{Directive, Trigger};
use crate::language::history;
use crate::language::rules::Rules;
use std::sync::Arc;
use tracegate_core::record::Record;

/// `T` is what the caller notes at a match, for the actions that it carries out itself.
pub struct SwitchedRules<T = ()> {
    first: Rules,
    /// What `on` and `off` have applied, kept as the calls of `configure` are.
    calls: Vec<Directive>,
    rules: Arc<Rules>,
    /// The trigger that changed the rules last.
    last: Option<Arc<Trigger>>,
    delivered: usize,
    waiting: Waiting<T>,
}

impl<T> SwitchedRules<T> {
    pub fn new(first: Rules) -> Self {
        let (rules, waiting) = (Arc::new(first.clone()), Waiting::new());
        Self { first, calls: Vec::new(), rules, last: None, delivered: 0, waiting }
    }

    /// The rules as they stand.
    pub fn rules(&self) -> Arc<Rules> {
        Arc::clone(&self.rules)
    }

    /// Notes a record, once it has been delivered or passed over, with the triggers that it `fired`.
    /// It applies each `on` and `off` that is due, and hands the other actions to `act`. Returns
    /// whether the rules have changed.
    pub fn advance(
        &mut self,
        is_delivered: bool,
        fired: impl IntoIterator<Item = (Arc<Trigger>, T)>,
        mut act: impl FnMut(Arc<Trigger>, T),
    ) -> bool {
        self.delivered = self.delivered.saturating_add(is_delivered.into());
        for (trigger, note) in fired {
            self.waiting.push(self.delivered, trigger, note);
        }
        let mut has_changed = false;
        while let Some((trigger, note)) = self.waiting.pop_due(self.delivered) {
            match trigger.action {
                Action::Switch(_) => has_changed |= self.switch(trigger),
                _ => act(trigger, note),
            }
        }
        has_changed
    }

    /// Takes an action that still waits when there will be no more records.
    pub fn pop_waiting(&mut self) -> Option<(Arc<Trigger>, T)> {
        self.waiting.pop_due(usize::MAX)
    }

    fn switch(&mut self, trigger: Arc<Trigger>) -> bool {
        if trigger.is_idempotent() && self.last.as_ref().is_some_and(|it| Arc::ptr_eq(it, &trigger))
        {
            return false;
        }
        history::append(&mut self.calls, trigger.spec());
        self.rules = Arc::new(self.first.clone().and(&self.calls));
        self.waiting.retain_in_force(self.delivered, &self.rules);
        self.last = Some(trigger);
        true
    }
}

impl SwitchedRules {
    /// Does what `advance` does, for a spec whose only actions are `on` and `off`. `watches` are those
    /// of the record's site.
    #[inline]
    pub fn observe(&mut self, record: &Record<'_>, watches: &[Watch], is_delivered: bool) -> bool {
        let fired = watches.iter().filter(|watch| watch.fires(record));
        (!watches.is_empty() || self.waiting.next_due().is_some())
            && self.advance(is_delivered, fired.map(|it| (Arc::clone(&it.trigger), ())), |_, ()| {})
    }
}
