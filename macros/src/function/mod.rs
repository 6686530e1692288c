//! `#[trace_event]` on a function or an `impl` block.

mod body;
mod expand;
mod parameters;
mod parse;

use crate::site::options::{Grammar, Options};
use crate::syntax::fragments::code;
use crate::syntax::tokens::{split_commas, stream, trees, unwrapped};
use crate::syntax::{Errors, item};
use parse::Function;
use proc_macro2::{TokenStream, TokenTree};
use quote::quote;

const ON_A_FUNCTION: Grammar = Grammar {
    place: "a function",
    keys: &["name", "fields", "sum", "unit", "cycle", "ret", "err", "crate"],
    takes_category: true,
    takes_format: false,
};

/// Each method has its own name.
const ON_AN_IMPL: Grammar =
    Grammar { place: "an `impl` block", keys: ON_A_FUNCTION.keys.split_at(1).1, ..ON_A_FUNCTION };

/// After a mistake the item is given back as it was, so that nothing else goes wrong.
pub fn attribute(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let (entries, tokens) = (split_commas(arguments), unwrapped(&trees(item.clone())));
    let traced = match item::keyword_of(&tokens).as_deref() {
        Some("fn") => {
            let options = Options::parse(&entries, &ON_A_FUNCTION, &mut errors);
            Function::parse(&tokens, &mut errors).map(|it| trace(&it, options, false, &mut errors))
        }
        Some("impl") => {
            block(&tokens, &Options::parse(&entries, &ON_AN_IMPL, &mut errors), &mut errors)
        }
        _ => {
            let (_, rest) = item::attributes(&tokens, false);
            let culprit = stream(&rest[..rest.len().min(2)]);
            errors.at(culprit, "`#[trace_event]` goes on a struct, a function or an `impl` block");
            None
        }
    };
    traced.filter(|_| errors.is_empty()).unwrap_or_else(|| quote!(#errors #item))
}

fn trace(
    function: &Function,
    options: Options,
    in_block: bool,
    errors: &mut Errors,
) -> TokenStream {
    if let Some(keyword) = function.qualifier("const") {
        errors.at(keyword, "a `const fn` cannot be traced, for it may run in the compiler; remove `const` or the attribute");
    }
    let watcher = function.watcher(&options, in_block);
    if let Some(option) = watcher.filter(|_| function.has("track_caller")) {
        let cause = "would run the body in a closure, which `#[track_caller]` does not reach";
        errors.at(
            option,
            format!("in `{}`, `{option}` {cause}; remove one of the two", function.name),
        );
    }
    expand::function(function, options, in_block)
}

fn block(tokens: &[TokenTree], options: &Options, errors: &mut Errors) -> Option<TokenStream> {
    let (braces, head) = tokens.split_last()?;
    let braces = item::block(braces)?;
    let contents = trees(braces.stream());
    let (inner_attributes, mut rest) = item::attributes(&contents, true);
    let mut items = quote!(#(#inner_attributes)*);
    while !rest.is_empty() {
        // What is not an item is a macro call, which passes through token by token.
        let member;
        (member, rest) = rest.split_at(item::length(rest).unwrap_or(1));
        let opened = unwrapped(member);
        let is_method = item::keyword_of(&opened).as_deref() == Some("fn");
        match is_method.then(|| Function::parse(&opened, &mut Errors::default())).flatten() {
            Some(method) if method.qualifier("const").is_none() && !method.has("trace_event") => {
                items.extend(trace(&method, options.clone(), true, errors));
            }
            _ => items.extend(code(member)),
        }
    }
    let (head, braces) = (stream(head), item::refilled(&braces, items));
    Some(quote!(#head #braces))
}
