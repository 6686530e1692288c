//! `#[derive(TraceValue)]`, and `#[trace_event]` on a struct, which also makes it an event.

pub mod event;
mod expand;
mod parse;
mod symbols;
mod template;

use crate::site::options::{Grammar, Options};
use crate::syntax::{Errors, Runtime, options};
use proc_macro2::TokenStream;
use syn::{Data, DeriveInput};

pub fn derive(input: &DeriveInput, errors: &mut Errors) -> TokenStream {
    let takes_format = matches!(input.data, Data::Struct(_));
    let place = if takes_format { "a struct, beside its format," } else { "an enum" };
    let grammar = Grammar { place, keys: &["crate"], takes_category: false, takes_format };
    let options =
        Options::parse(&options::entries(&input.attrs, "trace", errors), &grammar, errors);
    let runtime = Runtime::new(options.crate_path.as_ref());
    match &input.data {
        Data::Struct(data) => {
            let model = parse::structure(input, &data.fields, options.format, errors);
            expand::structure(&model, false, &runtime)
        }
        Data::Enum(data) => symbols::derive(input, data, &runtime, errors),
        Data::Union(data) => {
            errors.at(data.union_token, "`TraceValue` is derived on a struct or a fieldless enum");
            expand::stub(input, &runtime)
        }
    }
}
