//! Lists that stay empty, for a target that neither `section.rs` nor `with_linkme.rs` serves.

#[cfg(feature = "std")]
pub(crate) const EXISTS: bool = false;

macro_rules! list {
    ($name:ident) => {
        #[doc(hidden)]
        pub static $name: [$name; 0] = [];
    };
}
pub(crate) use list;

#[doc(hidden)]
#[macro_export]
macro_rules! __register {
    ($list:ident = $value:expr) => {
        static __TRACEGATE_ENTRY: $crate::__private::$list = $value;
    };
}
