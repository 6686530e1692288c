//! What each thread keeps, and the guards against tracing from inside tracegate.

use super::span_stack::SpanStack;
use crate::config::capture::Capture;
use crate::config::snapshot::Config;
use crate::config::waiting::Match;
use std::cell::{Cell, RefCell, RefMut};
use std::mem::{self, ManuallyDrop};
use std::sync::Arc;
use tracegate_core::sync::keeping_last_error;
use tracegate_os::clock::Clock;
use tracegate_os::{self as os, KeptErrno, Thread};
use tracegate_outputs::Router;
use tracegate_spec::trigger::Trigger;

/// How deep records may nest through the `Debug` of each other's arguments.
const DEEPEST: u8 = 16;

thread_local! {
    /// This has no destructor, so other destructors can still trace, and reaching it costs no check.
    static LOCAL: Local = const {
        Local {
            deferred: Cell::new(None),
            depth: Cell::new(0),
            holds_state_lock: Cell::new(false),
            is_ending: Cell::new(false),
            state: RefCell::new(ManuallyDrop::new(ThreadState::new())),
        }
    };
    static DESTRUCTOR: Destructor = const { Destructor };
}

pub(crate) struct Local {
    /// What was asked for on re-entry, and waits until `state` is no longer borrowed.
    deferred: Cell<Option<fn()>>,
    /// How many records are having their arguments formatted.
    depth: Cell<u8>,
    pub holds_state_lock: Cell<bool>,
    is_ending: Cell<bool>,
    /// This is borrowed while a record is dispatched. A record that finds it borrowed is re-entry.
    pub state: RefCell<ManuallyDrop<ThreadState>>,
}

pub(crate) struct ThreadState {
    /// The generation of `config`, or zero if a new snapshot is due in any case.
    pub generation: usize,
    pub config: Option<Arc<Config>>,
    pub routers: Routers,
    pub clock: Clock,
    pub identity: Thread,
    pub spans: SpanStack,
}

/// A thread offers each record to the process's spec, and to that of each capture that it is in.
pub(crate) struct Routers {
    pub process: Router,
    pub captures: Vec<(Arc<Capture>, Router)>,
    /// What their triggers have left to do, once the thread's state is no longer borrowed.
    pub due: Vec<DueAction>,
}

pub(crate) struct DueAction {
    pub trigger: Arc<Trigger>,
    pub matched: Match,
    /// The capture whose trigger it is, unless it is the process's.
    pub capture: Option<Arc<Capture>>,
}

impl Routers {
    pub fn all(&mut self) -> impl Iterator<Item = &mut Router> {
        [&mut self.process].into_iter().chain(self.captures.iter_mut().map(|(_, router)| router))
    }

    pub fn of_capture(&mut self, capture: &Arc<Capture>) -> Option<&mut Router> {
        self.captures
            .iter_mut()
            .find(|entry| Arc::ptr_eq(&entry.0, capture))
            .map(|(_, router)| router)
    }
}

/// Calls `work` outside `LocalKey::with`, which the compiler will not inline around much code.
#[inline(always)]
#[allow(unsafe_code)]
pub(crate) fn with_local<T>(work: impl FnOnce(&Local) -> T) -> T {
    let local = keeping_last_error(|| LOCAL.with(std::ptr::from_ref));
    // SAFETY: the value lives as long as this thread, and the reference cannot outlive the call.
    work(unsafe { &*local })
}

/// Calls `work` with this thread's state, which may be out of date, and keeps `errno`. Returns `None` on
/// re-entry.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn with_thread<T>(work: impl FnOnce(&mut ThreadState) -> T) -> Option<T> {
    with_local(|local| {
        let state = local.state.try_borrow_mut().ok().filter(|_| !local.holds_state_lock.get())?;
        let mut guard = Guard { state, local, _errno: KeptErrno::new() };
        Some(work(&mut guard.state))
    })
}

/// Has the thread's state freed when the thread ends, even if it never makes a record.
pub(crate) fn free_at_thread_exit() {
    let _may_be_ending = DESTRUCTOR.try_with(|_| {});
}

/// Whether this thread is handing a record to the outputs, or flushing them.
pub(crate) fn is_delivering() -> bool {
    with_local(|local| local.state.try_borrow_mut().is_err())
}

/// Chooses what to do once the call that was re-entered ends, given what was chosen before.
pub(crate) fn defer(choose: impl FnOnce(Option<fn()>) -> Option<fn()>) {
    with_local(|local| local.deferred.set(choose(local.deferred.get())));
}

#[cold]
pub(crate) fn run_deferred() {
    if let Some(work) = with_local(|local| local.deferred.take()) {
        work();
    }
}

/// Runs the user's formatting, which may trace in its turn. Returns `None` without running it if
/// that has gone too deep, or if the record could not be delivered anyway.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn run_formatting(format: impl FnOnce()) -> Option<()> {
    struct Restore<'a>(&'a Cell<u8>, u8);
    impl Drop for Restore<'_> {
        fn drop(&mut self) {
            self.0.set(self.1);
        }
    }
    with_local(|local| {
        let is_reentry = local.holds_state_lock.get() || local.state.try_borrow_mut().is_err();
        let depth = Some(local.depth.get()).filter(|depth| *depth < DEEPEST && !is_reentry)?;
        let _restore = Restore(&local.depth, depth);
        local.depth.set(depth + 1);
        format();
        Some(())
    })
}

/// Forgets this thread's outputs without dropping them, in the child of a `fork`.
pub(crate) fn abandon_outputs() {
    with_local(|local| {
        if let Ok(mut state) = local.state.try_borrow_mut() {
            let spans = mem::replace(&mut state.spans, SpanStack::new());
            *state = ManuallyDrop::new(ThreadState { spans, ..ThreadState::new() });
        }
    });
}

impl ThreadState {
    const fn new() -> Self {
        Self {
            generation: 0,
            config: None,
            routers: Routers { process: Router::new(), captures: Vec::new(), due: Vec::new() },
            clock: Clock::new(),
            identity: Thread::UNKNOWN,
            spans: SpanStack::new(),
        }
    }

    /// Makes the thread work by `config` from now on.
    pub fn set_config(&mut self, config: Arc<Config>) {
        if self.identity.name.is_empty() {
            // Touching the thread-local also registers its destructor.
            let is_ending =
                with_local(|local| local.is_ending.get()) || DESTRUCTOR.try_with(|_| {}).is_err();
            if !is_ending {
                // That is too late if the thread first traces in the destructor of a POSIX key.
                os::on_thread_exit(Some(end_thread));
            }
            self.identity = Thread::current(self.identity.id, is_ending);
        }
        self.routers.process.set_routing(Arc::clone(&config.routing));
        for (capture, router) in &mut self.routers.captures {
            router.set_routing(capture.routing(config.routing.style.clone()));
        }
        (self.generation, self.config) = (config.generation, Some(config));
    }

    /// Frees what the thread holds, except the little that keeps its later records consistent.
    fn release(&mut self) {
        let Self { identity, clock, spans, .. } = mem::replace(self, Self::new());
        (self.identity.id, self.clock) = (identity.id, clock);
        if spans.current() != 0 {
            self.spans = spans;
        }
    }
}

/// A borrow of the thread's state. Once the thread is ending, nothing else will free the state, so
/// every borrow ends by doing so.
struct Guard<'a> {
    state: RefMut<'a, ManuallyDrop<ThreadState>>,
    local: &'a Local,
    _errno: KeptErrno,
}

impl Drop for Guard<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        if self.local.deferred.get().is_some() {
            run_deferred();
        }
        if self.local.is_ending.get() {
            self.state.release();
        }
    }
}

/// Stands in for the destructor that `LOCAL` lacks.
struct Destructor;

impl Drop for Destructor {
    fn drop(&mut self) {
        os::on_thread_exit(None);
        end_thread();
    }
}

fn end_thread() {
    with_local(|local| local.is_ending.set(true));
    with_thread(|_| {});
}
