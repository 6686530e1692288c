//! A spec that its own triggers change, such as that of a capture or of a stored trace.

use super::waiting::Waiting;
use super::watch::Watch;
use crate::action::Action;
use crate::directive::Trigger;
use crate::history::History;
use crate::rules::Rules;
use std::sync::Arc;
use tracegate_core::record::Record;

/// `T` is what the caller notes at a match, for the actions that it carries out itself.
pub struct SwitchedRules<T = ()> {
    first: Rules,
    /// What `on` and `off` have applied.
    history: History,
    rules: Arc<Rules>,
    delivered: usize,
    waiting: Waiting<T>,
}

impl<T> SwitchedRules<T> {
    pub fn new(first: Rules) -> Self {
        let (rules, waiting) = (Arc::new(first.clone()), Waiting::new());
        Self { first, history: History::default(), rules, delivered: 0, waiting }
    }

    /// The current rules.
    pub fn rules(&self) -> Arc<Rules> {
        Arc::clone(&self.rules)
    }

    /// Notes a record, once it has been delivered or rejected, with the triggers that it `fired`.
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
        let has_changed = self.history.switch(trigger);
        if has_changed {
            self.rules = Arc::new(self.first.clone().and(&self.history.directives));
            self.waiting.retain_in_force(self.delivered, &self.rules);
        }
        has_changed
    }
}

impl SwitchedRules {
    /// Does what `advance` does, for a spec whose only actions are `on` and `off`. `watches` are those
    /// of the record's site, and `enter` is that of an `exit`, if it was kept.
    #[inline]
    pub fn observe(
        &mut self,
        record: &Record<'_>,
        enter: Option<&Record<'_>>,
        watches: &[Watch],
        is_delivered: bool,
    ) -> bool {
        let fired = watches.iter().filter(|watch| watch.fires(record, enter));
        let fired = fired.map(|watch| (Arc::clone(&watch.trigger), ()));
        (!watches.is_empty() || self.waiting.next_due().is_some())
            && self.advance(is_delivered, fired, |_, ()| {})
    }
}
