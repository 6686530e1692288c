//! Trace sites: the statics that the macros leave in the user's code, and what they are about.

#[cfg(feature = "std")]
mod bounds;
#[cfg(feature = "std")]
mod cache;
mod callsite;
#[cfg(feature = "std")]
mod class;
pub mod collected;
pub mod gate;
mod hit;
mod limiter;
mod lists;
mod metadata;
mod subsystem;
pub mod unit_cycle;

pub use callsite::{Site, SiteKind};
#[cfg(feature = "std")]
pub use class::Class;
pub use hit::Hit;
pub use limiter::{Limit, Limiter};
pub use lists::*;
pub use metadata::{CategorySet, Location, Metadata};
pub use subsystem::{Category, Subsystem, TRACING, all_bits};
pub use unit_cycle::UnitCycle;
