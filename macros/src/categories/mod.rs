//! `#[derive(Categories)]`.

mod check;
mod expand;
mod parse;

use crate::syntax::Errors;
use proc_macro2::TokenStream;
use syn::DeriveInput;

pub fn derive(input: &DeriveInput, errors: &mut Errors) -> TokenStream {
    let subsystem = match parse::subsystem(input, errors) {
        Ok(subsystem) => subsystem,
        Err(runtime) => return expand::stub(input, &runtime),
    };
    check::subsystem(&subsystem, errors);
    expand::subsystem(&subsystem, errors.is_empty())
}
