//! Lists on the targets other than Linux that linkme knows.

/// Whether the linker gathers the lists on this target.
pub const EXISTS: bool = true;

pub use linkme;

#[doc(hidden)]
#[macro_export]
macro_rules! list {
    ($name:ident) => {
        #[doc(hidden)]
        #[$crate::registry::target::linkme::distributed_slice]
        #[linkme(crate = $crate::registry::target::linkme)]
        pub static $name: [$name];
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! entry {
    ($list:path, $name:ident = $value:expr) => {
        #[$crate::registry::target::linkme::distributed_slice($list)]
        #[linkme(crate = $crate::registry::target::linkme)]
        static __TRACEGATE_ENTRY: $list = $value;
    };
}
