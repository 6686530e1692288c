//! `#[derive(Categories)]`.

mod check;
mod expand;
mod parse;

use crate::syntax::Errors;
use proc_macro2::TokenStream;
use syn::DeriveInput;

pub fn derive(input: &DeriveInput, errors: &mut Errors) -> TokenStream {
    let Some(subsystem) = parse::subsystem(input, errors) else { return TokenStream::new() };
    check::subsystem(&subsystem, errors);
    expand::subsystem(&subsystem, errors.is_empty())
}
