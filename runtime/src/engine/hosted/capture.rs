//! Starting and stopping a capture, and threads joining it.

use super::capturing::Capturing;
use super::control;
use super::local::with_local;
use crate::record::Record;
use crate::spec::{Loader, Rules, Source, SpecError};
use std::sync::Arc;
use std::vec::Vec;

#[derive(Clone)]
pub(crate) struct Handle(Arc<Capturing>);

impl Handle {
    pub(crate) fn start(spec: &str) -> Result<Self, SpecError> {
        let mut rules = Rules::default();
        control::change(&mut |state| {
            let known = state.known();
            let mut loader = Loader::new(&known);
            rules = Rules::alone(&loader.load(spec));
            state.notices.append(&mut loader.strictly(Source::Call)?);
            state.captures += 1;
            state.changed();
            Ok(())
        })?;
        Ok(Self(Arc::new(Capturing::new(rules))))
    }

    pub(crate) fn stop(&self) {
        self.0.stop();
        control::set(&mut |state| {
            state.captures -= 1;
            state.changed();
        });
    }

    /// Begins to take this thread's records. False if it does already.
    pub(crate) fn join(&self) -> bool {
        let joined = with_local(|local| {
            local.with_view(|view| {
                let is_new = !view.captures.iter().any(|capture| Arc::ptr_eq(capture, &self.0));
                if is_new {
                    view.captures.push(Arc::clone(&self.0));
                }
                is_new
            })
        });
        joined == Some(true)
    }

    pub(crate) fn leave(&self) {
        with_local(|local| {
            local.with_view(|view| view.captures.retain(|it| !Arc::ptr_eq(it, &self.0)))
        });
    }

    pub(crate) fn records(&self) -> Vec<Record<'static>> {
        // Inside the view, so that an allocator that traces cannot wait for the capture's lock.
        with_local(|local| local.with_view(|_| self.0.records())).unwrap_or_default()
    }
}
