//! Records that come in from `log` and `tracing`.
//!
//! Those crates give a record's source location, and the types of its fields, only at run time. So
//! each `Place` is interned when it is first seen, and gets a site for each list of fields that it
//! has. From that site on, a record is routed like any other.

// Each module uses only those above it.
mod fields;
mod place;

mod interest;
mod send;

#[cfg(all(feature = "log", feature = "tracing-layer"))]
mod probe;

#[cfg(feature = "tracing-layer")]
mod layer;
#[cfg(feature = "log")]
mod logger;

#[cfg(feature = "tracing-layer")]
pub use layer::layer;
#[cfg(feature = "log")]
pub use logger::collect_log;
