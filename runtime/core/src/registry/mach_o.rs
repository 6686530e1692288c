//! Sections in Mach-O, where the linker names the ends of a section `section$start$SEGMENT$NAME` and
//! `section$end$SEGMENT$NAME`.

/// Whether the linker gathers the lists on this target.
pub const EXISTS: bool = true;

#[doc(hidden)]
#[macro_export]
macro_rules! entry {
    ($name:ident, $entry:expr) => {
        #[used]
        #[unsafe(link_section = ::core::concat!(
                            "__DATA,__tg_", ::core::stringify!($name), ",regular,no_dead_strip"
                        ))]
        static __TRACEGATE_ENTRY: $crate::registry::Entry = $entry;
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! section {
    ($name:ident) => {{
        // The first byte tells LLVM to put no underscore before the name.
        unsafe extern "C" {
            #[link_name = concat!("\x01section$start$__DATA$__tg_", stringify!($name))]
            static START: u8;
            #[link_name = concat!("\x01section$end$__DATA$__tg_", stringify!($name))]
            static STOP: u8;
        }
        let (start, stop) = (&raw const START, &raw const STOP);
        // SAFETY: only `entry!` adds to the section.
        unsafe { $crate::registry::Entry::between(start.cast(), stop.cast()) }
    }};
}
