//! Writes stub impls for a catalog that was refused. They never run, but they keep the code that
//! uses the type from adding errors of its own.

use super::bounds::Bounds;
use super::model::{Catalog, Kind};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use std::collections::HashSet;

pub fn items(catalog: &Catalog) -> TokenStream {
    let runtime = &catalog.runtime;
    let private = catalog.runtime.private();
    let core = quote!(#private::core);
    let entry = quote!(#runtime::catalog::Entry);
    let body = quote!({ #core::unreachable!() });
    let header = |name| catalog.impl_header(name, &quote!());

    let catalog_header = header(quote!(#runtime::Catalog));
    let mut items = quote! {
        #catalog_header {
            fn entry(&self) -> &'static #entry #body
            fn help(&self) -> #core::option::Option<#private::Text> #body
            fn entries() -> &'static [#entry] #body
            fn lookup(
                _: &#core::primitive::str,
            ) -> #core::result::Result<&'static #entry, #runtime::catalog::LookupError> #body
        }
    };
    if catalog.derives_display() {
        let header = header(quote!(#core::fmt::Display));
        items.extend(quote! {
            #header { fn fmt(&self, _: &mut #core::fmt::Formatter<'_>) -> #core::fmt::Result #body }
        });
    }
    if catalog.kind == Kind::Error {
        let error = quote!(#core::error::Error);
        let mut bounds = Bounds::new(catalog, &error);
        bounds.require_printable();
        let header = catalog.impl_header(error, &bounds);
        items.extend(quote!(#header {}));
    }
    let mut converted = HashSet::new();
    for variant in &catalog.variants {
        for field in &variant.fields {
            let ty = field.inner_type();
            if field.from.is_some() && converted.insert(ty.to_token_stream().to_string()) {
                let header = header(quote!(#core::convert::From<#ty>));
                items.extend(quote!(#header { fn from(_: #ty) -> Self #body }));
            }
        }
    }
    items
}
