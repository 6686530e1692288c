//! Writes the code of `ret` and `err`, which records a function's result.

use super::model::Target;
use crate::site::options::Options;
use crate::syntax::generated_at;
use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::Ident;

/// Writes statements that end `__tracegate_ending` with the reference `__tracegate_result`.
pub fn record(target: &Target) -> Option<TokenStream> {
    let Target { runtime, options: Options { ret, err, .. }, block, .. } = target;
    let rt = runtime.private();
    let asked = target.result_option()?;
    let at = |option| {
        let span = culprit(target, option);
        (runtime.private_at(span), generated_at(span))
    };
    let must_be_fallible = err.as_ref().filter(|_| block.is_none()).map(|err| {
        let (rt, span) = at(err);
        quote_spanned!(span=> #rt::returned::fallible(__tracegate_result);)
    });
    let returned = ret.as_ref().map(|ret| {
        let (rt, span) = at(ret);
        quote_spanned!(span=> __tracegate_ending.returned((&&&#rt::returned::Probe(__tracegate_ok)).__tracegate_value()))
    });
    let (at_option, span) = at(asked);
    let failed = quote_spanned!(span=> __tracegate_ending.failed(#at_option::error_view!(__tracegate_error)));
    Some(quote! {
        use #rt::returned::methods::*;
        #must_be_fallible
        // A `match` would hide endless recursion from the compiler's lint.
        let __tracegate_split = (&&&#rt::returned::Probe(__tracegate_result)).__tracegate_split();
        if let #rt::core::result::Result::Ok(__tracegate_ok) = __tracegate_split {
            #returned
        } else if let #rt::core::result::Result::Err(__tracegate_error) = __tracegate_split {
            #failed
        }
    })
}

/// Has the compiler refuse a `#[track_caller]` method that `err` on its block passed over, but
/// whose return type is a `Result` under another name.
pub fn refuse_unseen_failure(target: &Target) -> Option<TokenStream> {
    let err = target.options.err.as_ref().filter(|_| target.result_option().is_none())?;
    target.return_type().filter(|ty| matches!(ty, syn::Type::Path(_)))?;
    let returns = return_type(target)?;
    let span = culprit(target, err);
    let rt = target.runtime.private_at(span);
    Some(quote_spanned! {generated_at(span)=>
        if false {
            use #rt::returned::methods::*;
            (&&#returns).__tracegate_unwatched();
        }
    })
}

/// Writes a `Returns` of the function's return type, for code that never runs. As a generic
/// argument, an unknown type would get an error that differs from the signature's, and so show twice.
pub fn return_type(target: &Target) -> Option<TokenStream> {
    let rt = target.runtime.private();
    let ty = target.nameable_return_type()?;
    Some(quote!({
        let __tracegate_value: &#ty = #rt::Returns::never(#rt::Returns::inferred());
        #rt::Returns::of(__tracegate_value)
    }))
}

/// Returns what an error about the result's type underlines: the option, or in a block the method.
fn culprit(target: &Target, option: &Ident) -> Span {
    if target.block.is_some() { target.signature().ident.span() } else { option.span() }
}
