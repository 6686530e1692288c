//! Sections in COFF, for Windows. The linker sorts the parts of a section by what follows the `$` in
//! their names, so a list's entries, in `…_b`, lie between two markers in `…_a` and `…_c`.
//!
//! MinGW's linker discards what only `#[used]` keeps, except in a few sections such as `.CRT$XT*`.
//! The C runtime's own table there ends at `.CRT$XTZ`, and these names sort after that.

/// Whether the linker gathers the lists on this target.
pub const EXISTS: bool = true;

#[doc(hidden)]
#[macro_export]
macro_rules! entry {
    ($name:ident, $entry:expr) => {
        $crate::entry!($name, $entry, __TRACEGATE_ENTRY in "_b");
    };
    ($name:ident, $entry:expr, $static:ident in $part:literal) => {
        #[used]
        #[unsafe(link_section = ::core::concat!(".CRT$XTZ_tracegate_", ::core::stringify!($name), $part))]
        static $static: $crate::registry::Entry = $entry;
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! section {
    ($name:ident) => {{
        $crate::entry!($name, $crate::registry::Entry::EMPTY, START in "_a");
        $crate::entry!($name, $crate::registry::Entry::EMPTY, STOP in "_c");
        // SAFETY: only `entry!` adds to the section.
        unsafe { $crate::registry::Entry::between(&START, &STOP) }
    }};
}
