//! Keeps the meaning of `macro_rules!` fragments in the user's code.
//!
//! The compiler ignores an invisible group once a procedural macro has handled it, so `$sum * 2`
//! would come back as `1 + 1 * 2`. Groups inside other groups are not handled, and are safe.

use super::runtime::generated_at;
use super::tokens::{flatten, inside, is_word, stream, trees, ungroup};
use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use syn::parse::Parser;
use syn::{Expr, Pat, Path, Type};

/// Returns the code with parentheses around each fragment that an operator could split.
pub fn parenthesize(tokens: &[TokenTree]) -> TokenStream {
    let protected = |(at, token): (usize, &TokenTree)| {
        let before = tokens[..at].last();
        let after = tokens.get(at + 1);
        let is_operand = before.is_some_and(is_operator) || after.is_some_and(continues_expression);
        match inside(token, Delimiter::None) {
            Some(fragment) if is_operand && can_be_split(&trees(fragment.clone())) => {
                let mut group = Group::new(Delimiter::Parenthesis, fragment);
                group.set_span(generated_at(token.span()));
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

/// Expressions, types and patterns take parentheses. Paths, lifetimes and items do not.
fn can_be_split(fragment: &[TokenTree]) -> bool {
    let code = stream(&ungroup(fragment));
    if flatten(fragment).len() < 2 || syn::parse2::<Path>(code.clone()).is_ok() {
        return false;
    }
    match syn::parse2(code.clone()) {
        // Nothing splits these, and at the start of a statement they end it.
        Ok(Expr::If(_) | Expr::Match(_) | Expr::Unsafe(_) | Expr::Let(_)) => false,
        Ok(Expr::Loop(_) | Expr::While(_) | Expr::ForLoop(_)) => false,
        Ok(_) => true,
        Err(_) => {
            syn::parse2::<Type>(code.clone()).is_ok() || Pat::parse_multi.parse2(code).is_ok()
        }
    }
}
