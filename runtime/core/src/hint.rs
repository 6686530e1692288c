//! Hints for the optimiser.

/// Moves the branch that calls it out of the hot code, without making what that calls cold too.
#[cold]
#[inline(always)]
pub fn unlikely() {}
