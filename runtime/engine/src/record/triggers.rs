//! Matching a record against the triggers that watch its site.
//!
//! `on` and `off` are applied here, before the thread's next record. The other actions are left in
//! the thread's `due` list, because they run once its state is no longer borrowed.

use crate::config::capture::Capture;
use crate::config::state::State;
use crate::config::waiting::{self, Fired, Match};
use crate::process::access;
use crate::thread::local::DueAction;
use std::sync::Arc;
use tracegate_core::record::Record;
use tracegate_outputs::{OutputSet, Router};
use tracegate_spec::trigger::{Action, Trigger};

/// Counts a record's matches, and returns the triggers that act on it. This comes before its
/// delivery, so that a dump's `before` counts back from the record itself. The ring is among
/// `outputs`, or else among the router's own. `enter` is that of an `exit`, if it was kept.
pub(crate) fn fire(
    router: &mut Router,
    record: &Record<'_>,
    enter: Option<&Record<'_>>,
    outputs: Option<&OutputSet>,
) -> Vec<Fired> {
    let watches = router.route(record.site).map_or(&[][..], |route| &route.watches);
    let triggers: Vec<_> = watches
        .iter()
        .filter(|watch| watch.fires(record, enter))
        .map(|watch| Arc::clone(&watch.trigger))
        .collect();
    let outputs = outputs.or(router.routing().map(|routing| &*routing.outputs));
    let note = |trigger: Arc<Trigger>| {
        let dump_start = match (&trigger.action, outputs) {
            (Action::Dump { before: Some(before) }, Some(outputs)) => {
                outputs.recorders().find_map(|recorder| recorder.dump_start(*before))
            }
            _ => None,
        };
        (trigger, Match { unit_cycle: record.unit_cycle, dump_start })
    };
    triggers.into_iter().map(note).collect()
}

/// Notes a record that the process's spec has delivered or passed over, with what it `fired`.
pub(crate) fn advance_process(
    router: &Router,
    is_delivered: bool,
    fired: Vec<Fired>,
    due: &mut Vec<DueAction>,
) {
    let is_counted =
        is_delivered && router.routing().is_some_and(|routing| routing.rules.is_counting);
    if (is_counted && waiting::count_delivery()) || !fired.is_empty() {
        access::change(|state| advance(state, fired, due));
    }
}

fn advance(state: &mut State, fired: Vec<Fired>, due: &mut Vec<DueAction>) {
    let (was_idle, is_spent) =
        (state.waiting.is_empty(), fired.iter().any(|firing| firing.0.is_spent()));
    for (trigger, matched) in state.waiting.advance(fired) {
        match trigger.action {
            Action::Switch(_) => state.switch(trigger),
            _ => due.push(DueAction { trigger, matched, capture: None }),
        }
    }
    // Sites go back to their old cost when a trigger is spent, and when no action waits any more.
    if is_spent || was_idle != state.waiting.is_empty() {
        state.changed();
    }
}

/// Does the same for a capture's spec.
pub(crate) fn advance_capture(
    capture: &Arc<Capture>,
    is_delivered: bool,
    fired: Vec<Fired>,
    due: &mut Vec<DueAction>,
) {
    let has_changed = capture.rules().advance(is_delivered, fired, |trigger, matched| {
        due.push(DueAction { trigger, matched, capture: Some(Arc::clone(capture)) });
    });
    if has_changed {
        access::change(State::changed);
    }
}
