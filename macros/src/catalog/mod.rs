//! `#[derive(ErrorCatalog)]` and `#[derive(MessageCatalog)]`.

mod bounds;
mod check;
mod expand;
mod fallback;
mod field;
mod model;
mod parse;
mod table;
mod template;
mod url;

use crate::syntax::Errors;
use model::Kind;
use proc_macro2::TokenStream;
use quote::quote;
use syn::DeriveInput;

pub fn derive_error(input: &DeriveInput, errors: &mut Errors) -> TokenStream {
    derive(Kind::Error, input, errors)
}

pub fn derive_message(input: &DeriveInput, errors: &mut Errors) -> TokenStream {
    derive(Kind::Message, input, errors)
}

fn derive(kind: Kind, input: &DeriveInput, errors: &mut Errors) -> TokenStream {
    let catalog = parse::catalog(kind, input, errors);
    check::catalog(&catalog, errors);
    let items = if errors.is_empty() { expand::items(&catalog) } else { fallback::items(&catalog) };
    // These lints judge the user's own tokens, which the impls repeat.
    quote! {
        #[allow(deprecated, unused_qualifications, unused_variables, clippy::used_underscore_binding)]
        const _: () = { #items };
    }
}
