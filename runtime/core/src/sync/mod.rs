//! Types that threads share with no lock and no `std`.

mod atomic_u64;
mod list;
mod static_ref;

pub use atomic_u64::AtomicU64;
pub use list::{Linked, List};
pub use static_ref::StaticRef;
