//! `#[trace_event]` on a function or an `impl` block.

mod body;
mod expand;
mod parameters;
mod parse;

use crate::site::options::{Grammar, Options};
use crate::syntax::Errors;
use crate::syntax::fragments::parenthesize;
use crate::syntax::tokens::{split_commas, stream, trees, ungroup, with_contents};
use parse::{Function, Header};
use proc_macro2::{TokenStream, TokenTree};
use quote::quote;
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Item, ItemImpl};

const ON_A_FUNCTION: Grammar = Grammar {
    place: "a function",
    keys: &["name", "fields", "sum", "unit", "cycle", "ret", "err", "crate"],
    takes_category: true,
    takes_format: false,
};

/// A block takes no `name`, because each method has its own.
const ON_AN_IMPL: Grammar =
    Grammar { place: "an `impl` block", keys: ON_A_FUNCTION.keys.split_at(1).1, ..ON_A_FUNCTION };

/// Expands the attribute. After a mistake it gives the item back as it was, so nothing else fails.
pub fn attribute(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let (entries, tokens) = (split_commas(arguments), ungroup(&trees(item.clone())));
    let Some((last, head)) = tokens.split_last() else { return item };
    let head = stream(head);
    let traced = if let Ok(function) = syn::parse2(stream(&tokens)) {
        let options = Options::parse(&entries, &ON_A_FUNCTION, &mut errors);
        Some(trace(&function, options, false, &mut errors))
    } else if syn::parse2::<ItemImpl>(quote!(#head {})).is_ok() {
        let options = Options::parse(&entries, &ON_AN_IMPL, &mut errors);
        block(last, &options, &mut errors).map(|block| quote!(#head #block))
    } else {
        refuse(&item, head, &mut errors);
        None
    };
    traced.filter(|_| errors.is_empty()).unwrap_or_else(|| quote!(#errors #item))
}

/// Says why `item` cannot be traced. If it is malformed, the compiler has an error of its own.
fn refuse(item: &TokenStream, without_last_token: TokenStream, errors: &mut Errors) {
    if let Ok(Header { signature, .. }) = syn::parse2(without_last_token) {
        let advice = "this function has no body to trace; put the attribute on its implementations";
        errors.at(signature.ident, advice);
    } else if syn::parse2::<Item>(item.clone()).is_ok() {
        let after_attributes = |input: ParseStream| {
            input.call(Attribute::parse_outer)?;
            input.parse::<TokenStream>()
        };
        let rest = after_attributes.parse2(item.clone()).unwrap_or_default();
        let culprit: TokenStream = rest.into_iter().take(2).collect();
        errors.at(culprit, "`#[trace_event]` goes on a struct, a function or an `impl` block");
    }
}

fn trace(
    function: &Function,
    options: Options,
    in_block: bool,
    errors: &mut Errors,
) -> TokenStream {
    if let Some(keyword) = function.header.signature.constness {
        errors.at(keyword, "a `const fn` cannot be traced, for it may run in the compiler; remove `const` or the attribute");
    }
    let option = function.result_option(&options, in_block);
    if let Some(option) = option.filter(|_| function.has_attribute("track_caller")) {
        let cause = "would run the body in a closure, which `#[track_caller]` does not reach";
        errors.at(
            option,
            format!(
                "in `{}`, `{option}` {cause}; remove one of the two",
                function.header.signature.ident
            ),
        );
    }
    expand::function(function, options, in_block)
}

/// Traces each method between the `braces` of an `impl` block.
fn block(braces: &TokenTree, options: &Options, errors: &mut Errors) -> Option<TokenStream> {
    let braces = parse::braces(braces)?;
    let (attrs, items) = parse::impl_items.parse2(braces.stream()).ok()?;
    let is_traced = |method: &Function| {
        method.header.signature.constness.is_none() && !method.has_attribute("trace_event")
    };
    let items = items.iter().map(|item| match syn::parse2(stream(&ungroup(item))) {
        Ok(method) if is_traced(&method) => trace(&method, options.clone(), true, errors),
        _ => parenthesize(item),
    });
    let braces = with_contents(&braces, quote!(#(#attrs)* #(#items)*));
    Some(quote!(#braces))
}
