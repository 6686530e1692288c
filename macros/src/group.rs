//! Writes the schema and the encoder of a group of fields, be they a struct's or a span's.

use proc_macro2::TokenStream;
use quote::quote;

pub struct Member {
    pub name: String,
    /// An expression of the type `&'static Type`.
    pub schema: TokenStream,
    /// The name of a variant of `Role`.
    pub role: TokenStream,
    /// The call that puts the value into `__out`.
    pub encode: TokenStream,
}

pub fn schema(members: &[Member], format: Option<&TokenStream>, rt: &TokenStream) -> TokenStream {
    let fields = members.iter().map(|Member { name, schema, role, .. }| {
        quote!(#rt::Field { name: #name, ty: #schema, role: #rt::Role::#role })
    });
    with_fields(&quote!(&[#(#fields),*]), format, rt)
}

pub fn with_fields(
    fields: &TokenStream,
    format: Option<&TokenStream>,
    rt: &TokenStream,
) -> TokenStream {
    match format {
        Some(format) => {
            quote!(&#rt::Type::Group(#fields, #rt::core::option::Option::Some(#format)))
        }
        None => quote!(&#rt::Type::Group(#fields, #rt::core::option::Option::None)),
    }
}

/// Writes the schema of fields of which only the names are known before the site runs.
pub fn declared(names: impl Iterator<Item = String>, rt: &TokenStream) -> TokenStream {
    let generic = quote!(&#rt::Type::Generic);
    let members: Vec<_> = names
        .map(|name| Member { name, schema: generic.clone(), role: quote!(Plain), encode: quote!() })
        .collect();
    if members.is_empty() { quote!(&#rt::Type::Absent) } else { schema(&members, None, rt) }
}

/// Writes the inside of an `impl TraceValue`.
pub fn items(schema: &TokenStream, members: &[Member], rt: &TokenStream) -> TokenStream {
    let encodes = members.iter().map(|member| &member.encode);
    quote! {
        const TYPE: &'static #rt::Type = #schema;

        #[inline(always)]
        fn encode<__Encoder: #rt::Encoder>(&self, __out: &mut __Encoder) -> #rt::Encoded {
            #(#encodes?;)*
            #rt::core::result::Result::Ok(())
        }
    }
}
