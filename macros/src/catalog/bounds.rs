//! Infers the bounds that an impl needs on the generic fields that it uses.

use super::field::Field;
use super::model::Catalog;
use super::template::Template;
use crate::syntax::tokens::{self, any_token};
use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use std::collections::HashSet;
use syn::Type;

pub struct Bounds<'c> {
    catalog: &'c Catalog<'c>,
    /// The trait that the impl is of.
    implemented: String,
    predicates: TokenStream,
    /// The text of each predicate, so that none is repeated.
    written: HashSet<String>,
}

impl<'c> Bounds<'c> {
    pub fn new(catalog: &'c Catalog<'c>, implemented: &TokenStream) -> Self {
        let implemented = implemented.to_string();
        Self { catalog, implemented, predicates: TokenStream::new(), written: HashSet::new() }
    }

    /// Requires `ty: bound` if that depends on a type parameter.
    pub fn require(&mut self, ty: &Type, bound: &TokenStream) {
        let Catalog { ident, generics, .. } = self.catalog;
        let holds_self = has_path_from(ty, &format_ident!("Self"));
        let is_generic =
            generics.type_params().any(|param| holds_self || has_path_from(ty, &param.ident));
        // `Box<Self>: Display` could be proved only by the impl that asks for it.
        let is_circular =
            (holds_self || has_path_from(ty, ident)) && bound.to_string() == self.implemented;
        let predicate = quote!(#ty: #bound,);
        if is_generic && !is_circular && self.written.insert(predicate.to_string()) {
            predicate.to_tokens(&mut self.predicates);
        }
    }

    /// Requires what the placeholders of `template` ask of `fields`.
    pub fn require_formats(&mut self, template: &Template, fields: &[Field]) {
        let private = self.catalog.runtime.private();
        for usage in &template.uses {
            if let Some(name) = usage.format_trait.map(|name| format_ident!("{name}")) {
                self.require(fields[usage.field].ty, &quote!(#private::core::fmt::#name));
            }
        }
    }

    /// Requires the supertraits of `Error`, which a generic type has only for some arguments.
    pub fn require_printable(&mut self) {
        let private = self.catalog.runtime.private();
        let printable = quote!(#private::core::fmt::Debug + #private::core::fmt::Display);
        self.require(&syn::parse_quote!(Self), &printable);
    }
}

impl ToTokens for Bounds<'_> {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        self.predicates.to_tokens(tokens);
    }
}

/// Whether some path in `ty` starts with `name`.
fn has_path_from(ty: &Type, name: &syn::Ident) -> bool {
    any_token(ty.to_token_stream(), &|before, token| {
        let continues_path = matches!(before, [.., first, _] if tokens::is_joint(first, ':'));
        !continues_path && matches!(token, TokenTree::Ident(ident) if ident == name)
    })
}

/// Whether `ty` mentions `lifetime`.
pub fn borrows(ty: &Type, lifetime: &syn::Lifetime) -> bool {
    any_token(ty.to_token_stream(), &|before, token| {
        before.last().is_some_and(|quote| tokens::is_punct(quote, '\''))
            && matches!(token, TokenTree::Ident(ident) if *ident == lifetime.ident)
    })
}
