//! Tells `error!(Nic, …)` from the error `error!(Nic::Pkt, …)`.
//!
//! Only the compiler can tell `Enum::Variant` from `Module::Enum`. The macro imports such a path
//! under the name `char`, and then writes `char::__TRACEGATE_TYPE`. If the import is a variant, which has no
//! items, the compiler falls back on the primitive type, and that gets the message below.

use super::derived::{Categories, always_in};
use core::marker::PhantomData;
use tracegate_core::site::CategorySet;

/// Turns a path to a type into a value.
pub trait TypeOf {
    /// This stands for the type.
    const __TRACEGATE_TYPE: PhantomData<Self> = PhantomData;
}

impl<T> TypeOf for T {}

#[diagnostic::on_unimplemented(
    message = "this always prints, so it takes a subsystem such as `Nic`, not a category",
    label = "write the name of an enum that derives `Categories`, without a variant"
)]
pub trait IsSubsystem {
    const ALWAYS: CategorySet;
}

#[diagnostic::do_not_recommend]
impl<T: Categories> IsSubsystem for T {
    const ALWAYS: CategorySet = always_in::<T>();
}

/// Returns the set of a site that always prints, in the subsystem `T`.
pub const fn always_of<T: IsSubsystem>(_: PhantomData<T>) -> CategorySet {
    T::ALWAYS
}
