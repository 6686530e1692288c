//! Parses a function or an `impl` block. Bodies stay tokens, so a half-typed one passes through
//! and the editor keeps working.

use crate::site::options::Options;
use crate::syntax::tokens::{is_word, mentions, split_commas, take_until, ungroup};
use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::{Parse, ParseStream};
use syn::{
    Attribute, Ident, ImplItem, Meta, Result, ReturnType, Signature, Token, Type, Visibility,
};

/// The attributes and the signature of a function.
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
    let (attrs, mut items) = (input.call(Attribute::parse_inner)?, Vec::new());
    while !input.is_empty() {
        let (as_function, as_item) = (input.fork(), input.fork());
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

impl Function {
    /// Whether the function has the attribute `name`, directly or inside a `cfg_attr`.
    pub fn has_attribute(&self, name: &str) -> bool {
        self.header.attrs.iter().any(|attr| match &attr.meta {
            Meta::List(list) if list.path.is_ident("cfg_attr") => {
                let conditional = split_commas(list.tokens.clone()).into_iter().skip(1);
                conditional.flatten().any(|token| is_word(&token, name))
            }
            meta => meta.path().segments.last().is_some_and(|last| last.ident == name),
        })
    }

    fn return_type(&self) -> Option<&Type> {
        let ReturnType::Type(_, ty) = &self.header.signature.output else { return None };
        let mut ty = &**ty;
        while let Type::Group(group) = ty {
            ty = &group.elem;
        }
        Some(ty)
    }

    pub fn never_returns(&self) -> bool {
        matches!(self.return_type(), Some(Type::Never(_)))
    }

    /// Returns the option, `ret` or `err`, that makes the span record the result. On a whole block,
    /// `err` passes over a function that plainly cannot fail.
    pub fn result_option<'a>(&self, options: &'a Options, in_block: bool) -> Option<&'a Ident> {
        let cannot_fail = matches!(self.return_type(), None | Some(Type::ImplTrait(_)));
        let err = options.err.as_ref().filter(|_| !(in_block && cannot_fail));
        options.ret.as_ref().or(err).filter(|_| !self.never_returns())
    }

    /// Whether async-trait wrote the function, which the lifetime that it adds gives away.
    pub fn is_from_async_trait(&self) -> bool {
        let Signature { ident, output, .. } = &self.header.signature;
        mentions(output.to_token_stream(), &Ident::new("async_trait", ident.span()))
    }
}
