//! Writes the `TraceValue` impl of a struct.

use super::parse::{Encoding, Field, Structure};
use crate::group::{self, Member};
use crate::syntax::tokens::mentions;
use crate::syntax::{Runtime, generated_at};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{DeriveInput, Generics, parse_quote};

/// Writes the impl. An event's schema is always a group, even if the struct is a newtype.
pub fn structure(model: &Structure<'_>, is_event: bool, runtime: &Runtime) -> TokenStream {
    let rt = runtime.private();
    let ident = &model.input.ident;
    let members: Vec<_> = model.fields.iter().map(|field| member(field, model, runtime)).collect();
    let schema = if model.is_newtype {
        newtype_schema(&members[0], model, is_event, runtime)
    } else {
        let format = model.template.as_ref().map(|template| template.expand(None, runtime));
        group::schema(&members, format.as_ref(), &rt)
    };
    let items = group::items(&schema, &members, &rt);
    let generics = bounded(model, runtime);
    let (parameters, arguments, bounds) = generics.split_for_impl();
    let checks = checks(model, runtime);
    quote! {
        #[allow(deprecated)]
        const _: () = {
            use #rt::fields::{IsInteger as _, IsRecordable as _, IsUnfit as _};

            #[automatically_derived]
            impl #parameters #rt::TraceValue for #ident #arguments #bounds { #items }
        };
        #checks
    }
}

/// Writes the schema of a newtype, which is that of its one member unless it has to be a group.
fn newtype_schema(
    member: &Member,
    model: &Structure<'_>,
    is_event: bool,
    runtime: &Runtime,
) -> TokenStream {
    let rt = runtime.private();
    let Member { name, schema: inner, role, .. } = member;
    // In an inline constant, Rust 1.85 does not give a call's result the `'static` lifetime.
    let field = quote!(#rt::Field { name: #name, ty: const { #inner }, role: #rt::Role::#role });
    let wrapped = group::with_fields(&quote!(&[#field]), None, &rt);
    let as_group = quote!(#rt::Type::or_group(#inner, const { #wrapped }));
    match &model.template {
        Some(template) => {
            let format = template.expand(Some(inner.clone()), runtime);
            group::with_fields(&quote!(#as_group.fields()), Some(&format), &rt)
        }
        None if is_event => as_group,
        None => inner.clone(),
    }
}

fn member(field: &Field<'_>, model: &Structure<'_>, runtime: &Runtime) -> Member {
    let Field { member, ty, .. } = field;
    let rt = runtime.private_at(ty.span());
    let span = generated_at(ty.span());
    let out = quote!(__out);
    // A packed field cannot be borrowed, so the braces copy it.
    let place = if model.is_packed {
        quote_spanned!(span=> { self.#member })
    } else {
        quote_spanned!(span=> self.#member)
    };
    // The type is never repeated, or an unknown name in it would be reported again.
    // The closure reaches from its first token to its last, so that an error underlines it all.
    let end =
        ty.to_token_stream().into_iter().last().map_or(span, |last| generated_at(last.span()));
    let address = quote_spanned!(end=> { &raw const __it.#member });
    let pointer = quote_spanned!(span=> |__it: &Self| #address);
    let pointer = quote_spanned!(end=> (#pointer));
    let probe = quote_spanned!(span=> (&#rt::fields::FieldProbe(&#place)));
    let named = |kind: TokenStream, names: &syn::Type| {
        let schema = quote_spanned!(span=> &#rt::Type::#kind(#rt::fields::int_of #pointer, <#names as #rt::Symbols>::NAMES));
        (schema, quote_spanned!(span=> #probe.__tracegate_put(#out)))
    };
    let formatted = |adapter: TokenStream| {
        let encode = quote_spanned!(span=> #rt::TraceValue::encode(&#rt::#adapter(&#place), #out));
        (quote!(&#rt::Type::Text), encode)
    };
    let (schema, encode) = match &field.encoding {
        Encoding::Stored | Encoding::Hex if is_generic(field, model) => (
            quote_spanned!(span=> <#ty as #rt::TraceValue>::TYPE),
            quote_spanned!(span=> #rt::TraceValue::encode(&#place, #out)),
        ),
        Encoding::Stored | Encoding::Hex => (
            quote_spanned!(span=> #rt::fields::schema_of #pointer),
            quote_spanned!(span=> #probe.__tracegate_encode(#out)),
        ),
        Encoding::Symbolic(names) => named(quote!(Symbol), names),
        Encoding::Flags(names) => named(quote!(Flags), names),
        Encoding::Debug => formatted(quote!(Debugged)),
        Encoding::Display => formatted(quote!(Displayed)),
        Encoding::Skip | Encoding::Unknown => {
            (quote!(&#rt::Type::Generic), quote!(#rt::TraceValue::encode(&#rt::Absent, #out)))
        }
    };
    let role = if matches!(field.encoding, Encoding::Hex) { quote!(Hex) } else { quote!(Plain) };
    Member { name: field.name.clone(), schema, role, encode }
}

fn is_generic(field: &Field<'_>, model: &Structure<'_>) -> bool {
    let mut parameters = model.input.generics.type_params();
    parameters.any(|parameter| mentions(field.ty.to_token_stream(), &parameter.ident))
}

/// Returns the struct's generics, with the bound that each generic field needs.
pub fn bounded(model: &Structure<'_>, runtime: &Runtime) -> Generics {
    let rt = runtime.private();
    let mut generics = model.input.generics.clone();
    for field in model.fields.iter().filter(|field| is_generic(field, model)) {
        let bound = match field.encoding {
            Encoding::Stored | Encoding::Hex => quote!(#rt::TraceValue),
            Encoding::Symbolic(_) | Encoding::Flags(_) => quote!(#rt::Integer),
            Encoding::Debug => quote!(#rt::core::fmt::Debug),
            Encoding::Display => quote!(#rt::core::fmt::Display),
            Encoding::Skip | Encoding::Unknown => continue,
        };
        let ty = field.ty;
        generics.make_where_clause().predicates.push(parse_quote!(#ty: #bound));
    }
    generics
}

/// Names the schema as a constant, unless it depends on parameters other than lifetimes.
pub fn fixed_schema(input: &DeriveInput, rt: &TokenStream) -> Option<TokenStream> {
    let ident = &input.ident;
    let generics = &input.generics;
    let lifetimes: Vec<_> = generics.lifetimes().map(|_| quote!('static)).collect();
    (lifetimes.len() == generics.params.len())
        .then(|| quote!(<#ident<#(#lifetimes),*> as #rt::TraceValue>::TYPE))
}

/// Writes the constant in which the compiler checks the format and each `hex` against the fields' types.
fn checks(model: &Structure<'_>, runtime: &Runtime) -> Option<TokenStream> {
    let rt = runtime.private();
    let whole = fixed_schema(model.input, &rt)?;
    let schema_of = |at: usize| match model.is_newtype {
        true => quote!(#whole.held()),
        false => quote!(#whole.field(#at)),
    };
    let mut checks = match &model.template {
        Some(template) => template.checks(schema_of, runtime),
        None => TokenStream::new(),
    };
    for (at, field) in model.fields.iter().enumerate() {
        if !matches!(field.encoding, Encoding::Hex) {
            continue;
        }
        let rt = runtime.private_at(field.ty.span());
        let schema = schema_of(at);
        let message = "`hex` is for integers; remove it";
        checks.extend(quote_spanned!(generated_at(field.ty.span())=> #rt::require(#schema.prints(&[], 'x'), #message);));
    }
    (!checks.is_empty()).then(|| quote!(#[allow(deprecated)] const _: () = { #checks };))
}

/// Writes an impl for a type that has an error already, so that its uses give no more.
pub fn stub(input: &DeriveInput, runtime: &Runtime) -> TokenStream {
    let rt = runtime.private();
    let ident = &input.ident;
    let (parameters, arguments, bounds) = input.generics.split_for_impl();
    let items = group::items(&quote!(&#rt::Type::Generic), &[], &rt);
    quote!(impl #parameters #rt::TraceValue for #ident #arguments #bounds { #items })
}
