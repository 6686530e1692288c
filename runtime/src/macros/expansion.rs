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

/// Adds a value to one of the lists that the linker gathers.
#[doc(hidden)]
#[macro_export]
macro_rules! __register {
    ($list:ident = $value:expr) => {
        $crate::__private::entry!($crate::__private::$list, $list = $value);
    };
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
        $crate::__private::register!(
            TRACEGATE_0_1_SITES =
                $crate::__private::listed(__TRACEGATE_CATEGORIES.kept, &__TRACEGATE_SITE)
        );
    };
}

/// Declares a `__TRACEGATE_SITE` that learns its metadata from a type.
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
        $crate::__private::register!(
            TRACEGATE_0_1_SITES =
                $crate::__private::listed($crate::__private::TRACING, &__TRACEGATE_SITE)
        );
    };
}

/// Passes its tokens on with `std`, and otherwise says that `$what` needs it.
#[cfg(feature = "std")]
#[doc(hidden)]
#[macro_export]
macro_rules! __with_std {
    ($what:literal, $($tokens:tt)*) => { $($tokens)* };
}

#[cfg(not(feature = "std"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __with_std {
    ($what:literal, $($tokens:tt)*) => {
        $crate::__private::core::compile_error!($crate::__private::core::concat!(
            "`",
            $what,
            "` needs tracegate's feature `std`"
        ))
    };
}
