//! Lists that the linker gathers from every crate of the program.
//!
//! They are used for `help`, the checking of names, and catalog lookup. Tracing itself works without
//! them, so on a target that has no way to gather them they are just empty.
//!
//! `declare!(NAME: Item)` makes a list, and `entry!` puts a static into the linker section of that
//! list. Each object format has a file here that names the section and finds its ends. linkme
//! does the same, but its sections are discarded by lld before Rust 1.89 and by MinGW's linker, and
//! it panics if a program holds two versions of a list.

mod entry;
mod list;

// Miri has no linker.
#[cfg_attr(
    all(
        not(miri),
        any(target_os = "linux", target_os = "android", target_os = "freebsd", target_os = "none"),
        not(target_family = "wasm"),
    ),
    path = "elf.rs"
)]
#[cfg_attr(all(not(miri), target_vendor = "apple"), path = "mach_o.rs")]
#[cfg_attr(all(not(miri), windows), path = "coff.rs")]
mod sections;

pub use entry::{Entry, ListId, Section};
pub use list::List;
pub use sections::EXISTS;
