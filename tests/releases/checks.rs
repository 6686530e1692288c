//! What each release's `api.rs` states its promises with.

use core::panic::{RefUnwindSafe, UnwindSafe};

/// Each type must meet the bounds.
macro_rules! implement {
    ([$($ty:ty),+]: $($bounds:tt)+) => {{
        fn check<Checked: ?Sized + $($bounds)+>() {}
        $(check::<$ty>();)+
    }};
}

/// Each expression must have exactly that type.
macro_rules! typed {
    ($($expression:expr => $ty:ty;)+) => {$({
        let found = core::marker::PhantomData;
        fn type_of<T>(_: T, _: core::marker::PhantomData<fn(T) -> T>) {}
        type_of($expression, found);
        let _: core::marker::PhantomData<fn($ty) -> $ty> = found;
    })+};
}

/// The auto traits of a type that stays on its thread.
pub trait Local: Unpin + UnwindSafe + RefUnwindSafe {}
impl<T: Unpin + UnwindSafe + RefUnwindSafe> Local for T {}

/// All the auto traits.
pub trait Shared: Local + Send + Sync {}
impl<T: Local + Send + Sync> Shared for T {}
