//! Stands in for the dynamic loader on targets where shared libraries are not recognised.

/// Does nothing, and returns false.
pub fn pin_library(_address: *const ()) -> bool {
    false
}
