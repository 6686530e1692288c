//! Lists that stay empty, for a target that neither `section.rs` nor `with_linkme.rs` serves.

/// Whether the linker gathers the lists on this target.
pub const EXISTS: bool = false;

#[doc(hidden)]
#[macro_export]
macro_rules! list {
    ($name:ident) => {
        #[doc(hidden)]
        pub static $name: [$name; 0] = [];
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! entry {
    ($list:path, $name:ident = $value:expr) => {
        static __TRACEGATE_ENTRY: $list = $value;
    };
}
