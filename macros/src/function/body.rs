//! Changes a function's body as little as it can.

use super::parse::braces;
use crate::syntax::fragments::parenthesize;
use crate::syntax::tokens::{flatten, inside, is_word, take_until, trees, with_contents};
use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::quote;
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Item, ItemMacro};

/// Returns the block's inner attributes, and the rest of it with `statement` first. The statement
/// goes after any items at the top, or clippy would find them out of place.
pub fn with_first(block: &Group, statement: &TokenStream) -> (Vec<Attribute>, TokenStream) {
    let split = |input: ParseStream| {
        let (attributes, mut items, ahead) = (Attribute::parse_inner(input)?, vec![], input.fork());
        while ahead
            .parse()
            .is_ok_and(|it| !matches!(it, Item::Macro(ItemMacro { ident: None, .. })))
        {
            items.extend(take_until(input, &ahead));
        }
        Ok((attributes, items, trees(input.parse()?)))
    };
    let Ok((attributes, items, rest)) = split.parse2(block.stream()) else {
        return (Vec::new(), quote!(#statement #block));
    };
    // Only tokens that were never taken apart keep all that a `macro_rules!` fragment means.
    let has_fragments = items.iter().chain(&rest).any(|it| inside(it, Delimiter::None).is_some());
    let (before, after) = match (has_fragments && attributes.is_empty(), items.is_empty()) {
        (true, true) => (TokenStream::new(), block.stream()),
        (true, false) => (TokenStream::new(), quote!(#block)),
        (false, _) => (parenthesize(&items), parenthesize(&rest)),
    };
    (attributes, quote!(#before #statement #after))
}

/// A body that ends in `Box::pin(async move { … })`, as those from async-trait do.
pub struct Boxed {
    body: Group,
    before: Vec<TokenTree>,
    parentheses: Group,
    pub block: Group,
}

impl Boxed {
    pub fn find(body: &Group) -> Option<Self> {
        let tokens = trees(body.stream());
        let (last @ TokenTree::Group(parentheses), before) = tokens.split_last()? else {
            return None;
        };
        let [.., ty, _, _, function] = before else { return None };
        let argument = flatten(&trees(inside(last, Delimiter::Parenthesis)?));
        let [first, second, block] = argument.as_slice() else { return None };
        let is_boxed = is_word(ty, "Box")
            && is_word(function, "pin")
            && is_word(first, "async")
            && is_word(second, "move");
        let (block, parentheses) = (braces(block).filter(|_| is_boxed)?, parentheses.clone());
        Some(Self { body: body.clone(), before: before.to_vec(), parentheses, block })
    }

    /// Returns the body with another argument for `Box::pin`.
    pub fn with_future(&self, future: TokenStream) -> Group {
        let (before, argument) =
            (parenthesize(&self.before), with_contents(&self.parentheses, future));
        with_contents(&self.body, quote!(#before #argument))
    }
}
