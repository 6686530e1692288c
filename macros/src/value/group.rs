//! The code for a group of fields, be they a struct's or a span's.

use proc_macro2::TokenStream;
use quote::quote;

pub struct Member {
    pub name: String,
    /// A `&'static Type`.
    pub schema: TokenStream,
    /// A variant of `Role`.
    pub role: TokenStream,
    /// Puts the value into `__out`.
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

/// The schema of fields of which only the names are known before the site runs.
pub fn declared(names: &mut dyn Iterator<Item = String>, rt: &TokenStream) -> TokenStream {
    let mut members = Vec::new();
    for name in names {
        let schema = quote!(&#rt::Type::Generic);
        members.push(Member { name, schema, role: quote!(Plain), encode: quote!() });
    }
    if members.is_empty() { quote!(&#rt::Type::Absent) } else { schema(&members, None, rt) }
}

/// The inside of an `impl TraceValue`.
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
