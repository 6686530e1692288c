//! One field of a catalog's struct or variant.

use crate::syntax::names;
use crate::syntax::tokens::{mentions, ungroup_type};
use proc_macro2::Span;
use quote::{ToTokens, format_ident};
use syn::{Attribute, GenericArgument, Ident, Lifetime, Member, PathArguments, PathSegment, Type};

pub struct Field<'a> {
    pub member: Member,
    pub ty: &'a Type,
    pub source: Option<&'a Attribute>,
    pub from: Option<&'a Attribute>,
}

impl<'a> Field<'a> {
    /// Returns the name by which a placeholder refers to the field.
    pub fn name(&self) -> String {
        names::of_member(&self.member)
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

    /// Returns `T` if the field is a `&'a T`. Such a reference cannot be a source, but a `T` can.
    pub fn borrowed(&self) -> Option<&'a Type> {
        let Type::Reference(reference) = self.ty else { return None };
        (!is_static(reference.lifetime.as_ref()?)).then_some(&*reference.elem)
    }

    /// Whether the field is written as a `&'static Location<'static>`. Only the compiler can tell if
    /// that is the standard library's type.
    pub fn may_be_origin(&self) -> bool {
        let Type::Reference(reference) = ungroup_type(self.ty) else { return false };
        let is_location = |segment: &PathSegment| {
            segment.ident == "Location" && has_only_static_arguments(segment)
        };
        reference.lifetime.as_ref().is_some_and(is_static)
            && last_segment(&reference.elem).is_some_and(is_location)
    }

    /// Whether the field's type has the word `Location` in it.
    pub fn mentions_location(&self) -> bool {
        mentions(self.ty.to_token_stream(), &Ident::new("Location", Span::call_site()))
    }

    pub fn is_backtrace(&self) -> bool {
        last_segment(self.inner_type()).is_some_and(|segment| segment.ident == "Backtrace")
    }
}

fn last_segment(ty: &Type) -> Option<&PathSegment> {
    let Type::Path(named) = ungroup_type(ty) else { return None };
    named.path.segments.last()
}

fn is_static(lifetime: &Lifetime) -> bool {
    lifetime.ident == "static"
}

fn has_only_static_arguments(segment: &PathSegment) -> bool {
    let PathArguments::AngleBracketed(list) = &segment.arguments else { return true };
    list.args.iter().all(|argument| match argument {
        GenericArgument::Lifetime(lifetime) => is_static(lifetime),
        _ => false,
    })
}
