//! Carrying out `dump`, `backtrace` and `break`.

use super::backtrace;
use super::triggers;
use crate::config::capture::Capture;
use crate::process::access;
use crate::process::finish;
use crate::thread::completion::complete_text;
use crate::thread::local::{DueAction, ThreadState, with_thread};
use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use tracegate_core::record::Kind;
use tracegate_core::site::UnitCycle;
use tracegate_core::value::Buffer;
use tracegate_os::{self as os, Deadline, KeptErrno};
use tracegate_spec::trigger::Action;

/// Carries out the actions in order, and then those that their own records make due.
#[cold]
#[inline(never)]
pub(crate) fn carry_out(due: Vec<DueAction>, deadline: Deadline) {
    let (_errno, mut due) = (KeptErrno::new(), VecDeque::from(due));
    while let Some(DueAction { trigger, matched, capture }) = due.pop_front() {
        match trigger.action {
            Action::Dump { .. } => {
                access::change(|state| state.layers.check_for_ring(&trigger));
                finish::dump_from(matched.dump_start.as_ref(), deadline);
            }
            Action::Backtrace => {
                let (text, at) = (backtrace::text(), matched.unit_cycle);
                let sent = with_thread(|thread| send(thread, format_args!("{text}"), at, capture));
                due.extend(sent.flatten().unwrap_or_default());
            }
            Action::Break => {
                static HAS_WARNED: AtomicBool = AtomicBool::new(false);
                finish::flush();
                if !os::stop_in_debugger() && !HAS_WARNED.swap(true, Relaxed) {
                    let text = trigger.text.escape_debug();
                    os::print_notice(format_args!("`{text}` goes on: no debugger is attached"));
                }
            }
            // These were applied when they were due, and at the end there is nothing left to switch.
            Action::Switch(_) => {}
        }
    }
}

/// Makes the exit carry out the actions that still wait then.
pub(crate) fn finish_at_exit() {
    finish::before_exit(|deadline| {
        let waiting = access::change(|state| state.take_waiting()).unwrap_or_default();
        let due = |(trigger, matched)| DueAction { trigger, matched, capture: None };
        carry_out(waiting.into_iter().map(due).collect(), deadline);
    });
}

/// Delivers a backtrace to the capture, or else to the process's outputs. No trigger watches it, so
/// `all -> backtrace` ends. Returns the actions that waited for one more record.
fn send(
    thread: &mut ThreadState,
    text: std::fmt::Arguments<'_>,
    unit_cycle: UnitCycle,
    capture: Option<Arc<Capture>>,
) -> Option<Vec<DueAction>> {
    access::refresh(thread);
    let buffer = &mut Buffer::new();
    let (mut record, routers) =
        complete_text(thread, &backtrace::SITE, Kind::Message, text, unit_cycle, buffer);
    let router = match &capture {
        Some(capture) => routers.of_capture(capture)?,
        None => &mut routers.process,
    };
    let recipients = router.select_unconditionally(&record)?;
    router.deliver(&mut record, recipients);
    let mut due = Vec::new();
    match &capture {
        Some(capture) => triggers::advance_capture(capture, true, Vec::new(), &mut due),
        None => triggers::advance_process(router, true, Vec::new(), &mut due),
    }
    Some(due)
}
