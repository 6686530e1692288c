//! Lists on the other targets that linkme knows.

#[cfg(feature = "std")]
pub(crate) const EXISTS: bool = true;

pub use linkme;

macro_rules! list {
    ($name:ident) => {
        #[doc(hidden)]
        #[linkme::distributed_slice]
        pub static $name: [$name];
    };
}
pub(crate) use list;

#[doc(hidden)]
#[macro_export]
macro_rules! __register {
    ($list:ident = $value:expr) => {
        #[$crate::__private::registry::linkme::distributed_slice($crate::__private::$list)]
        #[linkme(crate = $crate::__private::registry::linkme)]
        static __TRACEGATE_ENTRY: $crate::__private::$list = $value;
    };
}
