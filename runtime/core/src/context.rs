//! The scopes that `context()` opens on a thread.
//!
//! Guards can be dropped in any order, and a future takes its scopes along between polls. So each
//! scope keeps what it sets, and the context that sites read is worked out again after each change.

use crate::site::UnitCycle;
use crate::sync::keeping_last_error;
use alloc::{boxed::Box, vec::Vec};
use core::cell::{Cell, RefCell};
use core::task::Poll;

/// More scopes than this are not kept on the stack, so that forgotten guards take little memory.
const DEEPEST: usize = 4096;

std::thread_local! {
    // These have no destructor, so other destructors can still trace.
    static CONTEXT: Cell<UnitCycle> = const { Cell::new(UnitCycle::NONE) };
    // The outermost scope, if it is not on the stack.
    static BASE: Cell<UnitCycle> = const { Cell::new(UnitCycle::NONE) };
    static PUSHES: Cell<u64> = const { Cell::new(0) };
    static STACK: RefCell<Stack> = const { RefCell::new(Stack(Vec::new())) };
}

/// The unit and cycle that this thread gives to sites that have none of their own.
#[inline(always)]
pub fn context() -> UnitCycle {
    keeping_last_error(|| CONTEXT.get())
}

#[inline(always)]
fn set_context(context: UnitCycle) {
    keeping_last_error(|| CONTEXT.with(|current| current.set(context)));
}

/// The open scopes, outermost first.
struct Stack(Vec<Scope>);

struct Scope {
    id: u64,
    /// The value of `pushes()` when it was last put on the stack.
    pushed_at: u64,
    own: UnitCycle,
    /// What it sets, and what those around it set.
    merged: UnitCycle,
}

/// Changes the stack. It returns `None` in a late destructor, and in an allocator that `change` calls.
#[inline]
fn with_stack<T>(change: impl FnOnce(&mut Stack) -> T) -> Option<T> {
    keeping_last_error(|| STACK.try_with(|stack| Some(change(&mut *stack.try_borrow_mut().ok()?))))
        .ok()?
}

/// How many scopes this thread has opened or resumed.
#[inline(always)]
fn pushes() -> u64 {
    keeping_last_error(|| PUSHES.get())
}

impl Stack {
    /// Adds a scope, and leaves the context to the caller.
    #[inline]
    fn push(&mut self, id: u64, own: UnitCycle, merged: UnitCycle) {
        let pushed_at = PUSHES.replace(pushes() + 1);
        self.0.push(Scope { id, pushed_at, own, merged });
    }

    #[inline]
    fn edit(&mut self, id: u64, edit: impl Fn(UnitCycle) -> UnitCycle) {
        match self.0.last_mut() {
            Some(last) if last.id == id => {
                (last.own, last.merged) = (edit(last.own), edit(last.merged));
                set_context(last.merged);
            }
            _ => self.change(id, &|scopes, at| scopes[at].own = edit(scopes[at].own)),
        }
    }

    #[inline]
    fn remove(&mut self, id: u64) {
        if self.0.last().is_some_and(|last| last.id == id) {
            self.0.pop();
            set_context(self.0.last().map_or_else(|| BASE.get(), |scope| scope.merged));
        } else {
            self.change(id, &|scopes, at| _ = scopes.remove(at));
        }
    }

    /// Changes a scope that has others inside it. A suspended future's scopes are not found here.
    #[cold]
    fn change(&mut self, id: u64, change: &dyn Fn(&mut Vec<Scope>, usize)) {
        if let Some(position) = self.0.iter().rposition(|scope| scope.id == id) {
            change(&mut self.0, position);
            self.merge_from(position);
        }
    }

    /// Works out the context after a change at `position`.
    fn merge_from(&mut self, position: usize) {
        let (outer, inner) = self.0.split_at_mut(position);
        let mut merged = outer.last().map_or_else(|| BASE.get(), |scope| scope.merged);
        for scope in inner {
            merged = scope.own.or(merged);
            scope.merged = merged;
        }
        set_context(merged);
    }
}

/// An open scope, which ends when this is dropped. It must stay on its thread.
#[derive(Debug)]
pub struct ContextScope {
    /// Without an id the scope is not on the stack, and simply restores `outer`.
    id: Option<u64>,
    outer: UnitCycle,
}

impl ContextScope {
    #[inline]
    pub fn open() -> Self {
        let outer = context();
        let id = pushes();
        let pushed = with_stack(|stack| {
            (stack.0.len() < DEEPEST).then(|| stack.push(id, UnitCycle::NONE, outer))
        });
        Self { id: pushed.flatten().map(|()| id), outer }
    }

    /// Changes what the scope sets.
    #[inline]
    pub fn edit(&self, edit: impl Fn(UnitCycle) -> UnitCycle) {
        if self.id.and_then(|id| with_stack(|stack| stack.edit(id, &edit))).is_none() {
            set_context(edit(context()));
        }
    }
}

impl Drop for ContextScope {
    #[inline]
    fn drop(&mut self) {
        if self.id.and_then(|id| with_stack(|stack| stack.remove(id))).is_none() {
            set_context(self.outer);
        }
    }
}

/// A scope that sets a unit, and needs no allocation on a thread that has never had another scope.
pub struct UnitScope(Option<ContextScope>);

impl UnitScope {
    pub fn open(unit: UnitCycle) -> Self {
        if pushes() == 0 && context().shape == 0 {
            set_base(unit);
            return Self(None);
        }
        let scope = ContextScope::open();
        scope.edit(|own| unit.or(own));
        Self(Some(scope))
    }
}

impl Drop for UnitScope {
    fn drop(&mut self) {
        if self.0.is_none() {
            set_base(UnitCycle::NONE);
        }
    }
}

fn set_base(base: UnitCycle) {
    keeping_last_error(|| BASE.set(base));
    if pushes() == 0 || with_stack(|stack| stack.merge_from(0)).is_none() {
        set_context(base);
    }
}

/// The scopes that a future had open when its last poll ended.
#[derive(Default)]
#[expect(clippy::box_collection, reason = "every traced future holds this, and few have scopes")]
pub struct TaskContext(Option<Box<Vec<Scope>>>);

impl TaskContext {
    /// Runs a poll with the future's scopes on the stack, and takes them off if it is pending.
    #[inline(always)]
    pub fn around<T>(&mut self, poll: impl FnOnce() -> Poll<T>) -> Poll<T> {
        let before = pushes();
        if self.0.is_some() {
            self.resume();
        }
        let poll = poll();
        if pushes() != before && poll.is_pending() {
            self.suspend(before);
        }
        poll
    }

    #[cold]
    fn resume(&mut self) {
        if let Some(scopes) = &mut self.0 {
            with_stack(|stack| {
                for Scope { id, own, .. } in scopes.drain(..) {
                    set_context(own.or(context()));
                    stack.push(id, own, context());
                }
            });
        }
    }

    /// Takes off the scopes that were pushed since `pushes()` was `before`.
    #[cold]
    fn suspend(&mut self, before: u64) {
        with_stack(|stack| {
            let first = stack.0.partition_point(|scope| scope.pushed_at < before);
            if first < stack.0.len() {
                self.0.get_or_insert_default().extend(stack.0.drain(first..));
                stack.merge_from(first);
            }
        });
    }
}
