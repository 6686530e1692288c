//! Changing a function's body as little as can be.

use crate::syntax::item::{self, Attribute};
use crate::syntax::tokens::{
    flattened, inside, is_punct, is_word, position_outside_angles, stream,
};
use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::quote;

/// The block's inner attributes, and the rest of it with `statement` first. That goes after any
/// items at the top, or clippy would find them out of place.
pub fn with_first(block: &Group, statement: &TokenStream) -> (Vec<Attribute>, TokenStream) {
    let tokens: Vec<_> = block.stream().into_iter().collect();
    let (attributes, contents) = item::attributes(&tokens, true);
    let mut items = 0;
    while let Some(length) = item::length(&contents[items..]) {
        items += length;
    }
    let (before, after) = (stream(&contents[..items]), stream(&contents[items..]));
    (attributes, quote!(#before #statement #after))
}

/// A body that ends in `Box::pin(async move { … })`, as those from async-trait do.
pub struct Boxed {
    before: Vec<TokenTree>,
    parentheses: Group,
    keywords: Vec<TokenTree>,
    pub block: Group,
}

impl Boxed {
    pub fn find(body: &Group) -> Option<Self> {
        let tokens: Vec<_> = body.stream().into_iter().collect();
        let (last @ TokenTree::Group(parentheses), before) = tokens.split_last()? else {
            return None;
        };
        let [.., ty, _, _, function] = before else { return None };
        let argument = flattened(inside(last, Delimiter::Parenthesis)?);
        let (block, keywords @ [first, second]) = argument.split_last()? else { return None };
        let is_boxed = is_word(ty, "Box")
            && is_word(function, "pin")
            && is_word(first, "async")
            && is_word(second, "move");
        let (block, parentheses) = (item::block(block).filter(|_| is_boxed)?, parentheses.clone());
        Some(Self { before: before.to_vec(), parentheses, keywords: keywords.to_vec(), block })
    }

    /// The body again, with other contents in the async block.
    pub fn refilled(&self, contents: TokenStream) -> TokenStream {
        let argument = self.keywords.iter().cloned().chain([item::refilled(&self.block, contents)]);
        self.before
            .iter()
            .cloned()
            .chain([item::refilled(&self.parentheses, argument.collect())])
            .collect()
    }
}

/// The type with `_` for each `impl Trait`, as it can be written inside the function.
pub fn inferable(ty: &[TokenTree]) -> TokenStream {
    let Some((first, rest)) = ty.split_first() else { return TokenStream::new() };
    let (first, rest) = match first {
        TokenTree::Group(group) => {
            (item::refilled(group, inferable(&Vec::from_iter(group.stream()))).into(), rest)
        }
        _ if is_word(first, "impl") => {
            let ends_bounds =
                |token: &TokenTree| [',', '>', ';'].into_iter().any(|it| is_punct(token, it));
            (quote!(_), &rest[position_outside_angles(rest, ends_bounds).unwrap_or(rest.len())..])
        }
        _ => (first.clone().into(), rest),
    };
    first.into_iter().chain(inferable(rest)).collect()
}
