//! Changing a function's body as little as can be.

use crate::syntax::fragments::code;
use crate::syntax::item::{self, Attribute};
use crate::syntax::tokens::{flattened, inside, is_word, trees};
use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::quote;

/// The block's inner attributes, and the rest of it with `statement` first. That goes after any
/// items at the top, or clippy would find them out of place.
pub fn with_first(block: &Group, statement: &TokenStream) -> (Vec<Attribute>, TokenStream) {
    let tokens = trees(block.stream());
    let (attributes, contents) = item::attributes(&tokens, true);
    let mut items = 0;
    while let Some(length) = item::length(&contents[items..]) {
        items += length;
    }
    // Only tokens that were never taken apart keep all that a `macro_rules!` fragment means.
    let has_fragments = tokens.iter().any(|token| inside(token, Delimiter::None).is_some());
    let (before, after) = match (has_fragments && attributes.is_empty(), items) {
        (true, 0) => (TokenStream::new(), block.stream()),
        (true, _) => (TokenStream::new(), quote!(#block)),
        (false, _) => (code(&contents[..items]), code(&contents[items..])),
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
        let argument = flattened(&trees(inside(last, Delimiter::Parenthesis)?));
        let [first, second, block] = argument.as_slice() else { return None };
        let is_boxed = is_word(ty, "Box")
            && is_word(function, "pin")
            && is_word(first, "async")
            && is_word(second, "move");
        let (block, parentheses) = (item::block(block).filter(|_| is_boxed)?, parentheses.clone());
        Some(Self { body: body.clone(), before: before.to_vec(), parentheses, block })
    }

    /// The body again, with another argument for `Box::pin`.
    pub fn refilled(&self, future: TokenStream) -> Group {
        let (before, argument) = (code(&self.before), item::refilled(&self.parentheses, future));
        let mut body = Group::new(Delimiter::Brace, quote!(#before #argument));
        body.set_span(self.body.span());
        body
    }
}
