//! `#[derive(ErrorCatalog)]` and `#[derive(MessageCatalog)]`.

mod bounds;
mod check;
mod expand;
mod fallback;
mod model;
mod parse;
mod table;
mod template;

use crate::syntax::Errors;
use model::Kind;
use proc_macro2::TokenStream;
use quote::quote;
use syn::DeriveInput;

pub fn derive_error(input: TokenStream) -> TokenStream {
    derive(Kind::Error, input)
}

pub fn derive_message(input: TokenStream) -> TokenStream {
    derive(Kind::Message, input)
}

fn derive(kind: Kind, input: TokenStream) -> TokenStream {
    let input: DeriveInput = match syn::parse2(input) {
        Ok(input) => input,
        Err(error) => return error.to_compile_error(),
    };
    let mut errors = Errors::default();
    let catalog = parse::catalog(kind, &input, &mut errors);
    check::catalog(&catalog, &mut errors);
    let items = if errors.is_empty() { expand::items(&catalog) } else { fallback::items(&catalog) };
    // These lints judge the user's own tokens, which the impls repeat.
    quote! {
        #errors
        #[allow(deprecated, unused_qualifications, unused_variables, clippy::used_underscore_binding)]
        const _: () = { #items };
    }
}
