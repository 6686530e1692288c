//! The parts of an expansion that are the same at every site. The procedural macros call these,
//! which is easier to read, and quicker to compile, than spelling them out.

#[doc(hidden)]
#[macro_export]
macro_rules! __here {
    () => {
        $crate::__private::Location {
            file: $crate::__private::core::file!(),
            line: $crate::__private::core::line!(),
            module: $crate::__private::core::module_path!(),
        }
    };
}

/// Adds an item to one of the lists that the linker gathers, unless it is compiled out.
#[doc(hidden)]
#[macro_export]
macro_rules! __register {
    (SITES, $is_kept:expr, $site:expr) => {
        $crate::__private::entry!(SITES, $crate::__private::SITES::entry($is_kept, $site));
    };
    ($list:ident, $is_kept:expr, $item:expr) => {
        $crate::__private::entry!($list, $crate::__private::$list::entry($is_kept, $item));
        $crate::__private::announce!($list);
    };
}

/// Declares a function that runs when this executable or library is loaded. If tracegate is in
/// another one, a Rust `dylib`, that tells it of `$list` and the sites here. A site has no such
/// function of its own, because that would add to the size and the build time of each.
#[cfg(all(feature = "std", target_os = "linux", not(miri)))]
#[doc(hidden)]
#[macro_export]
macro_rules! __announce {
    ($list:ident) => {
        #[used]
        #[unsafe(link_section = ".init_array")]
        static __TRACEGATE_ANNOUNCE: extern "C" fn() = {
            use $crate::__private::{SITES, add_sections, $list};
            // The section of sites must exist here, even if there are none.
            $crate::__private::entry!(SITES, $crate::__private::ListEntry::EMPTY);
            extern "C" fn announce() {
                add_sections(&$list, $list::section(), SITES::section());
            }
            announce
        };
    };
}

#[cfg(not(all(feature = "std", target_os = "linux", not(miri))))]
#[doc(hidden)]
#[macro_export]
macro_rules! __announce {
    ($list:ident) => {};
}

/// Declares `__TRACEGATE_SITE` and `__TRACEGATE_CATEGORIES`. A program has thousands of these, so each
/// item and each call of a `const fn` here shows in its build time.
#[doc(hidden)]
#[macro_export]
macro_rules! __site {
    ($form:ident, $choice:expr $(, $key:ident: $value:expr)*) => {
        enum __TracegateHere {}
        const __TRACEGATE_CATEGORIES: $crate::__private::CategorySet = $choice;
        static __TRACEGATE_SITE: $crate::__private::Site = $crate::__private::Site::new(
            $crate::__private::SiteKind::$form,
            &$crate::__private::Metadata {
                category_set: __TRACEGATE_CATEGORIES,
                location: $crate::__private::here!(),
                $($key: $value,)*
                ..$crate::__private::Metadata::BLANK
            },
            $crate::__private::core::any::type_name::<__TracegateHere>,
        );
        $crate::__private::register!(SITES, __TRACEGATE_CATEGORIES.kept, &__TRACEGATE_SITE);
    };
}

/// Declares a `__TRACEGATE_SITE` that gets its metadata from a type.
#[doc(hidden)]
#[macro_export]
macro_rules! __unbound_site {
    ($form:ident) => {
        enum __TracegateHere {}
        static __TRACEGATE_SITE: $crate::__private::Site = $crate::__private::Site::unbound(
            $crate::__private::SiteKind::$form,
            $crate::__private::here!(),
            $crate::__private::core::any::type_name::<__TracegateHere>,
        );
        $crate::__private::register!(SITES, $crate::__private::TRACING, &__TRACEGATE_SITE);
    };
}

/// Expands to its first block if the program has the engine, and otherwise to its second.
#[cfg(feature = "std")]
#[doc(hidden)]
#[macro_export]
macro_rules! __if_engine {
    ($with:tt else $without:tt) => {
        $with
    };
}

#[cfg(not(feature = "std"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __if_engine {
    ($with:tt else $without:tt) => {
        $without
    };
}

/// Passes its tokens on with `std-types`, and otherwise says that `$what` needs it.
#[cfg(feature = "std-types")]
#[doc(hidden)]
#[macro_export]
macro_rules! __with_std_types {
    ($what:literal, $($tokens:tt)*) => { $($tokens)* };
}

#[cfg(not(feature = "std-types"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __with_std_types {
    ($what:literal, $($tokens:tt)*) => {
        $crate::__private::core::compile_error!($crate::__private::core::concat!(
            "`",
            $what,
            "` needs tracegate's feature `std-types`"
        ))
    };
}
