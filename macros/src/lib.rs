//! The procedural macros of `tracegate`, which re-exports and documents them.
//!
//! Each macro has a folder, and in it a file for each stage: `parse` reads the user's tokens into
//! a model, `check` finds the mistakes, and `expand` writes the code.
#![allow(missing_docs, reason = "documented where `tracegate` re-exports them")]

mod catalog;
mod categories;
mod function;
mod site;
mod syntax;
mod value;

use proc_macro::TokenStream;
use site::Macro;

#[proc_macro_derive(Categories, attributes(trace))]
pub fn derive_categories(input: TokenStream) -> TokenStream {
    syntax::derive(input.into(), categories::derive).into()
}

#[proc_macro_derive(TraceValue, attributes(trace))]
pub fn derive_trace_value(input: TokenStream) -> TokenStream {
    syntax::derive(input.into(), value::derive).into()
}

#[proc_macro_attribute]
pub fn trace_event(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let (arguments, item) = (arguments.into(), item.into());
    match syntax::item::keyword(&item).as_deref() {
        Some("struct") => value::event::mark(&arguments, &item),
        _ => function::attribute(arguments, item),
    }
    .into()
}

/// What `#[trace_event]` puts on a struct. As a derive, it sees the fields after `#[cfg]`.
#[proc_macro_derive(TraceEvent, attributes(trace, __tracegate_event))]
pub fn derive_event(input: TokenStream) -> TokenStream {
    syntax::derive(input.into(), value::event::derive).into()
}

#[proc_macro_derive(ErrorCatalog, attributes(catalog, error, source, from, backtrace))]
pub fn derive_error_catalog(input: TokenStream) -> TokenStream {
    syntax::derive(input.into(), catalog::derive_error).into()
}

#[proc_macro_derive(MessageCatalog, attributes(catalog, message))]
pub fn derive_message_catalog(input: TokenStream) -> TokenStream {
    syntax::derive(input.into(), catalog::derive_message).into()
}

macro_rules! site_macros {
    ($($name:ident: $which:ident),*) => {$(
        #[proc_macro]
        pub fn $name(input: TokenStream) -> TokenStream {
            site::call(Macro::$which, input.into()).into()
        }
    )*};
}
site_macros!(trace: Trace, emit: Emit, enabled: Enabled, span: Span, output: Output, error: Error, report: Report);
