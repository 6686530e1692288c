//! What generated code reaches. None of it is public API, and it may change in any release.

pub use crate::__register as register;
pub use crate::catalog::private::*;
pub use crate::severity::Severity;
pub extern crate alloc;
pub use ::core;
pub use linkme;
