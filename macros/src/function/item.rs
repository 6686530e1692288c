//! Finds the functions that the attribute covers, and the errors in its use.

use super::model::Target;
use super::parse::{self, Function, Header};
use super::{attributes, traced, untraced};
use crate::site::options::{Grammar, Options};
use crate::syntax::fragments::parenthesize;
use crate::syntax::tokens::{split_commas, stream, trees, ungroup, with_contents};
use crate::syntax::{Errors, Runtime};
use proc_macro2::{Group, TokenStream, TokenTree};
use quote::{ToTokens, quote};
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

/// Hands the item to one of the hidden attributes. clippy and rustdoc read a function and never
/// run it, so they get it as it was written. With tracing removed, the runtime exports `untraced`
/// under both names.
pub fn choose(arguments: &TokenStream, item: &TokenStream) -> TokenStream {
    let entries = split_commas(arguments.clone());
    let options = Options::parse(&entries, &ON_A_FUNCTION, &mut Errors::default());
    let rt = Runtime::new(options.crate_path.as_ref()).private();
    quote! {
        #[cfg_attr(any(clippy, doc), #rt::untraced(#arguments))]
        #[cfg_attr(not(any(clippy, doc)), #rt::traced(#arguments))]
        #item
    }
}

pub fn with_span(arguments: TokenStream, item: TokenStream) -> TokenStream {
    expand(arguments, item, traced::function)
}

pub fn without_span(arguments: TokenStream, item: TokenStream) -> TokenStream {
    expand(arguments, item, untraced::function)
}

/// Writes a function with its span, or without it.
type Writer = fn(&Target) -> TokenStream;

/// Rewrites each function with `write`. After an error, the function stays as it was, so that
/// nothing else fails.
fn expand(arguments: TokenStream, item: TokenStream, write: Writer) -> TokenStream {
    let mut errors = Errors::default();
    let entries = split_commas(arguments);
    let tokens = ungroup(&trees(item.clone()));
    let Some((last, head)) = tokens.split_last() else { return item };
    let head = stream(head);
    let code = if let Ok(mut function) = syn::parse2::<Function>(stream(&tokens)) {
        if let Some(skip) = attributes::take_skip(&mut function.header.attrs, &mut errors) {
            errors.at(skip, "`skip` leaves a method out of a traced `impl` block; remove it here");
        }
        let options = Options::parse(&entries, &ON_A_FUNCTION, &mut errors);
        rewrite(&Target::new(&function, options, None), write, &mut errors)
    } else if let (Ok(outline), Some(braces)) = (syn::parse2(quote!(#head {})), parse::braces(last))
    {
        let options = Options::parse(&entries, &ON_AN_IMPL, &mut errors);
        let braces = block(&outline, braces, &options, write, &mut errors);
        quote!(#head #braces)
    } else {
        refuse(&item, head, &mut errors);
        item
    };
    quote!(#errors #code)
}

/// Rewrites each method between the `braces` of an `impl` block.
fn block(
    outline: &ItemImpl,
    braces: Group,
    options: &Options,
    write: Writer,
    errors: &mut Errors,
) -> Group {
    let Ok((attrs, items)) = parse::impl_items.parse2(braces.stream()) else { return braces };
    let item = |tokens: &Vec<TokenTree>| match syn::parse2(stream(&ungroup(tokens))) {
        Ok(function) => method(function, outline, options, write, errors),
        Err(_) => parenthesize(tokens),
    };
    let items: TokenStream = items.iter().map(item).collect();
    with_contents(&braces, quote!(#(#attrs)* #items))
}

/// Rewrites a method of a traced block, unless it is skipped or has an attribute of its own.
fn method(
    mut function: Function,
    outline: &ItemImpl,
    options: &Options,
    write: Writer,
    errors: &mut Errors,
) -> TokenStream {
    // Only the compiler can evaluate a condition, so the method is written for both results.
    if let Some((condition, cases)) = attributes::split_on_condition(&function.header.attrs) {
        let [if_true, if_false] = cases.map(|attrs| {
            let header = Header { attrs, ..function.header.clone() };
            let case = Function { header, body: function.body.clone() };
            method(case, outline, options, write, errors)
        });
        return quote!(#[cfg(#condition)] #if_true #[cfg(not(#condition))] #if_false);
    }
    let Header { attrs, signature, .. } = &mut function.header;
    let is_skipped = attributes::take_skip(attrs, errors).is_some();
    if is_skipped || attributes::has(attrs, "trace_event") || signature.constness.is_some() {
        return function.to_token_stream();
    }
    rewrite(&Target::new(&function, options.clone(), Some(outline)), write, errors)
}

fn rewrite(target: &Target, write: Writer, errors: &mut Errors) -> TokenStream {
    let Header { attrs, signature, .. } = &target.function.header;
    if let Some(keyword) = signature.constness {
        let advice = "a `const fn` cannot be traced, for it may run in the compiler; remove `const` or the attribute";
        errors.at(keyword, advice);
    }
    if let Some(option) = target.result_option().filter(|_| attributes::has(attrs, "track_caller"))
    {
        let name = &signature.ident;
        let cause = format!(
            "in `{name}`, `{option}` would run the body in a closure, which `#[track_caller]` does not reach"
        );
        match target.block {
            Some(_) => errors.at(
                name,
                format!("{cause}; put `#[trace_event]` or `#[trace(skip)]` on this method"),
            ),
            None => errors.at(option, format!("{cause}; remove one of the two")),
        }
    }
    if errors.is_empty() { write(target) } else { target.function.to_token_stream() }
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
