//! The macros that make a site: `trace!`, `emit!`, `enabled!`, `span!`, `output!`, `error!` and
//! `report!`. The function attribute makes its span here too.

mod deferred;
pub mod expand;
pub mod fields;
pub mod options;
mod parse;

pub use parse::Macro;

use crate::syntax::{Errors, Runtime};
use proc_macro2::TokenStream;
use quote::quote;

/// Expands a call. `input` begins with the `$crate` of the wrapper in the runtime.
pub fn call(which: Macro, input: TokenStream) -> TokenStream {
    let mut tokens = input.into_iter();
    let runtime = tokens.next().map_or(Runtime::new(None), Runtime::from_wrapper);
    let mut errors = Errors::default();
    let call = parse::call(which, &tokens.collect::<Vec<_>>(), &mut errors);
    if errors.is_empty() {
        return expand::call(&call, &runtime);
    }
    let rt = runtime.private();
    match which {
        Macro::Enabled => quote!({ #errors false }),
        Macro::Span => quote!({ #errors #rt::no_span() }),
        _ => quote!({ #errors }),
    }
}
