//! Recording what a function returned: `ret` and `err`.
//!
//! The macro cannot see types, so method lookup chooses by them. Of the traits here that have the
//! same method, it takes the first that the value fits, starting with the most references.

use super::span::Span;
use crate::engine::{self, OpenSpan};
use core::convert::Infallible;
use core::fmt::Debug;
use tracegate_catalog::private::ErrorView;
use tracegate_core::pending::PendingRecord;
use tracegate_core::record::Outcome;
use tracegate_core::value::adapters::{Debugged, Displayed};
use tracegate_core::value::{Encoded, Encoder, Field, Payload, Role, TraceValue, Type};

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

    #[inline]
    pub fn returned<T: TraceValue>(self, value: T) {
        self.end(Outcome::Returned, None, &Only::<T, false>(value));
    }

    #[cold]
    pub fn failed(self, error: ErrorView<'_>) {
        let code = error.entry().and_then(|entry| entry.code());
        self.end(Outcome::Failed, code, &Only::<_, true>(Displayed(&error.with_causes())));
    }

    /// The guard is disarmed only afterwards, so a `Debug` that panics still leaves one exit.
    #[inline]
    fn end(self, outcome: Outcome, code: Option<&'static str>, result: &dyn Payload) {
        if let Some(open) = self.0 {
            engine::exit(open, PendingRecord::exit(outcome, code, result));
        }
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

/// The type `!`, which stable Rust lets one write only as a return type.
pub type Never = <fn() -> ! as Function>::Output;

pub trait Function {
    type Output;
}

impl<R> Function for fn() -> R {
    type Output = R;
}

/// The types that the compiler gives an `impl Trait` whose body never returns.
///
/// It decides on one only after method lookup, and until then every impl seems to fit. So lookup
/// must first meet an impl that leaves the type open.
pub trait Fallback: Debug {}

impl Fallback for () {}
impl Fallback for Never {}

pub trait IsUndecided<'a, T> {
    fn __tracegate_split(&self) -> Result<&'a T, &'a Infallible>;

    fn __tracegate_value(&self) -> Debugged<'a>;
}

impl<'a, T: Fallback> IsUndecided<'a, T> for &&Probe<'a, T> {
    #[inline(always)]
    fn __tracegate_split(&self) -> Result<&'a T, &'a Infallible> {
        Ok(self.0)
    }

    #[inline(always)]
    fn __tracegate_value(&self) -> Debugged<'a> {
        Debugged(self.0)
    }
}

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
    fn __tracegate_split(&self) -> Result<&'a T, &'a Infallible>;
}

impl<'a, T> IsOther<'a, T> for Probe<'a, T> {
    #[inline(always)]
    fn __tracegate_split(&self) -> Result<&'a T, &'a Infallible> {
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

/// Records nothing of a future's output, for a function without `ret` and `err`.
#[inline(always)]
pub fn ignore<T>(_: &T, _: Ending<'_>) {}
