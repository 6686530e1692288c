//! Sections in ELF, where the linker names the ends of a section `__start_NAME` and `__stop_NAME`.
//!
//! Before Rust 1.89, `#[used]` does not stop lld from discarding a section that only those symbols
//! refer to. lld makes an exception for names that begin with `__libc_`, so these names do.

/// Whether the linker gathers the lists on this target.
pub const EXISTS: bool = true;

#[doc(hidden)]
#[macro_export]
macro_rules! entry {
    ($name:ident, $entry:expr) => {
        #[used]
        #[unsafe(link_section = ::core::concat!("__libc_tracegate_", ::core::stringify!($name)))]
        static __TRACEGATE_ENTRY: $crate::registry::Entry = $entry;
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! section {
    ($name:ident) => {{
        unsafe extern "C" {
            #[link_name = concat!("__start___libc_tracegate_", stringify!($name))]
            static START: u8;
            #[link_name = concat!("__stop___libc_tracegate_", stringify!($name))]
            static STOP: u8;
        }
        let (start, stop) = (&raw const START, &raw const STOP);
        // SAFETY: only `entry!` adds to the section.
        unsafe { $crate::registry::Entry::between(start.cast(), stop.cast()) }
    }};
}
