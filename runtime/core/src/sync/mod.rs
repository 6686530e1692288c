//! Types that threads and interrupts share with no lock.

pub mod atomic;
mod atomic_u64;
mod last_error;
mod list;
mod static_ref;

pub use atomic_u64::AtomicU64;
pub use last_error::keeping_last_error;
#[cfg(feature = "alloc")]
pub use list::LeakedList;
pub use list::{Linked, List};
pub use static_ref::StaticRef;
