//! What each thread keeps, and the guards against tracing from inside tracegate.

use super::capturing::Capturing;
use super::config::{self, Config};
use super::hooks;
use super::plan::Plans;
use super::stack::Spans;
use super::state::State;
use crate::os::clock::Clock;
use crate::os::{Deadline, KeptErrno, Thread};
use crate::output::Lanes;
use crate::site::Place;
use core::cell::{Cell, RefCell, RefMut};
use core::mem::{self, ManuallyDrop};
use core::ops::{Deref, DerefMut};
use std::sync::{Arc, Mutex, MutexGuard};
use std::vec::Vec;

/// How deep records may nest through the `Debug` of each other's arguments.
const DEEPEST: u8 = 16;

static STATE: Mutex<Option<State>> = Mutex::new(None);

std::thread_local! {
    /// It has no destructor, so it is there for other destructors, and costs no check to reach.
    static LOCAL: Local = const {
        Local {
            context: Cell::new(Place::NONE),
            depth: Cell::new(0),
            holds_state: Cell::new(false),
            is_ending: Cell::new(false),
            view: RefCell::new(ManuallyDrop::new(View::new())),
        }
    };
    static REAPER: Reaper = const { Reaper };
}

pub(crate) struct Local {
    pub context: Cell<Place>,
    depth: Cell<u8>,
    holds_state: Cell<bool>,
    is_ending: Cell<bool>,
    /// Borrowed while a record is on its way, which is how re-entry shows.
    pub(super) view: RefCell<ManuallyDrop<View>>,
}

pub(super) struct View {
    /// Of `config`; zero if it has to be taken again whatever happens.
    pub generation: usize,
    pub config: Option<Arc<Config>>,
    pub plans: Plans,
    pub lanes: Lanes,
    pub clock: Clock,
    pub thread: Thread,
    pub spans: Spans,
    pub captures: Vec<Arc<Capturing>>,
}

/// `use_it` runs outside `LocalKey::with`, which the compiler will not inline around much code.
#[inline(always)]
#[allow(unsafe_code)]
pub(crate) fn with_local<T>(use_it: impl FnOnce(&Local) -> T) -> T {
    let local = LOCAL.with(core::ptr::from_ref);
    // SAFETY: the value lives as long as this thread, and the reference cannot outlive the call.
    use_it(unsafe { &*local })
}

impl Local {
    /// Whether this thread is inside tracegate already.
    pub(super) fn is_busy(&self) -> bool {
        self.holds_state.get() || self.view.try_borrow_mut().is_err()
    }

    /// `None` on re-entry. The view may be out of date.
    #[inline]
    pub(super) fn with_view<T>(&self, use_it: impl FnOnce(&mut View) -> T) -> Option<T> {
        Some(use_it(&mut self.lend_view()?.view))
    }

    #[inline(always)]
    fn lend_view(&self) -> Option<Lent<'_>> {
        let view = self.view.try_borrow_mut().ok().filter(|_| !self.holds_state.get())?;
        Some(Lent { view, is_ending: &self.is_ending, _errno: KeptErrno::new() })
    }

    /// Runs the user's formatting, which may trace in its turn. `None` if that has gone too deep,
    /// or if its record could not be delivered anyway.
    #[inline]
    pub(super) fn nested(&self, format: impl FnOnce()) -> Option<()> {
        struct Restore<'a>(&'a Cell<u8>, u8);
        impl Drop for Restore<'_> {
            fn drop(&mut self) {
                self.0.set(self.1);
            }
        }
        let depth = Some(self.depth.get()).filter(|depth| *depth < DEEPEST && !self.is_busy())?;
        let _restore = Restore(&self.depth, depth);
        self.depth.set(depth + 1);
        format();
        Some(())
    }

    /// In the child of a `fork`. See `State::abandon_outputs`.
    pub(super) fn abandon_view(&self) {
        if let Ok(mut view) = self.view.try_borrow_mut() {
            let spans = mem::replace(&mut view.spans, Spans::new());
            *view = ManuallyDrop::new(View { spans, ..View::new() });
        }
    }
}

struct Lent<'a> {
    view: RefMut<'a, ManuallyDrop<View>>,
    is_ending: &'a Cell<bool>,
    _errno: KeptErrno,
}

impl Drop for Lent<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        if self.is_ending.get() {
            self.view.release();
        }
    }
}

impl View {
    const fn new() -> Self {
        Self {
            generation: 0,
            config: None,
            plans: Plans::new(),
            lanes: Lanes::new(),
            clock: Clock::new(),
            thread: Thread::UNKNOWN,
            spans: Spans::new(),
            captures: Vec::new(),
        }
    }

    /// Brings the view up to date. It has a `config` afterwards.
    #[inline]
    pub(super) fn refresh(&mut self) {
        if self.generation != config::generation() {
            self.take_config();
        }
    }

    #[cold]
    fn take_config(&mut self) {
        let Some(config) = Locked::new(Deadline::NEVER).map(|mut state| state.config()) else {
            return;
        };
        if self.thread.name.is_empty() {
            let is_ending = REAPER.try_with(|_| {}).is_err();
            self.thread = Thread::current(self.thread.id, is_ending);
        }
        if self.config.as_ref().is_none_or(|old| old.outputs.serial != config.outputs.serial) {
            self.lanes = Lanes::new();
        }
        self.plans.clear();
        // If the hook cannot be installed now, the next record tries again.
        let needs_hook = config.has_sinks || config.outputs.hold_records();
        self.generation = if needs_hook && !hooks::watch_panics() { 0 } else { config.generation };
        self.config = Some(config);
    }

    /// Gives back what the thread holds, but for the little that keeps its records consistent.
    fn release(&mut self) {
        let View { thread, clock, spans, .. } = mem::replace(self, Self::new());
        (self.thread.id, self.clock) = (thread.id, clock);
        if spans.current() != 0 {
            self.spans = spans;
        }
    }
}

/// Stands in for the destructor that `LOCAL` lacks.
struct Reaper;

impl Drop for Reaper {
    fn drop(&mut self) {
        with_local(|local| {
            local.is_ending.set(true);
            local.with_view(|_| {});
        });
    }
}

/// The lock on the state. While a thread has it, whatever that thread traces counts as re-entry.
pub(super) struct Locked(MutexGuard<'static, Option<State>>);

impl Locked {
    /// `None` if this thread has the lock already, or the deadline passes.
    pub(super) fn new(deadline: Deadline) -> Option<Self> {
        if with_local(|local| local.holds_state.get()) {
            return None;
        }
        let guard = deadline.lock(&STATE)?;
        with_local(|local| local.holds_state.set(true));
        let mut locked = Self(guard);
        if locked.0.is_none() {
            *locked.0 = Some(State::from_environment());
            hooks::watch_process();
        }
        Some(locked)
    }
}

impl Deref for Locked {
    type Target = State;

    fn deref(&self) -> &State {
        self.0.as_ref().expect("the state is made when it is first locked")
    }
}

impl DerefMut for Locked {
    fn deref_mut(&mut self) -> &mut State {
        self.0.as_mut().expect("the state is made when it is first locked")
    }
}

impl Drop for Locked {
    fn drop(&mut self) {
        with_local(|local| local.holds_state.set(false));
    }
}
