//! A stand-in for a traced function's return type.
//!
//! The closure or async block that holds the body needs that type for `?` and for coercions, and
//! the macro cannot write it there if it has `impl Trait` in it.

use super::returned::Ending;
use core::convert::Infallible;
use core::marker::PhantomData;

/// Stands for the return type `R`.
pub struct Returns<R>(PhantomData<fn(R) -> R>);

impl<R> Returns<R> {
    #[inline(always)]
    pub fn inferred() -> Self {
        Self(PhantomData)
    }

    /// Takes the type from a reference to it.
    pub fn of(_: &R) -> Self {
        Self::inferred()
    }

    /// This is never called. To `return` it makes `R` the return type there. It takes no `self`, because
    /// only a plain argument learns its type from what the result is expected to be.
    pub fn never(_: Self) -> R {
        unreachable!()
    }

    /// Coerces its argument to the return type.
    #[inline(always)]
    pub fn coerce(self, value: R) -> R {
        value
    }

    /// The bound makes the closure `FnOnce`, so that it can return a borrow of what it captured.
    #[inline(always)]
    pub fn call(self, body: impl FnOnce() -> R) -> Returned<R> {
        Returned(body())
    }

    /// Gives the code of `ret` and `err` the types to be checked with, where it never runs.
    pub fn sample<'a>(self) -> Option<(&'a R, Ending<'a>)> {
        None
    }
}

// A derive would ask the same of `R`.
impl<R> Copy for Returns<R> {}

impl<R> Clone for Returns<R> {
    fn clone(&self) -> Self {
        *self
    }
}

/// The result of a body. The field is private, so the compiler does not see that a type with no
/// values makes the code after the call unreachable, and does not warn of it.
pub struct Returned<R>(R);

impl<R> Returned<R> {
    #[inline(always)]
    pub fn get(&self) -> &R {
        &self.0
    }

    #[inline(always)]
    pub fn into_inner(self) -> R {
        self.0
    }
}

/// Finds the output of the future that a function returns. Method lookup on `&&Returns` tries this
/// before [`IsNoFuture`].
pub trait IsFuture<R: Future> {
    #[inline(always)]
    fn __tracegate_output(&self) -> Returns<R::Output> {
        Returns::inferred()
    }

    fn __tracegate_known_output(&self) -> Returns<R::Output> {
        Returns::inferred()
    }
}

impl<R: Future> IsFuture<R> for &Returns<R> {}

/// This is for a function that hides its future behind another trait, such as `Any`.
pub trait IsNoFuture {
    /// Leaves the output to be inferred from the future's body.
    #[inline(always)]
    fn __tracegate_output<Output>(&self) -> Returns<Output> {
        Returns::inferred()
    }

    /// Gives an output that `ret` and `err` both accept, for a check that cannot see the body.
    fn __tracegate_known_output(&self) -> Returns<Result<(), Infallible>> {
        Returns::inferred()
    }
}

impl<R> IsNoFuture for Returns<R> {}

/// Refuses a `Result` from a method that `err` cannot watch. Method lookup on `&&Returns` tries
/// this before [`CannotFail`].
pub trait CanFail<R> {
    fn __tracegate_unwatched(&self)
    where
        R: Unwatched,
    {
    }
}

impl<T, E> CanFail<Result<T, E>> for &Returns<Result<T, E>> {}

pub trait CannotFail {
    fn __tracegate_unwatched(&self) {}
}

impl<R> CannotFail for Returns<R> {}

#[diagnostic::on_unimplemented(
    message = "`err` would run this method's body in a closure, which `#[track_caller]` does not reach",
    label = "put `#[trace_event]` or `#[trace(skip)]` on this method"
)]
pub trait Unwatched {}
