//! Keeping the meaning of `macro_rules!` fragments in the user's code.
//!
//! The compiler ignores an invisible group once a procedural macro has handled it, so `$sum * 2`
//! would come back as `1 + 1 * 2`. Groups inside other groups are not handled, and are safe.

use super::tokens::{flattened, inside, is_punct, is_word, trees};
use super::{item, ours_at};
use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};

/// Expressions or statements, with parentheses for each fragment that an operator could split.
pub fn code(tokens: &[TokenTree]) -> TokenStream {
    let protected = |(at, token): (usize, &TokenTree)| {
        let (before, after) = (tokens[..at].last(), tokens.get(at + 1));
        let is_operand = before.is_some_and(is_operator) || after.is_some_and(continues_expression);
        match inside(token, Delimiter::None) {
            Some(fragment) if is_operand && can_be_split(&fragment) => {
                let mut group = Group::new(Delimiter::Parenthesis, fragment);
                group.set_span(ours_at(token.span()));
                group.into()
            }
            _ => token.clone(),
        }
    };
    tokens.iter().enumerate().map(protected).collect()
}

fn is_operator(token: &TokenTree) -> bool {
    matches!(token, TokenTree::Punct(punct) if !",;:#'".contains(punct.as_char()))
}

fn continues_expression(token: &TokenTree) -> bool {
    let is_group = |delimiter| inside(token, delimiter).is_some();
    is_operator(token)
        || is_word(token, "as")
        || is_group(Delimiter::Parenthesis)
        || is_group(Delimiter::Bracket)
}

/// Types and patterns take parentheses as well as expressions do. Paths, lifetimes and items do not.
fn can_be_split(fragment: &TokenStream) -> bool {
    let tokens = flattened(&trees(fragment.clone()));
    let [first, .., last] = tokens.as_slice() else { return false };
    let is_item = item::keyword(fragment).is_some() || is_word(first, "pub") || is_punct(last, ';');
    // Nothing splits these, and at the start of a statement they end it.
    let is_block =
        ["if", "match", "loop", "while", "for", "unsafe"].iter().any(|it| is_word(first, it))
            && item::block(last).is_some();
    !is_item
        && !is_block
        && !is_punct(first, '\'')
        && syn::parse2::<syn::Path>(fragment.clone()).is_err()
}
