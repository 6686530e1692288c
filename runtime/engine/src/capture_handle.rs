//! Starting and stopping a capture, and threads joining and leaving it.

use crate::config::capture::Capture;
use crate::process::access;
use crate::record::actions;
use crate::thread::local::{DueAction, with_thread};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use tracegate_core::record::Record;
use tracegate_os::Deadline;
use tracegate_outputs::Router;
use tracegate_spec::{Loader, Rules, SpecError, SpecSource};

#[derive(Clone)]
pub struct CaptureHandle(pub(crate) Arc<Capture>);

impl CaptureHandle {
    pub fn start(spec: &str) -> Result<Self, SpecError> {
        access::try_change(|state| {
            let index = state.layers.site_index();
            let mut loader = Loader::with_actions(&index, state.layers.actions());
            let rules = Rules::alone(&loader.load(spec));
            state.layers.notices.extend(loader.strictly(SpecSource::Call)?);
            state.captures += 1;
            state.changed();
            Ok(Self(Capture::new(rules)))
        })
    }

    /// Ends the capture, after the actions that still wait for more of its records.
    pub fn stop(&self) {
        let due =
            |(trigger, matched)| DueAction { trigger, matched, capture: Some(self.0.clone()) };
        let waiting = || std::iter::from_fn(|| self.0.rules().pop_waiting()).map(due).collect();
        actions::carry_out(with_thread(|_| waiting()).unwrap_or_default(), Deadline::NEVER);
        self.0.is_stopped.store(true, Relaxed);
        access::change(|state| {
            state.captures -= 1;
            state.changed();
        });
    }

    /// Begins to take this thread's records. Returns false if the capture takes them already.
    pub fn join(&self) -> bool {
        let has_joined = with_thread(|thread| {
            let captures = &mut thread.routers.captures;
            let is_new = !captures.iter().any(|(capture, _)| Arc::ptr_eq(capture, &self.0));
            captures.extend(is_new.then(|| (Arc::clone(&self.0), Router::new())));
            // The next record takes a new snapshot, which gives the router its routing.
            thread.generation = 0;
            is_new
        });
        has_joined == Some(true)
    }

    pub fn leave(&self) {
        with_thread(|thread| {
            thread.routers.captures.retain(|(other, _)| !Arc::ptr_eq(other, &self.0))
        });
    }

    pub fn records(&self) -> Vec<Record<'static>> {
        // With the thread's state borrowed, an allocator that traces cannot wait for the capture's lock.
        with_thread(|_| self.0.records()).unwrap_or_default()
    }
}
