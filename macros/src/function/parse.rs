//! Parses a function or an `impl` block. Bodies stay tokens, so a half-typed one passes through
//! and the editor keeps working.

use crate::syntax::tokens::{take_until, ungroup};
use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, ImplItem, Result, Signature, Token, Visibility};

/// The attributes and the signature of a function.
#[derive(Clone)]
pub struct Header {
    pub attrs: Vec<Attribute>,
    /// The visibility, and `default` if it is there.
    pub qualifiers: TokenStream,
    pub signature: Signature,
}

impl Parse for Header {
    fn parse(input: ParseStream) -> Result<Self> {
        let attrs = input.call(Attribute::parse_outer)?;
        let (visibility, default): (Visibility, Option<Token![default]>) =
            (input.parse()?, input.parse()?);
        Ok(Self { attrs, qualifiers: quote!(#visibility #default), signature: input.parse()? })
    }
}

pub struct Function {
    pub header: Header,
    pub body: Group,
}

impl Parse for Function {
    fn parse(input: ParseStream) -> Result<Self> {
        let header = input.parse()?;
        let body = braces(&input.parse()?).ok_or_else(|| input.error("expected a body"))?;
        Ok(Self { header, body })
    }
}

/// Returns the braces that `token` is, perhaps as a `$block` of a `macro_rules!`.
pub fn braces(token: &TokenTree) -> Option<Group> {
    match ungroup(std::slice::from_ref(token)).as_slice() {
        [TokenTree::Group(group)] if group.delimiter() == Delimiter::Brace => Some(group.clone()),
        _ => None,
    }
}

/// Cuts the inside of an `impl` block into its inner attributes and its items.
pub fn impl_items(input: ParseStream) -> Result<(Vec<Attribute>, Vec<Vec<TokenTree>>)> {
    let attrs = input.call(Attribute::parse_inner)?;
    let mut items = Vec::new();
    while !input.is_empty() {
        let as_function = input.fork();
        let as_item = input.fork();
        items.push(if as_function.parse::<Function>().is_ok() {
            take_until(input, &as_function)
        } else if as_item.parse::<ImplItem>().is_ok() {
            take_until(input, &as_item)
        } else {
            // What syn cannot read passes through, a token at a time.
            vec![input.parse()?]
        });
    }
    Ok((attrs, items))
}

impl ToTokens for Header {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Self { attrs, qualifiers, signature } = self;
        tokens.extend(quote!(#(#attrs)* #qualifiers #signature));
    }
}

impl ToTokens for Function {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        self.header.to_tokens(tokens);
        self.body.to_tokens(tokens);
    }
}
