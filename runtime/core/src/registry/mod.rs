//! Lists that the linker gathers from every crate of the program.
//!
//! They serve `help`, the checking of names, and catalog lookup. Tracing itself works without
//! them, so on a target that has no way to gather them they are just empty.
//!
//! `declare!(NAME: Entry)` makes a static that derefs to `[Entry]`, and `entry!(path::NAME, NAME = value)`
//! adds to it. A list's name is a linker symbol, so it carries the version: two versions of this
//! crate in one program must not share one.

// The manifest names the same targets for linkme.
#[cfg_attr(all(target_os = "linux", not(miri)), path = "section.rs")]
#[cfg_attr(
    any(
        target_os = "android",
        target_os = "macos",
        target_os = "ios",
        target_os = "windows",
        target_os = "freebsd",
        target_os = "none",
    ),
    path = "with_linkme.rs"
)]
pub mod target;

pub use target::EXISTS;

#[doc(hidden)]
#[macro_export]
macro_rules! declare {
    ($name:ident: $entry:ty) => {
        /// `entry!` finds the type of an entry under the list's own name, so the two agree.
        #[allow(non_camel_case_types)]
        pub type $name = $entry;

        $crate::list!($name);
    };
}
