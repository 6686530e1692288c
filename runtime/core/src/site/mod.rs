//! Trace sites: the statics that the macros leave in the user's code, and what they are about.

#[cfg(feature = "hosted")]
mod bounds;
#[cfg(feature = "hosted")]
mod cache;
mod callsite;
#[cfg(feature = "hosted")]
pub mod collected;
pub mod gate;
mod hit;
mod limiter;
mod lists;
mod metadata;
mod subsystem;
pub mod unit_cycle;

pub use callsite::{Site, SiteKind};
pub use hit::Hit;
pub use limiter::{Limit, Limiter};
pub use lists::*;
pub use metadata::{CategorySet, Location, Metadata};
pub use subsystem::{Category, Subsystem, TRACING, all_bits};
pub use unit_cycle::UnitCycle;
