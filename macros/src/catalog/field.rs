//! One field of a catalog's struct or variant.

use crate::syntax::tokens::mentions;
use proc_macro2::Span;
use quote::{ToTokens, format_ident};
use syn::ext::IdentExt;
use syn::{Attribute, GenericArgument, Ident, Lifetime, Member, PathArguments, Type};

pub struct Field<'a> {
    pub member: Member,
    pub ty: &'a Type,
    pub source: Option<&'a Attribute>,
    pub from: Option<&'a Attribute>,
}

impl<'a> Field<'a> {
    /// Returns the name by which a placeholder refers to the field.
    pub fn name(&self) -> String {
        match &self.member {
            Member::Named(name) => name.unraw().to_string(),
            Member::Unnamed(index) => index.index.to_string(),
        }
    }

    /// Returns the variable that holds a reference to the field, once its variant is matched.
    pub fn binding(&self) -> Ident {
        match &self.member {
            Member::Named(name) => name.clone(),
            Member::Unnamed(index) => format_ident!("_{}", index.index),
        }
    }

    /// Returns that variable, placed so that rustc's errors about it underline `span`.
    pub fn binding_at(&self, span: Span) -> Ident {
        let mut binding = self.binding();
        binding.set_span(binding.span().located_at(span));
        binding
    }

    /// Returns the attribute that makes the field the source.
    pub fn marker(&self) -> Option<&'a Attribute> {
        self.from.or(self.source)
    }

    /// Returns `T` if the field is an `Option<T>`.
    pub fn optional(&self) -> Option<&'a Type> {
        let segment = last_segment(self.ty).filter(|segment| segment.ident == "Option")?;
        let PathArguments::AngleBracketed(list) = &segment.arguments else { return None };
        match list.args.first() {
            Some(GenericArgument::Type(inner)) if list.args.len() == 1 => Some(inner),
            _ => None,
        }
    }

    /// Returns the field's type, without an `Option` around it.
    pub fn inner_type(&self) -> &'a Type {
        self.optional().unwrap_or(self.ty)
    }

    /// Returns `T` if the field is a `&'a T`. Such a reference can be no source, but a `T` can.
    pub fn borrowed(&self) -> Option<&'a Type> {
        let Type::Reference(reference) = self.ty else { return None };
        reference
            .lifetime
            .as_ref()
            .filter(|lifetime| lifetime.ident != "static")
            .map(|_| &*reference.elem)
    }

    /// Whether the field is written as a `&'static Location<'static>`. Only the compiler can tell if
    /// that is the standard library's type.
    pub fn may_be_origin(&self) -> bool {
        let mut ty = self.ty;
        while let Type::Group(group) = ty {
            ty = &group.elem;
        }
        let Type::Reference(reference) = ty else { return false };
        let is_static = |lifetime: &Lifetime| lifetime.ident == "static";
        let has_static_arguments = |segment: &syn::PathSegment| {
            match &segment.arguments {
            PathArguments::AngleBracketed(list) => list.args.iter().all(
                |argument| matches!(argument, GenericArgument::Lifetime(lifetime) if is_static(lifetime)),
            ),
            _ => true,
        }
        };
        reference.lifetime.as_ref().is_some_and(is_static)
            && last_segment(&reference.elem)
                .is_some_and(|segment| segment.ident == "Location" && has_static_arguments(segment))
    }

    /// Whether the field's type has the word `Location` in it.
    pub fn mentions_location(&self) -> bool {
        mentions(self.ty.to_token_stream(), &Ident::new("Location", Span::call_site()))
    }

    pub fn is_backtrace(&self) -> bool {
        last_segment(self.inner_type()).is_some_and(|segment| segment.ident == "Backtrace")
    }
}

fn last_segment(ty: &Type) -> Option<&syn::PathSegment> {
    match ty {
        Type::Group(group) => last_segment(&group.elem),
        Type::Path(path) => path.path.segments.last(),
        _ => None,
    }
}
