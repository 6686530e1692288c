//! Places a function's body in generated code, and inspects its tokens.

use super::parse::braces;
use crate::syntax::fragments::parenthesize;
use crate::syntax::tokens::{
    any_token, flatten, inside, is_punct, is_word, macro_name, stream, trees, with_contents,
};
use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::quote;
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Ident, Lifetime, Pat};

/// The macros of the standard library and of tracegate, which neither return nor await.
const PLAIN_MACROS: &str = "assert assert_eq assert_ne cfg concat dbg debug_assert debug_assert_eq \
    debug_assert_ne emit enabled env eprint eprintln file format format_args line matches output \
    panic print println span stringify todo trace unimplemented unreachable vec write writeln";

/// Returns the block's inner attributes, and the rest of it as an expression.
///
/// The body keeps a block of its own, so the options cannot name its items. The label prevents
/// the lint about needless braces.
pub fn nested(block: &Group) -> (TokenStream, TokenStream) {
    // The label becomes part of the block's span, which must keep the user's edition.
    let label = Lifetime::new("'_body", block.span_open());
    let split = |input: ParseStream| Ok((Attribute::parse_inner(input)?, trees(input.parse()?)));
    match split.parse2(block.stream()) {
        Ok((attributes, rest)) if !attributes.is_empty() => {
            let block = with_contents(block, parenthesize(&rest));
            (quote!(#(#attributes)*), quote!(#label: #block))
        }
        // Only tokens that were never taken apart keep all that a `macro_rules!` fragment means.
        _ => (TokenStream::new(), quote!(#label: #block)),
    }
}

/// Returns a block that runs `statements` and then `block`.
pub fn preceded(statements: &TokenStream, block: &Group) -> Group {
    let (attributes, body) = nested(block);
    with_contents(block, quote!(#attributes #statements #body))
}

/// Whether `code` may return from the function around it, or suspend it.
pub fn may_leave(code: TokenStream) -> bool {
    any_token(code, &|before, token| {
        let is_plain = |name: &Ident| PLAIN_MACROS.split(' ').any(|plain| name == plain);
        is_punct(token, '?')
            || is_word(token, "return")
            || is_word(token, "await")
            || macro_name(before, token).is_some_and(|name| !is_plain(name))
    })
}

/// A body that ends in `Box::pin(async move { … })`, as those from async-trait do.
pub struct Boxed {
    body: Group,
    before: Vec<TokenTree>,
    parentheses: Group,
    /// The words `async move`.
    pub keywords: TokenStream,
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
        let block = braces(block).filter(|_| is_boxed)?;
        let parentheses = parentheses.clone();
        Some(Self {
            body: body.clone(),
            before: before.to_vec(),
            parentheses,
            keywords: quote!(#first #second),
            block,
        })
    }

    /// Returns the pattern that async-trait has moved from the parameter `name` into the block, where it
    /// stands as `let PATTERN = { let name = name; name };`.
    pub fn moved_pattern(&self, name: &Ident) -> Option<Pat> {
        let tokens = trees(self.block.stream());
        tokens.split(|token| is_punct(token, ';')).find_map(|statement| {
            let start = statement.iter().rposition(|token| is_word(token, "let"))?;
            let [pattern @ .., _equals, value] = &statement[start + 1..] else { return None };
            let last = braces(value)?.stream().into_iter().last()?;
            let is_moved = matches!(last, TokenTree::Ident(last) if last == *name);
            is_moved.then(|| Pat::parse_single.parse2(stream(pattern)).ok())?
        })
    }

    /// Returns the body with another argument for `Box::pin`.
    pub fn with_future(&self, future: TokenStream) -> Group {
        let before = parenthesize(&self.before);
        let argument = with_contents(&self.parentheses, future);
        with_contents(&self.body, quote!(#before #argument))
    }
}
