//! The procedural macros of `tracegate`, which re-exports and documents them.
//!
//! Each macro has a folder, and in it a file for each stage: `parse` reads the user's tokens into
//! a model, `check` finds the mistakes, and `expand` writes the code.

mod catalog;
mod syntax;

use proc_macro::TokenStream;

#[allow(missing_docs, reason = "documented where `tracegate` re-exports it")]
#[proc_macro_derive(ErrorCatalog, attributes(catalog, error, source, from, backtrace))]
pub fn derive_error_catalog(input: TokenStream) -> TokenStream {
    catalog::derive_error(input.into()).into()
}

#[allow(missing_docs, reason = "documented where `tracegate` re-exports it")]
#[proc_macro_derive(MessageCatalog, attributes(catalog, message))]
pub fn derive_message_catalog(input: TokenStream) -> TokenStream {
    catalog::derive_message(input.into()).into()
}
