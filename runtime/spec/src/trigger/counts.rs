//! How often a trigger has matched, and what `skip` and `times` make of that.

use crate::action::Action;
use crate::directive::{Directive, Trigger};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

impl Trigger {
    /// Counts a match, and returns whether to act on it. This is exact however many threads match.
    pub(crate) fn count_match(&self) -> bool {
        let counted =
            self.matches.fetch_update(Relaxed, Relaxed, |count| Some(count.saturating_add(1)));
        counted.is_ok_and(|earlier| earlier >= self.timing.skip && !self.is_spent_after(earlier))
    }

    /// Whether it will never act on another match.
    pub fn is_spent(&self) -> bool {
        self.is_spent_after(self.matches.load(Relaxed))
    }

    fn is_spent_after(&self, matches: usize) -> bool {
        self.timing.times.is_some_and(|times| matches.saturating_sub(self.timing.skip) >= times)
    }

    /// The spec that `on` or `off` applies. The triggers in it count from zero each time.
    pub(crate) fn spec(&self) -> Vec<Directive> {
        let Action::Switch(directives) = &self.action else { return Vec::new() };
        directives.iter().map(Directive::with_new_counts).collect()
    }

    /// Whether acting twice in a row does no more than acting once.
    pub(crate) fn is_idempotent(&self) -> bool {
        matches!(&self.action, Action::Switch(spec) if !spec.iter().any(Directive::concerns_triggers))
    }
}

/// Gives each trigger of an edited spec the counts that it had before the edit.
pub fn keep_counts(before: &[Directive], after: &mut [Directive]) {
    for directive in after {
        match directive {
            Directive::Trigger(trigger) => {
                if let Some(earlier) = find_last(&trigger.text, before) {
                    *trigger = Arc::clone(earlier);
                }
            }
            Directive::Include(file) => keep_counts(before, &mut file.directives),
            _ => {}
        }
    }
}

fn find_last<'d>(text: &str, directives: &'d [Directive]) -> Option<&'d Arc<Trigger>> {
    directives.iter().rev().find_map(|directive| match directive {
        Directive::Trigger(trigger) if trigger.text == text => Some(trigger),
        Directive::Include(file) => find_last(text, &file.directives),
        _ => None,
    })
}
