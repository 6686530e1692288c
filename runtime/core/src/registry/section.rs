//! On Linux a list is an ELF section, whose ends the linker names `__start_NAME` and `__stop_NAME`.
//!
//! linkme works the same way, but it checks each entry's type with a function and two closures,
//! which would make a site take 60% longer to compile.
#![allow(unsafe_code)]

/// Whether the linker gathers the lists on this target.
pub const EXISTS: bool = true;

/// A list. It holds the function that finds its entries.
pub struct Section<T: 'static>(pub fn() -> &'static [T]);

impl<T> core::ops::Deref for Section<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        (self.0)()
    }
}

#[doc(hidden)]
#[macro_export]
macro_rules! list {
    ($name:ident) => {
        #[doc(hidden)]
        #[allow(unsafe_code)]
        pub static $name: $crate::registry::target::Section<$name> =
            $crate::registry::target::Section(|| {
                // The section must exist even if nothing is registered.
                #[used]
                #[unsafe(link_section = stringify!($name))]
                static mut NOTHING: [$name; 0] = [];

                // These have no size, or the compiler could assume that their addresses differ.
                unsafe extern "Rust" {
                    #[link_name = concat!("__start_", stringify!($name))]
                    static START: [$name; 0];
                    #[link_name = concat!("__stop_", stringify!($name))]
                    static STOP: [$name; 0];
                }
                let (start, stop) = (&raw const START, &raw const STOP);
                let count = (stop.addr() - start.addr()) / size_of::<$name>();
                // SAFETY: only `entry!` adds to the section, and it adds immutable statics of
                // this one type, which leave no gaps between them.
                unsafe { core::slice::from_raw_parts(start.cast(), count) }
            });
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! entry {
    ($list:path, $name:ident = $value:expr) => {
        #[used]
        #[unsafe(link_section = ::core::stringify!($name))]
        static __TRACEGATE_ENTRY: $list = $value;
    };
}
