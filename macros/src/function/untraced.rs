//! Writes a function that has no span. Its signature and its body stay as they were written, and
//! a branch that never runs has the compiler check the options.

use super::model::Target;
use super::parameters::Parameter;
use super::{body, lints, result};
use crate::site::expand::span_guard;
use crate::syntax::tokens::with_contents;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

pub fn function(target: &Target) -> TokenStream {
    let Target { function, options, runtime, .. } = target;
    let result = check_result(target);
    let unseen = result::refuse_unseen_failure(target);
    if result.is_none() && unseen.is_none() && !options.has_code() {
        return function.to_token_stream();
    }
    let rt = runtime.private();
    let category_set = options.category_set.expand(runtime);
    let span = span_guard(&quote!(#rt::no_hit()), options, runtime);
    // The options must see the same types as they do when the function is traced.
    let borrows = target.moves_body().then(|| target.parameters.iter().map(Parameter::reborrow));
    let borrows: TokenStream =
        borrows.into_iter().flatten().chain([target.borrow_moved_patterns()]).collect();
    // A future stores whatever may be borrowed at an await, so this branch must not lead to one.
    let end = target.signature().asyncness.map(|_| quote!(loop {}));
    let checks = quote! {
        #unseen
        if false {
            const _: #rt::CategorySet = #category_set;
            { #borrows let _ = #span; }
            #result
            #end
        }
    };

    let body = if target.is_from_async_trait() {
        // Other attributes recognise async-trait's work by the last expression of the body.
        let contents = function.body.stream();
        with_contents(&function.body, quote!(#checks #contents))
    } else {
        body::preceded(&checks, &function.body)
    };
    let header = &function.header;
    if lints::is_canonical(function) {
        let contents = body.stream();
        // clippy passes over a body whose braces a macro wrote, but so does coverage.
        return quote!(#[cfg(clippy)] #header { #contents } #[cfg(not(clippy))] #header #body);
    }
    quote!(#header #body)
}

/// Writes code that compiles only if `ret` and `err` could record the function's result.
fn check_result(target: &Target) -> Option<TokenStream> {
    let record = result::record(target)?;
    let returns = result::return_type(target)?;
    let rt = target.runtime.private();
    let returns = if target.boxed.is_some() {
        quote!((&&#returns).__tracegate_known_output())
    } else {
        quote!((#returns))
    };
    Some(quote! {
        if let #rt::core::option::Option::Some((__tracegate_result, __tracegate_ending)) = {
            use #rt::returned::methods::*;
            #returns.sample()
        } {
            #record
        }
    })
}
