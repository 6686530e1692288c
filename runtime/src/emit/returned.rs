//! Recording what a function returned: `ret` and `err`.
//!
//! The macro cannot see types, so method lookup chooses by them. Of the traits here that have the
//! same method, it takes the first that the value fits, starting with the most references.

use super::span::Span;
use core::fmt::Debug;
use core::marker::PhantomData;
use tracegate_catalog::private::ErrorView;
use tracegate_core::record::Outcome;
use tracegate_core::value::adapters::{Debugged, Displayed};
use tracegate_core::value::{Encoded, Encoder, Field, Role, TraceValue, Type};
use tracegate_engine::{self as engine, OpenSpan};

/// Stands for a function's return type, which the closure or async block that holds its body needs
/// for `?` and coercions, and which cannot be written there if it has `impl Trait` in it.
pub struct Returns<R>(PhantomData<fn(R) -> R>);

impl<R> Returns<R> {
    #[inline(always)]
    pub fn inferred() -> Self {
        Self(PhantomData)
    }

    /// This is never called. To `return` it ties `R` to the return type there. It takes no `self`, because
    /// only a plain argument learns its type from what the result is expected to be.
    pub fn never(_: Self) -> R {
        unreachable!()
    }

    /// The bound makes the closure `FnOnce`, so that it can return a borrow of what it captured.
    #[inline(always)]
    pub fn call(self, body: impl FnOnce() -> R) -> R {
        body()
    }

    #[inline(always)]
    pub fn output(self) -> Returns<R::Output>
    where
        R: Future,
    {
        Returns::inferred()
    }
}

// These are not derived, because a derive would ask the same traits of `R`.
impl<R> Copy for Returns<R> {}

impl<R> Clone for Returns<R> {
    fn clone(&self) -> Self {
        *self
    }
}

/// Returns the way to record a function's result, if its span is on.
#[inline(always)]
pub fn ending(span: &mut Span) -> Option<Ending<'_>> {
    Ending::of(&mut span.open)
}

/// A span that is about to end with a result.
pub struct Ending<'a>(&'a mut Option<OpenSpan>);

impl<'a> Ending<'a> {
    #[inline(always)]
    pub(super) fn of(open: &'a mut Option<OpenSpan>) -> Option<Self> {
        open.is_some().then_some(Self(open))
    }

    #[inline(never)]
    pub fn returned<T: TraceValue>(self, value: T) {
        self.end(Outcome::Returned, None, &Only::<T, false>(value));
    }

    #[cold]
    pub fn failed(self, error: ErrorView<'_>) {
        let code = error.entry().and_then(|entry| entry.code());
        self.end(Outcome::Failed, code, &Only::<_, true>(Displayed(&error.message())));
    }

    /// The guard is disarmed only afterwards, so a `Debug` that panics still leaves one exit.
    fn end<T: TraceValue>(self, outcome: Outcome, code: Option<&'static str>, result: &T) {
        self.0.as_ref().inspect(|open| engine::exit(open, outcome, code, result));
        *self.0 = None;
    }
}

/// A group of one field, `ret` or `err`.
struct Only<T, const IS_ERROR: bool>(T);

impl<T: TraceValue, const IS_ERROR: bool> TraceValue for Only<T, IS_ERROR> {
    const TYPE: &'static Type = &Type::Group(
        &[Field {
            name: const { if IS_ERROR { "err" } else { "ret" } },
            ty: T::TYPE,
            role: Role::Plain,
        }],
        None,
    );

    #[inline]
    fn encode<E: Encoder>(&self, out: &mut E) -> Encoded {
        self.0.encode(out)
    }
}

pub struct Probe<'a, T>(pub &'a T);

/// An error that cannot be.
#[derive(Debug)]
pub enum Never {}

pub trait IsResult<'a> {
    type Split;

    fn __tracegate_split(&self) -> Self::Split;
}

impl<'a, T, E> IsResult<'a> for &Probe<'a, Result<T, E>> {
    type Split = Result<&'a T, &'a E>;

    #[inline(always)]
    fn __tracegate_split(&self) -> Self::Split {
        self.0.as_ref()
    }
}

pub trait IsOther<'a, T> {
    fn __tracegate_split(&self) -> Result<&'a T, &'a Never>;
}

impl<'a, T> IsOther<'a, T> for Probe<'a, T> {
    #[inline(always)]
    fn __tracegate_split(&self) -> Result<&'a T, &'a Never> {
        Ok(self.0)
    }
}

pub trait IsStored {
    fn __tracegate_value(&self) -> impl TraceValue;
}

impl<T: TraceValue> IsStored for &Probe<'_, T> {
    #[inline(always)]
    fn __tracegate_value(&self) -> impl TraceValue {
        self.0.detached()
    }
}

pub trait IsFormatted<'a, T> {
    fn __tracegate_value(&self) -> Debugged<'a>
    where
        T: Printable;
}

impl<'a, T> IsFormatted<'a, T> for Probe<'a, T> {
    #[inline(always)]
    fn __tracegate_value(&self) -> Debugged<'a>
    where
        T: Printable,
    {
        Debugged(self.0.as_debug())
    }
}

#[diagnostic::on_unimplemented(
    message = "`ret` cannot record a `{Self}`",
    label = "derive `Debug` or `TraceValue` for it, or remove `ret`"
)]
pub trait Printable {
    fn as_debug(&self) -> &dyn Debug;
}

#[diagnostic::do_not_recommend]
impl<T: Debug> Printable for T {
    fn as_debug(&self) -> &dyn Debug {
        self
    }
}

/// What `err` needs a function to return.
#[diagnostic::on_unimplemented(
    message = "`err` needs a function that returns a `Result`, not `{Self}`",
    label = "remove `err`, or write `ret` to record this value"
)]
pub trait Fallible {}

#[diagnostic::do_not_recommend]
impl<T, E> Fallible for Result<T, E> {}

#[inline(always)]
pub fn fallible(_: &impl Fallible) {}
