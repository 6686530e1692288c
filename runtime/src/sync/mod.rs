//! Sharing between threads with no lock and no `std`.

mod list;
mod static_ref;
mod wide;

pub(crate) use list::{Linked, List};
pub(crate) use static_ref::StaticRef;
pub(crate) use wide::Wide;
