//! `#[derive(TraceValue)]` on a fieldless enum.

use super::expand;
use crate::syntax::{Errors, Runtime, options};
use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::{DataEnum, DeriveInput, Fields, LitStr, Variant};

pub fn derive(
    input: &DeriveInput,
    data: &DataEnum,
    runtime: &Runtime,
    errors: &mut Errors,
) -> TokenStream {
    let rt = runtime.private();
    let ident = &input.ident;
    let names: Vec<_> = data.variants.iter().map(|variant| name(variant, errors)).collect();
    let variants: Vec<_> = data.variants.iter().map(|variant| &variant.ident).collect();
    if let Some(variant) =
        data.variants.iter().find(|variant| !matches!(variant.fields, Fields::Unit))
    {
        let advice = "where an enum with data is a field, write `#[trace(debug)]` instead";
        errors
            .at(&variant.fields, format!("`TraceValue` is derived on a fieldless enum; {advice}"));
        return stub(input, runtime);
    }
    if !input.generics.params.is_empty() {
        errors.at(
            &input.generics,
            "an enum that names numbers cannot be generic; remove the parameters",
        );
        return stub(input, runtime);
    }
    let i128 = quote!(#rt::core::primitive::i128);
    quote! {
        #[allow(deprecated)]
        const _: () = {
            const __TRACEGATE_INT: #rt::Int = #rt::Int::holding(&[#(#ident::#variants as #i128),*]);

            #[automatically_derived]
            impl #rt::Symbols for #ident {
                const NAMES: #rt::Names = #rt::Names::Table(&[#((#names, #ident::#variants as #i128)),*]);
            }

            #[automatically_derived]
            impl #rt::TraceValue for #ident {
                const TYPE: &'static #rt::Type = &#rt::Type::Symbol(__TRACEGATE_INT, <Self as #rt::Symbols>::NAMES);

                #[inline]
                fn encode<__Encoder: #rt::Encoder>(&self, __out: &mut __Encoder) -> #rt::Encoded {
                    match *self {
                        #(Self::#variants => __TRACEGATE_INT.put(Self::#variants as #i128, __out),)*
                    }
                }
            }
        };
    }
}

/// Keeps the fields that name the enum from giving more errors.
fn stub(input: &DeriveInput, runtime: &Runtime) -> TokenStream {
    let rt = runtime.private();
    let ident = &input.ident;
    let value = expand::stub(input, runtime);
    let (parameters, arguments, bounds) = input.generics.split_for_impl();
    quote! {
        #value
        impl #parameters #rt::Symbols for #ident #arguments #bounds {
            const NAMES: #rt::Names = #rt::Names::Table(&[]);
        }
    }
}

fn name(variant: &Variant, errors: &mut Errors) -> LitStr {
    let mut name = None;
    options::each(&variant.attrs, "trace", errors, |option| match &*option.key.to_string() {
        "name" => option.set(&mut name, option.value("\"SEND\"")),
        _ => Err(option.unknown("a variant", &["name"])),
    });
    name.unwrap_or_else(|| LitStr::new(&variant.ident.unraw().to_string(), variant.ident.span()))
}
