//! Writes the impls of a catalog: `Display`, `Catalog`, and for an error `Error` and `From`.

use super::bounds::Bounds;
use super::field::Field;
use super::model::{Catalog, Kind, Message, Variant};
use super::table;
use crate::syntax::generated_at;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;

pub fn items(catalog: &Catalog) -> TokenStream {
    let private = catalog.runtime.private();
    let statics = table::statics(catalog);
    let catalog_impl = catalog_impl(catalog);
    let mut items = quote! {
        use #private::{
            AsErrorSource as _, RefuseSource as _, SourceField as _, DisplayField as _,
            ShowPath as _, ForwardHelp as _, OriginField as _, UnsizedError as _
        };
        #statics
        #catalog_impl
    };
    if catalog.derives_display() {
        items.extend(display_impl(catalog));
    }
    if catalog.kind == Kind::Error {
        items.extend([error_impl(catalog), transparent_impl(catalog).unwrap_or_default()]);
        items.extend(catalog.variants.iter().filter_map(|variant| from_impl(catalog, variant)));
    }
    items
}

fn display_impl(catalog: &Catalog) -> TokenStream {
    let private = catalog.runtime.private();
    let fmt = quote!(#private::core::fmt);
    let formatter = Ident::new("__formatter", Span::mixed_site());
    let display = quote!(#fmt::Display);
    let mut bounds = Bounds::new(catalog, &display);
    let body = match_self(catalog, |variant| match variant.message.as_ref()? {
        Message::Template(template) => {
            bounds.require_formats(template, &variant.fields);
            let arguments = template.format_args(&variant.fields, &private);
            Some(quote!(#formatter.write_fmt(#arguments)))
        }
        Message::Transparent(_) => {
            let field = variant.transparent()?;
            bounds.require(field.ty, &display);
            let field = field.binding_at(field.ty.span());
            Some(quote!(#display::fmt(#field, #formatter)))
        }
        Message::Function(path) => {
            let fields = variant.fields.iter().map(Field::binding);
            Some(quote_spanned!(generated_at(path.span())=> (#path)(#(#fields,)* #formatter)))
        }
        Message::Invalid => None,
    });
    let header = catalog.impl_header(display, &bounds);
    quote! {
        #header {
            fn fmt(&self, #formatter: &mut #fmt::Formatter<'_>) -> #fmt::Result { #body }
        }
    }
}

fn error_impl(catalog: &Catalog) -> TokenStream {
    let private = catalog.runtime.private();
    let error = quote!(#private::core::error::Error);
    let option = quote!(#private::core::option::Option);
    let mut bounds = Bounds::new(catalog, &error);
    bounds.require_printable();
    let body = match_self(catalog, |variant| {
        if let Some(field) = variant.transparent() {
            bounds.require(field.ty, &error);
            return Some(quote!(#error::source(self.__tracegate_transparent()?)));
        }
        let field = variant.source()?;
        let ty = field.borrowed().unwrap_or(field.inner_type());
        bounds.require(ty, &error);
        bounds.require(ty, &quote!('static));
        let binding = field.binding_at(field.ty.span());
        let span = generated_at(field.ty.span());
        let source = match (field.optional(), field.borrowed()) {
            (Some(_), _) => as_error(catalog, field, quote_spanned!(span=> #binding.as_ref()?)),
            (_, Some(_)) => as_error(catalog, field, quote_spanned!(span=> *#binding)),
            _ => as_error(catalog, field, binding),
        };
        Some(quote!(#option::Some(#source)))
    });
    let header = catalog.impl_header(error.clone(), &bounds);
    quote! {
        #header {
            fn source(&self) -> #option<&(dyn #error + 'static)> { #body }
        }
    }
}

/// Converts `value`, which refers to the field or to what it holds, to a `&dyn Error`.
fn as_error(catalog: &Catalog, field: &Field, value: impl ToTokens) -> TokenStream {
    let private = catalog.runtime.private_at(field.ty.span());
    quote_spanned!(generated_at(field.ty.span())=> (&&&&&#private::Field(#value)).source_field().as_error_source())
}

fn from_impl(catalog: &Catalog, variant: &Variant) -> Option<TokenStream> {
    let private = catalog.runtime.private();
    let from = quote!(#private::core::convert::From);
    let ty = variant.source().filter(|field| field.from.is_some())?.inner_type();
    let source = Ident::new("source", Span::mixed_site());
    let fields = variant.fields.iter().map(|field| {
        let member = &field.member;
        let value = match field.from {
            Some(_) => quote!(#source),
            None if field.may_be_origin() => {
                quote_spanned!(generated_at(field.ty.span())=> #private::core::panic::Location::caller())
            }
            None => quote!(#private::Backtrace::capture()),
        };
        match field.optional() {
            Some(_) => quote!(#member: #private::core::option::Option::Some(#value)),
            None => quote!(#member: #value),
        }
    });
    let header = catalog.impl_header(quote!(#from<#ty>), &quote!());
    let path = &variant.path;
    let track_caller = variant.origin().map(|_| quote!(#[track_caller]));
    Some(quote! {
        #header {
            #track_caller
            fn from(#source: #ty) -> Self { #path { #(#fields),* } }
        }
    })
}

fn catalog_impl(catalog: &Catalog) -> TokenStream {
    let runtime = &catalog.runtime;
    let private = catalog.runtime.private();
    let name = quote!(#runtime::Catalog);
    let option = quote!(#private::core::option::Option);
    let entry = quote!(#runtime::catalog::Entry);
    let error = quote!(#private::core::error::Error);
    let entries = table::entries_ident();
    let table = table::table_ident();
    let mut bounds = Bounds::new(catalog, &name);

    let mut indices = 0_usize..;
    let entry_body = match_self(catalog, |variant| match variant.forwarded() {
        Some(field) => {
            let ty = field.ty;
            let field = field.binding();
            Some(quote!(<#ty as #name>::entry(#field)))
        }
        None => indices.next().map(|index| quote!(&#entries[#index])),
    });
    let help_body = match_self(catalog, |variant| {
        if let Some(field) = variant.forwarded() {
            bounds.require(field.ty, &name);
            let field = field.binding();
            return Some(quote!((&#private::Field(#field)).forwarded_help()));
        }
        let help = variant.options.help.as_ref()?;
        bounds.require_formats(help, &variant.fields);
        let arguments = help.format_args(&variant.fields, &private);
        Some(quote!(#option::Some(#private::text_of(#arguments))))
    });
    let mut transparent = quote!(#option::None);
    if catalog.has_transparent_error() {
        transparent = quote!(self.__tracegate_transparent());
        for field in catalog.variants.iter().filter_map(Variant::transparent) {
            bounds.require(field.ty, &error);
        }
    }

    let origin = origin_method(catalog);
    let header = catalog.impl_header(name, &bounds);
    quote! {
        #header {
            fn entry(&self) -> &'static #entry { #entry_body }

            fn help(&self) -> #option<#private::Text> { #help_body }

            fn entries() -> &'static [#entry] { &#entries }

            fn lookup(
                __key: &#private::core::primitive::str,
            ) -> #private::core::result::Result<&'static #entry, #runtime::catalog::LookupError> {
                #table.lookup(__key)
            }

            #origin
            fn __transparent(&self) -> #option<&dyn #error> { #transparent }
        }
    }
}

/// Writes the method that returns a variant's first field of the type `&Location`, if any has one.
fn origin_method(catalog: &Catalog) -> Option<TokenStream> {
    catalog.variants.iter().find_map(Variant::origin)?;
    let private = catalog.runtime.private();
    let option = quote!(#private::core::option::Option);
    let body = match_self(catalog, |variant| {
        let fields =
            variant.fields.iter().filter(|field| field.may_be_origin()).map(Field::binding);
        Some(quote!(#option::None #(.or((&#private::Field(#fields)).origin()))*))
    });
    Some(quote! {
        fn __origin(&self) -> #option<&'static #private::core::panic::Location<'static>> { #body }
    })
}

/// Writes the method that returns the error inside a `transparent` variant. `Error` and `Catalog`
/// both call it, so a field that is not an error is reported once.
fn transparent_impl(catalog: &Catalog) -> Option<TokenStream> {
    let Catalog { ident, generics, runtime, .. } = catalog;
    let private = runtime.private();
    let error = quote!(#private::core::error::Error);
    let option = quote!(#private::core::option::Option);
    let mut bounds = Bounds::new(catalog, &quote!());
    let body = match_self(catalog, |variant| {
        let field = variant.transparent()?;
        bounds.require(field.ty, &error);
        let inner = as_error(catalog, field, field.binding_at(field.ty.span()));
        Some(quote!(#option::Some(#inner)))
    });
    let (parameters, arguments, clause) = generics.split_for_impl();
    catalog.has_transparent_error().then(|| {
        quote! {
            impl #parameters #ident #arguments #clause {
                fn __tracegate_transparent(&self) -> #option<&dyn #error> where #bounds { #body }
            }
        }
    })
}

/// Writes a `match` in which each variant binds its fields and gives `arm`, or else `None`.
fn match_self<'a>(
    catalog: &'a Catalog,
    mut arm: impl FnMut(&'a Variant) -> Option<TokenStream>,
) -> TokenStream {
    if catalog.variants.is_empty() {
        return quote!(match *self {});
    }
    let arms =
        catalog.variants.iter().filter_map(|variant| Some((variant.pattern(), arm(variant)?)));
    let mut arms: Vec<_> = arms.map(|(pattern, value)| quote!(#pattern => #value)).collect();
    if arms.len() < catalog.variants.len() {
        let private = catalog.runtime.private();
        arms.push(quote!(_ => #private::core::option::Option::None));
    }
    quote!(match self { #(#arms,)* })
}
