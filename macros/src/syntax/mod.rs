//! Syntax that several macros share.

pub mod category;
mod errors;
pub mod format;
pub mod fragments;
pub mod item;
pub mod names;
pub mod options;
pub mod tokens;

pub use errors::Errors;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::{Attribute, Expr, Lit, Meta, Path};

/// The path of the `tracegate` crate, as the user's code can reach it.
#[derive(Clone)]
pub struct Runtime(TokenStream);

impl Runtime {
    /// The path that `crate = …` gave, if any.
    pub fn new(path: Option<&Path>) -> Self {
        Self(path.map_or_else(|| quote!(::tracegate), Path::to_token_stream))
    }

    /// The `$crate` that a wrapper macro passed in.
    pub fn from_wrapper(token: proc_macro2::TokenTree) -> Self {
        Self(token.into())
    }

    /// The hidden module that generated code goes through.
    pub fn private(&self) -> TokenStream {
        self.private_at(Span::call_site())
    }

    /// The same, placed so that rustc's complaints about what follows underline `span`.
    pub fn private_at(&self, span: Span) -> TokenStream {
        let root = self.0.clone().into_iter().map(|mut token| {
            token.set_span(token.span().located_at(span));
            token
        });
        quote_spanned!(ours_at(span)=> #(#root)*::__private)
    }

    /// An expression for an `Option` that holds `value`, if there is one.
    pub fn optional(&self, value: Option<TokenStream>) -> TokenStream {
        let rt = self.private();
        match value {
            Some(value) => quote!(#rt::core::option::Option::Some(#value)),
            None => quote!(#rt::core::option::Option::None),
        }
    }

    /// A call of one of the runtime's hidden macros, such that `line!()` in it gives that of `span`.
    pub fn invoke_at(&self, span: Span, name: &str, arguments: &TokenStream) -> TokenStream {
        let root = self.0.clone().into_iter().map(|mut token| {
            // `$crate` would lose its meaning with its span.
            if token.to_string() != "$crate" {
                token.set_span(span);
            }
            token
        });
        let name = syn::Ident::new(name, span);
        quote_spanned!(span=> #(#root)*::__private::#name!(#arguments))
    }
}

impl ToTokens for Runtime {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        self.0.to_tokens(tokens);
    }
}

/// A span that shows at `span` but belongs to the macro, so that the user's lints pass it by.
pub fn ours_at(span: Span) -> Span {
    Span::call_site().located_at(span)
}

/// The text of an item's doc comments, without their common indentation.
pub fn doc_text(attrs: &[Attribute]) -> String {
    let mut comments = String::new();
    for comment in attrs.iter().filter_map(|attr| string_of(doc_value(attr)?)) {
        comments += &(comment + "\n");
    }
    let (mut indent, mut text) = (usize::MAX, String::new());
    for line in comments.lines().filter(|line| !line.trim().is_empty()) {
        indent = indent.min(line.len() - line.trim_start_matches([' ', '\t']).len());
    }
    for line in comments.lines() {
        text += line.get(indent..).unwrap_or("").trim_end();
        text.push('\n');
    }
    text.trim_matches('\n').to_owned()
}

/// What follows `doc =`.
pub fn doc_value(attr: &Attribute) -> Option<&Expr> {
    match &attr.meta {
        Meta::NameValue(pair) if pair.path.is_ident("doc") => Some(&pair.value),
        _ => None,
    }
}

fn string_of(expr: &Expr) -> Option<String> {
    match expr {
        Expr::Group(group) => string_of(&group.expr),
        Expr::Lit(syn::ExprLit { lit: Lit::Str(text), .. }) => Some(text.value()),
        _ => None,
    }
}

/// Runs a derive, and puts its mistakes beside whatever it could still write.
pub fn derive(
    input: TokenStream,
    write: fn(&syn::DeriveInput, &mut Errors) -> TokenStream,
) -> TokenStream {
    let mut errors = Errors::default();
    let code = errors.keep(syn::parse2(input)).map(|input| write(&input, &mut errors));
    quote!(#errors #code)
}
