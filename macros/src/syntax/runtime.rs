//! Paths from generated code into the `tracegate` crate, and the spans of generated tokens.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::Path;

/// The path of the `tracegate` crate, as the user's code can reach it.
#[derive(Clone)]
pub struct Runtime(TokenStream);

impl Runtime {
    /// Uses the path that `crate = …` gave, or else `::tracegate`.
    pub fn new(path: Option<&Path>) -> Self {
        Self(path.map_or_else(|| quote!(::tracegate), Path::to_token_stream))
    }

    /// Uses the `$crate` that a wrapper macro passed in.
    pub fn from_wrapper(token: proc_macro2::TokenTree) -> Self {
        Self(token.into())
    }

    /// Returns the path of the hidden module that generated code goes through. Most callers name it `rt`.
    pub fn private(&self) -> TokenStream {
        self.private_at(Span::call_site())
    }

    /// Returns that path, placed so that rustc's errors about what follows it underline `span`.
    pub fn private_at(&self, span: Span) -> TokenStream {
        let root = self.0.clone().into_iter().map(|mut token| {
            token.set_span(token.span().located_at(span));
            token
        });
        quote_spanned!(generated_at(span)=> #(#root)*::__private)
    }

    /// Writes an `Option` that holds `value`, if there is one.
    pub fn optional(&self, value: Option<TokenStream>) -> TokenStream {
        let rt = self.private();
        match value {
            Some(value) => quote!(#rt::core::option::Option::Some(#value)),
            None => quote!(#rt::core::option::Option::None),
        }
    }

    /// Calls one of the runtime's hidden macros, such that `line!()` in it gives the line of `span`.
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

/// Returns a span that shows at `span` but counts as generated, so the user's lints ignore it.
pub fn generated_at(span: Span) -> Span {
    Span::call_site().located_at(span)
}
