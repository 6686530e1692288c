//! Writes the impls and statics of an enum of categories.

use super::check::discriminant_rule;
use super::parse::{Category, MOST_CATEGORIES, Subsystem};
use crate::syntax::{Runtime, generated_at};
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{DeriveInput, Fields, LitStr};

/// Unless the enum `is_sound`, this writes only what keeps its uses from giving more errors.
pub fn subsystem(subsystem: &Subsystem<'_>, is_sound: bool) -> TokenStream {
    let Subsystem { ident, name, help, has_levels, .. } = subsystem;
    let rt = subsystem.runtime.private();
    let core = quote!(#rt::core);
    let is_castable =
        subsystem.categories.iter().all(|category| matches!(category.variant.fields, Fields::Unit));
    let count = if is_castable { subsystem.categories.len().min(MOST_CATEGORIES) } else { 0 };
    let categories = &subsystem.categories[..count];

    let rows = categories
        .iter()
        .enumerate()
        .map(|(index, category)| row(subsystem, category, index, is_sound));
    let checks = categories
        .iter()
        .filter(|_| is_sound)
        .map(|category| check_discriminant(subsystem, category));
    let (indices, variants): (Vec<_>, Vec<_>) =
        categories.iter().map(|category| &category.variant.ident).enumerate().unzip();
    let others = (!is_sound).then(|| quote!(#[allow(unreachable_patterns)] _ => 0,));
    let env = subsystem.runtime.optional(subsystem.env.as_ref().map(|env| quote!(#env)));
    let keep = subsystem.keep.iter();
    let line = layout(subsystem, subsystem.line.as_ref().filter(|_| is_sound));

    quote! {
        #[allow(deprecated)]
        const _: () = {
            #(#checks)*
            const __TRACEGATE_KEPT: #core::primitive::bool = #rt::TRACING #(&& (#keep))*;

            #[automatically_derived]
            impl #rt::Categories for #ident {
                const TABLE: &'static [#rt::Category] = &[#(#rows),*];

                #[inline]
                fn index(&self) -> #core::primitive::usize {
                    match *self { #(Self::#variants => #indices,)* #others }
                }

                fn from_index(__index: #core::primitive::usize) -> #core::option::Option<Self> {
                    match __index {
                        #(#indices => #core::option::Option::Some(Self::#variants),)*
                        _ => #core::option::Option::None,
                    }
                }

                const SUBSYSTEM: &'static #rt::Subsystem = &SUBSYSTEM_OF_ENUM;

                fn mask_cache() -> &'static #rt::MaskCache {
                    static CACHE: #rt::MaskCache = #rt::MaskCache::empty();
                    &CACHE
                }
            }

            static SUBSYSTEM_OF_ENUM: #rt::Subsystem = #rt::Subsystem {
                name: #name,
                help: #help,
                env: #env,
                has_levels: #has_levels,
                kept: __TRACEGATE_KEPT,
                line: #line,
                categories: <#ident as #rt::Categories>::TABLE,
            };
            #rt::register!(SUBSYSTEMS, true, &SUBSYSTEM_OF_ENUM);

            #[automatically_derived]
            impl #rt::Switch for #ident {
                #[inline(always)]
                fn metadata(
                    __is_meant: impl #core::ops::Fn(&Self) -> #core::primitive::bool,
                ) -> #core::option::Option<fn() -> &'static #rt::Metadata> {
                    static METADATA: [#rt::Metadata; #count] = #rt::category_metadata::<#ident, #count>();
                    #(if const { <Self as #rt::Categories>::TABLE[#indices].kept } && __is_meant(&Self::#variants) {
                        return #core::option::Option::Some(|| &METADATA[#indices]);
                    })*
                    #core::option::Option::None
                }
            }

            #[automatically_derived]
            impl<__Other: #core::convert::Into<#rt::Mask<Self>>> #core::ops::BitOr<__Other> for #ident {
                type Output = #rt::Mask<Self>;

                fn bitor(self, __other: __Other) -> #rt::Mask<Self> {
                    <#rt::Mask<Self> as #core::convert::From<Self>>::from(self) | __other
                }
            }
        };
    }
}

fn row(
    subsystem: &Subsystem<'_>,
    category: &Category<'_>,
    index: usize,
    is_sound: bool,
) -> TokenStream {
    let Category { name, aliases, help, is_default, .. } = category;
    let rt = subsystem.runtime.private();
    let variant = &category.variant.ident;
    let discriminant = quote!(Self::#variant as #rt::core::primitive::u64);
    let by_position = 1_u64 << index;
    let level = index as u64 + 1;
    let (bit, number) = match (subsystem.has_levels, category.discriminant) {
        (false, Some(_)) => (discriminant.clone(), discriminant.clone()),
        (false, None) => (quote!(#by_position), quote!(#by_position)),
        (true, Some(_)) => (quote!(#by_position), discriminant.clone()),
        (true, None) => (quote!(#by_position), quote!(#level)),
    };
    let label = category.label.as_ref().unwrap_or(name);
    let keep = category.keep.iter();
    let severity = category.severity.as_ref().map_or(quote!(Debug), |severity| quote!(#severity));
    let line = layout(subsystem, category.line.as_ref().filter(|_| is_sound));
    quote! {
        #rt::Category {
            name: #name,
            aliases: &[#(#aliases),*],
            label: #label,
            help: #help,
            discriminant: #discriminant,
            bit: #bit,
            number: #number,
            default: #is_default,
            kept: __TRACEGATE_KEPT #(&& (#keep))*,
            severity: #rt::Severity::#severity,
            line: #line,
        }
    }
}

/// Has the compiler check a discriminant, which can be any constant expression.
fn check_discriminant(subsystem: &Subsystem<'_>, category: &Category<'_>) -> Option<TokenStream> {
    let span = category.discriminant?.span();
    let rt = subsystem.runtime.private_at(span);
    let ident = subsystem.ident;
    let variant = &category.variant.ident;
    let test = match subsystem.has_levels {
        true => quote!(#ident::#variant as #rt::core::primitive::i128 > 0),
        false => quote!((#ident::#variant as #rt::core::primitive::u64).is_power_of_two()),
    };
    let message = discriminant_rule(subsystem);
    Some(quote_spanned!(generated_at(span)=> const _: () = #rt::require(#test, #message);))
}

fn layout(subsystem: &Subsystem<'_>, line: Option<&LitStr>) -> TokenStream {
    let pieces = line.map(|line| {
        let rt = subsystem.runtime.private_at(line.span());
        quote_spanned!(generated_at(line.span())=> const { &#rt::pieces::<{ #rt::count_pieces(#line) }>(#line) })
    });
    subsystem.runtime.optional(pieces)
}

/// An impl for a type that cannot be a subsystem, so that its uses give no more errors.
pub fn stub(input: &DeriveInput, runtime: &Runtime) -> TokenStream {
    let rt = runtime.private();
    let ident = &input.ident;
    let (parameters, arguments, bounds) = input.generics.split_for_impl();
    let bounds = bounds.map(|bounds| &bounds.predicates);
    quote! {
        impl #parameters #rt::Categories for #ident #arguments where Self: 'static, #bounds {
            const TABLE: &'static [#rt::Category] = &[];
            fn index(&self) -> #rt::core::primitive::usize { 0 }
            fn from_index(_: #rt::core::primitive::usize) -> #rt::core::option::Option<Self> { loop {} }
            const SUBSYSTEM: &'static #rt::Subsystem = &#rt::Subsystem::EMPTY;
            fn mask_cache() -> &'static #rt::MaskCache { loop {} }
        }
    }
}
