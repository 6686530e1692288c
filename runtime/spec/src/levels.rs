//! Which sites of `log` and `tracing` the rules may select, judged before those sites have run.

use crate::directive::{Rule, Selector};
use crate::index::Subject;
use crate::rules::Rules;
use tracegate_core::site::Subsystem;
use tracegate_core::site::collected::Origin;
use tracegate_core::text::glob::{is_pattern, selects};

impl Rules {
    /// Whether the site is on, or a trigger watches it.
    pub fn may_want(&self, subject: Subject) -> bool {
        self.evaluate(subject).is_some()
            || self.live_triggers().any(|trigger| trigger.selection.evaluate(subject).is_some())
    }

    /// How many levels, from `error` on, may be wanted of some site of this origin, whatever its target.
    pub fn collected_levels(&self, origin: Origin) -> usize {
        // Its name is empty, so that only a rule for every subsystem turns levels off.
        let levels = origin.subsystem("");
        let wanted = self.rules.iter().fold(self.first_mask(&levels), |wanted, rule| {
            let (covered, _) = rule.edit(&levels);
            let is_for_all = rule.selector == Selector::All || !rule.on;
            wanted & if is_for_all { !covered } else { u64::MAX } | rule.reach(&levels, origin)
        });
        let watched = self.live_triggers().map(|trigger| trigger.selection.reach(&levels, origin));
        let wanted = watched.fold(wanted, |wanted, reach| wanted | reach);
        (u64::BITS - wanted.leading_zeros()) as usize
    }
}

impl Rule {
    /// The levels that this rule turns on for some target.
    fn reach(&self, levels: &Subsystem, origin: Origin) -> u64 {
        let named = |typed: &str| levels.bits_where(&|level| selects(typed, level.name));
        let is_a_level = |typed: &str| !is_pattern(typed) && named(typed) != 0;
        match (&self.selector, &self.mask) {
            _ if !self.on => 0,
            (Selector::Enum(_), _) => 0,
            (_, Some(terms)) => {
                terms.iter().fold(0, |bits, term| bits | term.bits(levels).unwrap_or(0))
            }
            (Selector::Bare(name) | Selector::Member { name, .. }, _) if is_a_level(name) => {
                named(name)
            }
            // In `tracing`, it could be the name of a span.
            (Selector::Member { name, .. }, _) if origin == Origin::Log => named(name),
            _ => levels.bits_where(&|_| true),
        }
    }
}
