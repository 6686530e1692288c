//! Writes a catalog's statics: its entries, and the table that registers them in the program.

use super::model::{Catalog, Kind, Message, Variant};
use crate::syntax::{doc_text, doc_value};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{Attribute, Expr, LitStr};

pub fn entries_ident() -> Ident {
    format_ident!("__TRACEGATE_ENTRIES")
}

pub fn table_ident() -> Ident {
    format_ident!("__TRACEGATE_TABLE")
}

pub fn statics(catalog: &Catalog) -> TokenStream {
    let Catalog { kind, ident, runtime, options, variants, .. } = catalog;
    let private = runtime.private();
    let entries_ident = entries_ident();
    let table_ident = table_ident();

    let numbered_in_order =
        *kind == Kind::Message && variants.iter().all(|variant| variant.options.code.is_none());
    let own_entry = |variant: &Variant| {
        let code = variant.options.code.as_ref().map(|code| code.value);
        entry(catalog, variant, if numbered_in_order { variant.discriminant } else { code })
    };
    let entries: Vec<_> = variants
        .iter()
        .filter(|variant| variant.options.forward.is_none())
        .map(own_entry)
        .collect();
    let count = entries.len();

    let type_name = ident.unraw().to_string();
    let prefix = options.prefix.as_ref().map(LitStr::value).unwrap_or_default();
    let retired = options.retired.iter().map(|code| code.value);
    let can_downcast = *kind == Kind::Error && catalog.generics.params.is_empty();
    let downcast = if can_downcast {
        quote!(#private::downcast!(#ident))
    } else {
        quote!(#private::Downcast::NONE)
    };
    quote! {
        static #entries_ident: [#runtime::catalog::Entry; #count] = [#(#entries),*];
        static #table_ident: #private::CatalogTable = #private::CatalogTable {
            module: #private::core::module_path!(),
            type_name: #type_name,
            prefix: #prefix,
            entries: &#entries_ident,
            retired: &[#(#retired),*],
            downcast: #downcast,
        };
        #private::register!(CATALOGS, true, &#table_ident);
    }
}

fn entry(catalog: &Catalog, variant: &Variant, number: Option<u32>) -> TokenStream {
    let private = catalog.runtime.private();
    let options = &variant.options;
    let text = |text: Option<String>| catalog.runtime.optional(text.map(|text| quote!(#text)));
    let code = catalog.options.prefix.as_ref().zip(number);
    let code = code.map(|(prefix, number)| format!("{}{number:04}", prefix.value()));
    let url = options.url.as_ref().or(catalog.options.url.as_ref());
    let annotated = !options.described_by.is_empty() || url.is_some();
    let url = text(url.map(|url| url.with_code(code.as_deref().unwrap_or_default())));
    let code = text(code);
    let number = catalog.runtime.optional(number.map(|number| quote!(#number)));
    let name = variant.ident.unraw().to_string();
    let template = match (&variant.message, variant.transparent()) {
        (Some(Message::Template(template)), _) => template.literal.value(),
        (_, Some(field)) => format!("{{{}}}", field.name()),
        _ => String::new(),
    };
    let help = text(options.help.as_ref().map(|help| help.literal.value()));
    let explanation = catalog.runtime.optional(explanation(&private, variant.attrs));
    let severity = options.severity.clone().unwrap_or_else(|| match catalog.kind {
        Kind::Error => format_ident!("Error"),
        Kind::Message => format_ident!("Info"),
    });
    let exit_code = options.exit_code.unwrap_or(1);
    quote! {
        #private::EntryFields {
            code: #code,
            number: #number,
            name: #name,
            template: #template,
            help: #help,
            explanation: #explanation,
            url: #url,
            severity: #private::Severity::#severity,
            exit_code: #exit_code,
            annotated: #annotated,
        }
        .into_entry()
    }
}

/// Joins the doc comments. A long one is often `#[doc = include_str!(…)]`, which only rustc can read.
fn explanation(private: &TokenStream, attrs: &[Attribute]) -> Option<TokenStream> {
    let mut parts = Vec::new();
    for run in attrs.split_inclusive(|attr| doc_macro(attr).is_some()) {
        let text = doc_text(run);
        if !text.is_empty() {
            parts.push(quote!(#text));
        }
        if let Some(call) = run.last().and_then(doc_macro) {
            parts.push(quote!(#call));
        }
    }
    match parts.as_slice() {
        [] | [_] => parts.pop(),
        [first, rest @ ..] => Some(quote!(#private::core::concat!(#first #(, "\n\n", #rest)*))),
    }
}

fn doc_macro(attr: &Attribute) -> Option<&Expr> {
    doc_value(attr).filter(|value| matches!(value, Expr::Macro(_)))
}
