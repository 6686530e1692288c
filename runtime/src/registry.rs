//! Lists that the linker gathers from every crate of the program.
//!
//! They serve `help`, the checking of names, and catalog lookup. Tracing itself works without
//! them, so on a target that linkme lacks they are just empty.
//!
//! A list's name is a linker symbol, so it carries the version: two versions of this crate in one
//! program must not share one.

#[cfg(any(
    target_os = "linux",
    target_os = "android",
    target_os = "macos",
    target_os = "ios",
    target_os = "windows",
    target_os = "freebsd",
    target_os = "none",
))]
mod target {
    #[cfg(feature = "std")]
    pub(crate) const EXISTS: bool = true;

    macro_rules! declare {
        ($name:ident: $element:ty) => {
            #[doc(hidden)]
            #[linkme::distributed_slice]
            pub static $name: [$element];
        };
    }
    pub(crate) use declare;

    #[doc(hidden)]
    #[macro_export]
    macro_rules! __register {
        ($list:ident: $element:ty = $value:expr) => {
            #[$crate::__private::linkme::distributed_slice($crate::__private::$list)]
            #[linkme(crate = $crate::__private::linkme)]
            static __TRACEGATE_ENTRY: $element = $value;
        };
    }
}

#[cfg(not(any(
    target_os = "linux",
    target_os = "android",
    target_os = "macos",
    target_os = "ios",
    target_os = "windows",
    target_os = "freebsd",
    target_os = "none",
)))]
mod target {
    #[cfg(feature = "std")]
    pub(crate) const EXISTS: bool = false;

    macro_rules! declare {
        ($name:ident: $element:ty) => {
            #[doc(hidden)]
            pub static $name: [$element; 0] = [];
        };
    }
    pub(crate) use declare;

    #[doc(hidden)]
    #[macro_export]
    macro_rules! __register {
        ($list:ident: $element:ty = $value:expr) => {
            static __TRACEGATE_ENTRY: $element = $value;
        };
    }
}

#[cfg(feature = "std")]
pub(crate) use target::EXISTS;
pub(crate) use target::declare;
