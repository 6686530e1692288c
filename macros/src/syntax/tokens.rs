//! Predicates on tokens, and the splitting of argument lists.
//!
//! The user's expressions stay tokens. syn only finds where each one ends, so a half-typed one
//! still reaches the compiler, which has the better message for it.

use proc_macro2::{Delimiter, Group, Spacing, TokenStream, TokenTree};
use quote::ToTokens;
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Expr, Ident, LitStr, Result, Token, Type};

pub fn stream(tokens: &[TokenTree]) -> TokenStream {
    tokens.iter().cloned().collect()
}

pub fn trees(stream: TokenStream) -> Vec<TokenTree> {
    stream.into_iter().collect()
}

pub fn is_punct(token: &TokenTree, symbol: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == symbol)
}

pub fn is_word(token: &TokenTree, word: &str) -> bool {
    matches!(token, TokenTree::Ident(ident) if ident == word)
}

/// Whether `token` is `symbol`, and is joined to the symbol that follows it.
pub fn is_joint(token: &TokenTree, symbol: char) -> bool {
    let TokenTree::Punct(punct) = token else { return false };
    punct.as_char() == symbol && punct.spacing() == Spacing::Joint
}

/// Returns the string literal that `tokens` are, if they are one.
pub fn string(tokens: &[TokenTree]) -> Option<LitStr> {
    syn::parse2(stream(tokens)).ok()
}

/// Whether `tokens` start with a string literal, or are a macro call such as `concat!(…)`.
pub fn is_format(tokens: &[TokenTree]) -> bool {
    flatten(tokens).get(..1).and_then(string).is_some()
        || syn::parse2::<syn::Macro>(stream(tokens)).is_ok()
}

/// Splits `name = value` into its two parts. Anything else is all value.
pub fn split_name(tokens: &[TokenTree]) -> (Option<Ident>, &[TokenTree]) {
    match tokens {
        [_, first, second, ..] if is_joint(first, '=') && is_punct(second, '=') => (None, tokens),
        [name, equals, value @ ..] if is_punct(equals, '=') => {
            match &flatten(std::slice::from_ref(name))[..] {
                [TokenTree::Ident(name)] => (Some(name.clone()), value),
                _ => (None, tokens),
            }
        }
        _ => (None, tokens),
    }
}

/// Whether `test` holds for a token at any depth, given those before it in its group.
pub fn any_token(stream: TokenStream, test: &dyn Fn(&[TokenTree], &TokenTree) -> bool) -> bool {
    let tokens = trees(stream);
    tokens.iter().enumerate().any(|(index, token)| {
        test(&tokens[..index], token)
            || matches!(token, TokenTree::Group(group) if any_token(group.stream(), test))
    })
}

/// Returns the name of the macro whose arguments `token` is, given the tokens `before` it.
pub fn macro_name<'a>(before: &'a [TokenTree], token: &TokenTree) -> Option<&'a Ident> {
    let ([.., TokenTree::Ident(name), bang], TokenTree::Group(_)) = (before, token) else {
        return None;
    };
    // In `if !(…)`, the word is a keyword, which syn refuses as a name.
    (is_punct(bang, '!') && syn::parse2::<Ident>(name.to_token_stream()).is_ok()).then_some(name)
}

/// Whether `word` occurs in `tokens`, at any depth.
pub fn mentions(tokens: TokenStream, word: &Ident) -> bool {
    any_token(tokens, &|_, token| matches!(token, TokenTree::Ident(ident) if ident == word))
}

/// Returns the contents of `token`, if it is a group with this delimiter.
pub fn inside(token: &TokenTree, delimiter: Delimiter) -> Option<TokenStream> {
    match token {
        TokenTree::Group(group) if group.delimiter() == delimiter => Some(group.stream()),
        _ => None,
    }
}

/// Returns `group` with other contents. It keeps its span, and with that its edition.
pub fn with_contents(group: &Group, contents: TokenStream) -> Group {
    let mut replaced = Group::new(group.delimiter(), contents);
    replaced.set_span(group.span());
    replaced
}

/// Removes the invisible groups that `macro_rules!` puts around its fragments.
pub fn flatten(tokens: &[TokenTree]) -> Vec<TokenTree> {
    let open = |token: &TokenTree| match inside(token, Delimiter::None) {
        Some(fragment) => flatten(&trees(fragment)),
        None => vec![token.clone()],
    };
    tokens.iter().flat_map(open).collect()
}

/// Opens a `macro_rules!` fragment that stands alone. Among other tokens, its grouping matters.
pub fn ungroup(tokens: &[TokenTree]) -> Vec<TokenTree> {
    match tokens {
        [TokenTree::Group(group)] if group.delimiter() == Delimiter::None => {
            ungroup(&trees(group.stream()))
        }
        _ => tokens.to_vec(),
    }
}

/// Returns the type inside the invisible groups of a `macro_rules!` fragment.
pub fn ungroup_type(mut ty: &Type) -> &Type {
    while let Type::Group(group) = ty {
        ty = &group.elem;
    }
    ty
}

/// Advances `input` as far as its fork `ahead`, and returns the tokens between as they were written.
pub fn take_until(input: ParseStream, ahead: ParseStream) -> Vec<TokenTree> {
    std::iter::from_fn(|| (input.cursor() < ahead.cursor()).then(|| input.parse().ok())?).collect()
}

/// Splits a list at its commas, except for those inside an expression, as in `f::<A, B>()`.
pub fn split_commas(list: TokenStream) -> Vec<Vec<TokenTree>> {
    let entries = |input: ParseStream| {
        let mut entries = Vec::new();
        while !input.is_empty() {
            let ahead = input.fork();
            let mut entry = match skip_entry(&ahead) {
                Ok(()) => take_until(input, &ahead),
                Err(_) => Vec::new(),
            };
            entry.extend(std::iter::from_fn(|| {
                input.parse().ok().filter(|token| !is_punct(token, ','))
            }));
            entries.push(entry);
        }
        Ok(entries)
    };
    entries.parse2(list).expect("every token belongs to an entry")
}

/// Skips the most that an entry of any list can be: `#[attribute] name = ?expression`.
fn skip_entry(input: ParseStream) -> Result<()> {
    input.call(Attribute::parse_outer)?;
    if input.peek2(Token![=]) && !input.peek2(Token![==]) {
        input.call(<Ident as syn::ext::IdentExt>::parse_any)?;
        input.parse::<Token![=]>()?;
    }
    input.parse::<Option<Token![?]>>()?;
    input.parse::<Option<Token![%]>>()?;
    input.parse::<Expr>().map(drop)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_commas_between_entries_split() {
        for entry in [
            "unit = f::<A, B<C, D>>(x, y)",
            "unit = <Map<K, V>>::new().len()",
            "unit = &p as *const Pair<u8, u8> as usize",
            "unit = a < b",
            "unit = a || b | c",
            "unit = x as u8 + 1 < y",
            "f = |a, b| -> Pair<u8, u8> { a > b }",
            "#[cfg(unix)] type = %g::<fn() -> u8, u8>()",
            "?x as &dyn Trait<u8, Item = u8>",
            "half.typed.",
            "",
        ] {
            let list = format!("{entry}, next > 1, last,").parse().unwrap();
            assert_eq!(split_commas(list).len(), 3, "{entry}");
        }
    }
}
