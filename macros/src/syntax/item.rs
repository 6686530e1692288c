//! Finding the outline of items in tokens. Their insides are never parsed, so a half-typed body
//! passes through, and the editor keeps working.

use super::tokens::{
    flattened, inside, is_punct, is_word, next_expression, position_outside_angles, stream, trees,
    unwrapped,
};
use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// One `#[…]` or `#![…]`.
#[derive(Clone)]
pub struct Attribute(pub Vec<TokenTree>);

impl Attribute {
    /// Whether the last word of the attribute's path is `name`.
    pub fn is(&self, name: &str) -> bool {
        let contents = self.contents();
        let ends_path = |it: &TokenTree| !matches!(it, TokenTree::Ident(_)) && !is_punct(it, ':');
        let path = &contents[..contents.iter().position(ends_path).unwrap_or(contents.len())];
        path.last().is_some_and(|last| is_word(last, name))
    }

    /// Whether this is a `cfg_attr` that holds the attribute `name`.
    pub fn may_become(&self, name: &str) -> bool {
        let arguments = trees(self.arguments());
        let (_condition, attributes) = next_expression(&arguments);
        self.is("cfg_attr") && attributes.iter().any(|token| is_word(token, name))
    }

    /// What stands in the parentheses after the path.
    pub fn arguments(&self) -> TokenStream {
        self.contents()
            .last()
            .and_then(|last| inside(last, Delimiter::Parenthesis))
            .unwrap_or_default()
    }

    fn contents(&self) -> Vec<TokenTree> {
        let contents = self.0.last().and_then(|last| inside(last, Delimiter::Bracket));
        flattened(&trees(contents.unwrap_or_default()))
    }
}

impl quote::ToTokens for Attribute {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        stream(&self.0).to_tokens(tokens);
    }
}

/// The attributes that `tokens` begin with, outer or `inner` ones, and what follows them.
pub fn attributes(mut tokens: &[TokenTree], inner: bool) -> (Vec<Attribute>, &[TokenTree]) {
    let (mut found, length) = (Vec::new(), if inner { 3 } else { 2 });
    while let Some((attribute, rest)) = tokens.split_at_checked(length) {
        if !is_punct(&attribute[0], '#')
            || inside(&attribute[length - 1], Delimiter::Bracket).is_none()
        {
            break;
        }
        found.push(Attribute(attribute.to_vec()));
        tokens = rest;
    }
    (found, tokens)
}

/// The word that says what kind of item `tokens` begin with: `fn`, `struct`, `impl` and so on.
pub fn keyword(tokens: &TokenStream) -> Option<String> {
    keyword_of(&unwrapped(&trees(tokens.clone())))
}

pub fn keyword_of(tokens: &[TokenTree]) -> Option<String> {
    const KINDS: [&str; 10] =
        ["fn", "struct", "enum", "impl", "trait", "mod", "use", "type", "static", "macro_rules"];
    const QUALIFIERS: [&str; 7] = ["pub", "const", "async", "unsafe", "extern", "default", "union"];
    let (_, rest) = attributes(tokens, false);
    let mut last = String::new();
    for token in flattened(&rest[..rest.len().min(12)]) {
        match &token {
            TokenTree::Ident(word) if KINDS.iter().any(|kind| word == kind) => {
                return Some(word.to_string());
            }
            TokenTree::Ident(word) if QUALIFIERS.iter().any(|it| word == it) => {
                last = word.to_string()
            }
            TokenTree::Ident(_) if matches!(&*last, "const" | "extern" | "union") => {
                return Some(last);
            }
            TokenTree::Literal(_) if last == "extern" => {}
            TokenTree::Group(_) if last == "extern" => return Some(last),
            _ if last == "pub" && inside(&token, Delimiter::Parenthesis).is_some() => {}
            _ => return None,
        }
    }
    None
}

/// How many tokens the item at the start has, if one is there.
pub fn length(tokens: &[TokenTree]) -> Option<usize> {
    let (attributes, rest) = attributes(tokens, false);
    let ends_with_semicolon = matches!(&*keyword_of(tokens)?, "const" | "static" | "type" | "use");
    let end = match rest.first().and_then(|first| inside(first, Delimiter::None)) {
        // An `$item` of a `macro_rules!`.
        Some(fragment) if keyword(&fragment).is_some() => 0,
        _ if ends_with_semicolon => rest.iter().position(|token| is_punct(token, ';'))?,
        _ => position_outside_angles(rest, |token| is_punct(token, ';') || block(token).is_some())?,
    };
    Some(2 * attributes.len() + end + 1)
}

/// The braces that `token` is, perhaps as a `$block` of a `macro_rules!`.
pub fn block(token: &TokenTree) -> Option<proc_macro2::Group> {
    match unwrapped(std::slice::from_ref(token)).as_slice() {
        [TokenTree::Group(group)] if group.delimiter() == Delimiter::Brace => Some(group.clone()),
        _ => None,
    }
}

/// `braces` with other contents. They keep their span, and with it their edition.
pub fn refilled(braces: &proc_macro2::Group, contents: TokenStream) -> TokenTree {
    let mut group = proc_macro2::Group::new(braces.delimiter(), contents);
    group.set_span(braces.span());
    group.into()
}
