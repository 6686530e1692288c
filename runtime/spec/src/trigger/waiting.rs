//! The actions that wait, by `after=N`, for more records to be delivered.

use crate::directive::Trigger;
use crate::rules::Rules;
use std::collections::VecDeque;
use std::sync::Arc;

/// Past this many waiting actions, a match is ignored.
pub const MOST_WAITING: usize = 65_536;

/// Time here is the number of records that have been delivered, which the caller counts. `T` is what
/// the caller noted at the match.
pub struct Waiting<T> {
    /// Each action with when it is due, in that order, and then in the order of the matches.
    queue: VecDeque<(usize, Arc<Trigger>, T)>,
}

impl<T> Waiting<T> {
    #[expect(clippy::new_without_default)]
    pub const fn new() -> Self {
        Self { queue: VecDeque::new() }
    }

    /// Adds the action of a trigger that matches `now`. Returns false if too many wait already.
    pub fn push(&mut self, now: usize, trigger: Arc<Trigger>, note: T) -> bool {
        let after = trigger.timing.after;
        let has_room = after == 0 || self.queue.len() < MOST_WAITING;
        if has_room {
            let due = now.saturating_add(after);
            let position = self.queue.partition_point(|(earlier, ..)| *earlier <= due);
            self.queue.insert(position, (due, trigger, note));
        }
        has_room
    }

    /// When the first action is due.
    pub fn next_due(&self) -> Option<usize> {
        self.queue.front().map(|(due, ..)| *due)
    }

    /// Takes the first action that is due `now`. At `usize::MAX`, all are.
    pub fn pop_due(&mut self, now: usize) -> Option<(Arc<Trigger>, T)> {
        self.next_due().filter(|due| *due <= now)?;
        self.queue.pop_front().map(|(_, trigger, note)| (trigger, note))
    }

    /// Drops the actions that are not yet due, if `rules` no longer has their triggers.
    pub fn retain_in_force(&mut self, now: usize, rules: &Rules) {
        self.queue.retain(|(due, trigger, _)| {
            *due <= now || rules.triggers().iter().any(|kept| kept.text == trigger.text)
        });
    }
}
