//! Expands `#[trace_event]` on a struct into its `TraceValue` impl and its metadata.

use super::{expand, parse};
use crate::group;
use crate::site::options::{Grammar, Options};
use crate::syntax::tokens::split_commas;
use crate::syntax::{Errors, Runtime, doc_text, names, options};
use proc_macro2::TokenStream;
use quote::quote;
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Data, DeriveInput, Token, Visibility};

const GRAMMAR: Grammar = Grammar {
    place: "an event, beside its category and format,",
    keys: &["name", "crate"],
    takes_category: true,
    takes_format: true,
};

/// Whether `item` starts as a struct does. What follows may be half-typed.
pub fn is_struct(item: &TokenStream) -> bool {
    let start = |input: ParseStream| {
        input.call(Attribute::parse_outer)?;
        input.parse::<Visibility>()?;
        input.parse::<Token![struct]>()?;
        input.parse::<TokenStream>()
    };
    start.parse2(item.clone()).is_ok()
}

/// Hands the struct to the derive, which also reports the errors in `arguments`.
pub fn attribute(arguments: &TokenStream, item: &TokenStream) -> TokenStream {
    let options =
        Options::parse(&split_commas(arguments.clone()), &GRAMMAR, &mut Errors::default());
    let rt = Runtime::new(options.crate_path.as_ref()).private();
    quote!(#[derive(#rt::TraceEvent)] #[__tracegate_event(#arguments)] #item)
}

pub fn derive(input: &DeriveInput, errors: &mut Errors) -> TokenStream {
    let Data::Struct(data) = &input.data else { return TokenStream::new() };
    let entries = options::entries(&input.attrs, "__tracegate_event", errors);
    let options = Options::parse(&entries, &GRAMMAR, errors);
    for misplaced in input.attrs.iter().filter(|attr| attr.path().is_ident("trace")) {
        errors.at(misplaced, "an event's format and options go in `#[trace_event(…)]`");
    }
    let runtime = Runtime::new(options.crate_path.as_ref());
    let rt = runtime.private();
    let ident = &input.ident;
    let model = parse::structure(input, &data.fields, options.format, errors);
    let value = expand::structure(&model, true, &runtime);

    let category_set = options.category_set.expand(&runtime);
    let name = options.name.map_or_else(|| names::snake_case(ident), |name| name.value());
    let fields = expand::fixed_schema(input, &rt).unwrap_or_else(|| match model.is_newtype {
        true => quote!(&#rt::Type::Generic),
        false => group::declared(model.fields.iter().map(|field| field.name.clone()), &rt),
    });
    let location = runtime.invoke_at(ident.span(), "here", &TokenStream::new());
    let help = doc_text(&input.attrs);
    let generics = expand::bounded(&model, &runtime);
    let (parameters, arguments, bounds) = generics.split_for_impl();
    let option = quote!(#rt::core::option::Option);
    quote! {
        #value

        #[allow(deprecated)]
        const _: () = {
            const __TRACEGATE_DECLARED: #rt::Metadata = #rt::Metadata {
                category_set: #category_set,
                name: #option::Some(#name),
                fields: #fields,
                location: #location,
                help: #help,
                format: "",
            };
            static __TRACEGATE_METADATA: #rt::Metadata = __TRACEGATE_DECLARED.or_blank();
            #rt::register!(EVENTS, __TRACEGATE_DECLARED.kept(), &__TRACEGATE_METADATA);

            #[automatically_derived]
            impl #parameters #rt::Event for #ident #arguments #bounds {
                const KEPT: #rt::core::primitive::bool = __TRACEGATE_DECLARED.kept();

                fn metadata() -> &'static #rt::Metadata {
                    &__TRACEGATE_METADATA
                }
            }

            #[automatically_derived]
            impl #parameters #rt::Switch for #ident #arguments #bounds {
                #[inline(always)]
                fn metadata(
                    _: impl #rt::core::ops::Fn(&Self) -> #rt::core::primitive::bool
                ) -> #option<fn() -> &'static #rt::Metadata> {
                    if <Self as #rt::Event>::KEPT {
                        #option::Some(<Self as #rt::Event>::metadata)
                    } else {
                        #option::None
                    }
                }
            }
        };
    }
}
