//! The actions that wait, by `after=N`, for more records to be delivered.

use crate::language::directive::Trigger;
use crate::language::rules::Rules;
use std::collections::BTreeMap;
use std::sync::Arc;

/// Past this many waiting actions, a match is ignored.
pub const MOST_WAITING: usize = 65_536;

/// Time here is the number of records that have been delivered, which the caller counts. `T` is what
/// the caller noted at the match.
pub struct Waiting<T> {
    /// The key is when the action is due, and then the order of the matches.
    queue: BTreeMap<(usize, u64), (Arc<Trigger>, T)>,
    pushed: u64,
}

impl<T> Waiting<T> {
    #[expect(clippy::new_without_default)]
    pub const fn new() -> Self {
        Self { queue: BTreeMap::new(), pushed: 0 }
    }

    /// Adds the action of a trigger that matches `now`. Returns false if too many wait already.
    pub fn push(&mut self, now: usize, trigger: Arc<Trigger>, note: T) -> bool {
        let after = trigger.timing.after;
        let has_room = after == 0 || self.queue.len() < MOST_WAITING;
        if has_room {
            self.pushed += 1;
            self.queue.insert((now.saturating_add(after), self.pushed), (trigger, note));
        }
        has_room
    }

    /// When the first action is due.
    pub fn next_due(&self) -> Option<usize> {
        self.queue.first_key_value().map(|((due, _), _)| *due)
    }

    /// Takes the first action that is due `now`. At `usize::MAX`, all are.
    pub fn pop_due(&mut self, now: usize) -> Option<(Arc<Trigger>, T)> {
        self.queue.first_entry().filter(|first| first.key().0 <= now).map(|first| first.remove())
    }

    /// Drops the actions that are not yet due, if `rules` no longer has their triggers.
    pub fn retain_in_force(&mut self, now: usize, rules: &Rules) {
        self.queue.retain(|(due, _), (trigger, _)| {
            *due <= now || rules.triggers().iter().any(|it| it.text == trigger.text)
        });
    }
}
