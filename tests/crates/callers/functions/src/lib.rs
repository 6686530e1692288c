//! `#[trace_event]` never changes what a function means. The same cases are compiled bare and in
//! each traced form, in two editions, and must all write the same journal.
#![cfg(test)]
#![deny(warnings, clippy::pedantic)]
#![allow(clippy::duplicate_mod)]

mod compare;
mod journal;
mod scopes;
mod syntax;

/// `traced` goes on any function, `fallible` on one that returns a `Result`, `unprintable` on one
/// whose `Ok` lacks `Debug`, and `unwatched` on one that can take neither `ret` nor `err`.
macro_rules! form {
    ($name:ident: $traced:ident, $fallible:ident, $unprintable:ident, $unwatched:ident) => {
        #[path = "."]
        mod $name {
            use forms::{$fallible as fallible, $traced as traced};
            use forms::{$unprintable as unprintable, $unwatched as unwatched};
            pub mod cases;
        }
    };
}
form!(bare: bare, bare, bare, bare);
form!(plain: plain, plain, plain, plain);
form!(with_ret: ret, ret, plain, plain);
form!(with_err: plain, err, err, plain);

/// Makes a test of each case, given the outcomes of its exit records in order.
macro_rules! cases {
    ($($module:ident { $($case:ident: $outcomes:literal,)* })*) => {$(
        mod $module {$(
            #[test]
            fn $case() {
                use crate::{bare, compare, plain, with_err, with_ret};
                let expected = compare::journal_of(bare::cases::$module::$case);
                let unseen = $outcomes.replace("failed", "returned");
                compare::check("plain", plain::cases::$module::$case, &expected, &unseen);
                compare::check("ret", with_ret::cases::$module::$case, &expected, $outcomes);
                compare::check("err", with_err::cases::$module::$case, &expected, $outcomes);
            }
        )*}
    )*};
}

cases! {
    drops {
        unused_and_pattern_parameters: "returned returned",
        parameters_that_options_name: "returned returned",
        parameters_that_the_body_moves: "returned returned returned returned",
        tail_temporaries: "returned returned returned",
        receivers: "returned returned returned returned returned",
        cancellation_at_each_point: "cancelled cancelled returned",
        unwinding: "panicked panicked",
    }
    exits {
        every_way_out: "returned returned failed failed panicked",
        every_way_out_of_a_future: "returned returned failed failed panicked cancelled",
        a_call_during_unwinding: "returned",
        recursion: "returned returned returned returned returned",
    }
    returns {
        borrows: "returned returned returned returned returned",
        impl_trait: "returned returned returned returned returned",
        closures: "returned returned returned returned",
        never: "panicked panicked cancelled cancelled panicked",
        coercions: "returned returned returned failed returned returned",
        inference_from_the_return_type: "returned returned",
        impl_trait_that_never_returns: "panicked panicked panicked",
    }
    signatures {
        cfg: "returned returned",
        unsafe_and_extern: "returned returned returned",
        inner_attributes_and_items: "returned returned returned",
        parameter_attributes: "returned returned",
        trait_default_methods: "returned returned",
        generics: "returned returned returned",
        made_by_macro_rules: "returned returned returned returned returned",
        fragments_in_a_body: "returned returned",
        impl_blocks: "returned returned failed returned returned returned",
        track_caller: "returned returned",
        names_of_the_user: "returned returned",
        options_with_temporaries: "returned returned",
        capitalised_parameters: "returned returned returned",
        skipped_and_tracked_methods: "returned",
        valid_rust_that_looks_like_something_else: "returned",
    }
    futures {
        auto_traits: "returned returned",
        async_trait_methods: "returned failed cancelled returned returned",
        async_trait_below_the_attribute: "returned cancelled",
        boxed_by_hand: "returned returned cancelled cancelled returned",
        boxed_as_something_else: "cancelled",
        liberties_of_async_functions: "returned returned returned returned",
        unwind_safety: "returned",
        other_attributes: "returned returned",
        options_that_wait_or_return: "returned returned",
    }
}
