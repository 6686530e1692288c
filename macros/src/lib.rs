//! The procedural macros of `tracegate`, which re-exports and documents them.
//!
//! Each macro has a folder, and in it a file for each stage: `parse` reads the user's tokens into
//! a model, `check` finds the errors, and `expand` writes the code.
#![allow(missing_docs, reason = "documented where `tracegate` re-exports them")]

mod catalog;
mod categories;
mod function;
mod group;
mod site;
mod syntax;
mod value;

use proc_macro::TokenStream;
use quote::quote;
use site::Macro;
use syntax::Errors;

#[proc_macro_derive(Categories, attributes(trace))]
pub fn derive_categories(input: TokenStream) -> TokenStream {
    derive(input, categories::derive)
}

#[proc_macro_derive(TraceValue, attributes(trace))]
pub fn derive_trace_value(input: TokenStream) -> TokenStream {
    derive(input, value::derive)
}

#[proc_macro_attribute]
pub fn trace_event(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let arguments = arguments.into();
    let item = item.into();
    if value::event::is_struct(&item) {
        value::event::attribute(&arguments, &item).into()
    } else {
        function::choose(&arguments, &item).into()
    }
}

/// `#[trace_event]` puts this on a function that is to have a span.
#[proc_macro_attribute]
pub fn traced(arguments: TokenStream, item: TokenStream) -> TokenStream {
    function::with_span(arguments.into(), item.into()).into()
}

/// `#[trace_event]` puts this on a function that is to stay as it was written.
#[proc_macro_attribute]
pub fn untraced(arguments: TokenStream, item: TokenStream) -> TokenStream {
    function::without_span(arguments.into(), item.into()).into()
}

/// `#[trace_event]` puts this on a struct, because a derive sees the fields after `#[cfg]`.
#[proc_macro_derive(TraceEvent, attributes(trace, __tracegate_event))]
pub fn derive_event(input: TokenStream) -> TokenStream {
    derive(input, value::event::derive)
}

#[proc_macro_derive(ErrorCatalog, attributes(catalog, error, source, from, backtrace))]
pub fn derive_error_catalog(input: TokenStream) -> TokenStream {
    derive(input, catalog::derive_error)
}

#[proc_macro_derive(MessageCatalog, attributes(catalog, message))]
pub fn derive_message_catalog(input: TokenStream) -> TokenStream {
    derive(input, catalog::derive_message)
}

/// Runs a derive, and puts its errors beside whatever it could still write.
fn derive(
    input: TokenStream,
    write: fn(&syn::DeriveInput, &mut Errors) -> proc_macro2::TokenStream,
) -> TokenStream {
    let mut errors = Errors::default();
    let code = errors.keep(syn::parse(input)).map(|input| write(&input, &mut errors));
    quote!(#errors #code).into()
}

macro_rules! site_macros {
    ($($name:ident: $which:ident),*) => {$(
        #[proc_macro]
        pub fn $name(input: TokenStream) -> TokenStream {
            site::call(Macro::$which, input.into()).into()
        }
    )*};
}
site_macros! {
    trace: Trace,
    emit: Emit,
    enabled: Enabled,
    span: Span,
    output: Output,
    error: Error,
    report: Report
}
