//! A catalog as the user wrote it. Parts keep their tokens, for errors to point at.

use super::template::Template;
use crate::syntax::Runtime;
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::{
    Attribute, GenericArgument, Generics, Ident, LitInt, LitStr, Member, PathArguments, Type,
};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Error,
    Message,
}

impl Kind {
    /// The name of the attribute that holds the message.
    pub fn attribute(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Message => "message",
        }
    }
}

pub struct Catalog<'a> {
    pub kind: Kind,
    pub ident: &'a Ident,
    pub generics: &'a Generics,
    pub runtime: Runtime,
    pub options: TypeOptions,
    /// A struct is a catalog of one variant.
    pub variants: Vec<Variant<'a>>,
}

#[derive(Default)]
pub struct TypeOptions {
    pub prefix: Option<LitStr>,
    pub retired: Vec<Number>,
    pub runtime: Option<syn::Path>,
    /// An option was refused. What seems to be missing may be just that one.
    pub damaged: bool,
}

pub struct Variant<'a> {
    pub ident: &'a Ident,
    /// `Self` or `Self::Variant`.
    pub path: TokenStream,
    pub attrs: &'a [Attribute],
    /// Known unless an expression gives it, or it is out of range.
    pub discriminant: Option<u32>,
    pub fields: Vec<Field<'a>>,
    pub message: Option<Message<'a>>,
    pub options: EntryOptions,
}

#[derive(Default)]
pub struct EntryOptions {
    pub code: Option<Number>,
    pub help: Option<Template>,
    pub severity: Option<Ident>,
    pub exit_code: Option<u8>,
    pub forward: Option<Ident>,
    /// The keys of the options that describe the entry, which is all but `forward`.
    pub described_by: Vec<Ident>,
    /// As in [`TypeOptions`].
    pub damaged: bool,
}

pub struct Number {
    pub value: u32,
    pub literal: LitInt,
}

pub enum Message<'a> {
    Template(Template),
    Transparent(&'a Attribute),
    /// `fmt = path`.
    Function(TokenStream),
    /// It is there, but was refused.
    Damaged,
}

pub struct Field<'a> {
    pub member: Member,
    pub ty: &'a Type,
    pub source: Option<&'a Attribute>,
    pub from: Option<&'a Attribute>,
}

impl Catalog<'_> {
    /// An error with no message at all leaves `Display` to its author.
    pub fn derives_display(&self) -> bool {
        self.kind == Kind::Message
            || self.variants.is_empty()
            || self.variants.iter().any(|variant| variant.message.is_some())
    }

    /// The start of an impl of `name`, with `bounds` added to the type's own.
    pub fn impl_header(&self, name: TokenStream, bounds: &dyn ToTokens) -> TokenStream {
        let ident = self.ident;
        let (parameters, arguments, clause) = self.generics.split_for_impl();
        let own = clause.map(|clause| {
            let predicates = clause.predicates.iter();
            quote!(#(#predicates,)*)
        });
        quote! {
            #[automatically_derived]
            impl #parameters #name for #ident #arguments where #own #bounds
        }
    }
}

impl<'a> Variant<'a> {
    /// The only field of a `transparent` variant.
    pub fn transparent(&self) -> Option<&Field<'a>> {
        self.fields.first().filter(|_| matches!(self.message, Some(Message::Transparent(_))))
    }

    pub fn source(&self) -> Option<&Field<'a>> {
        // `r#source` is not equal to "source", which is how a field of that name opts out.
        let named =
            |field: &&Field| matches!(&field.member, Member::Named(name) if name == "source");
        let marked = self.fields.iter().find(|field| field.marker().is_some());
        marked.or_else(|| self.fields.iter().find(named))
    }

    /// The field whose entry a `forward` variant gives.
    pub fn forwarded(&self) -> Option<&Field<'a>> {
        self.options.forward.as_ref()?;
        match self.fields.as_slice() {
            [only] => Some(only),
            _ => self.source(),
        }
    }

    /// A pattern that binds every field, so that a message's own arguments can name any of them.
    pub fn pattern(&self) -> TokenStream {
        let path = &self.path;
        let fields = self.fields.iter().map(|field| {
            let binding = field.binding();
            match &field.member {
                Member::Named(_) => quote!(#binding),
                Member::Unnamed(index) => quote!(#index: #binding),
            }
        });
        quote!(#path { #(#fields),* })
    }
}

impl<'a> Field<'a> {
    /// The name that a placeholder calls it by.
    pub fn name(&self) -> String {
        match &self.member {
            Member::Named(name) => name.unraw().to_string(),
            Member::Unnamed(index) => index.index.to_string(),
        }
    }

    /// The variable that [`Variant::pattern`] binds a reference to it to.
    pub fn binding(&self) -> Ident {
        match &self.member {
            Member::Named(name) => name.clone(),
            Member::Unnamed(index) => format_ident!("_{}", index.index),
        }
    }

    /// The same variable, placed so that rustc's complaints about it underline `span`.
    pub fn binding_at(&self, span: Span) -> Ident {
        let mut binding = self.binding();
        binding.set_span(binding.span().located_at(span));
        binding
    }

    /// The attribute that makes it the source.
    pub fn marker(&self) -> Option<&'a Attribute> {
        self.from.or(self.source)
    }

    /// The `T` of an `Option<T>`.
    pub fn optional(&self) -> Option<&'a Type> {
        let segment = last_segment(self.ty).filter(|segment| segment.ident == "Option")?;
        let PathArguments::AngleBracketed(list) = &segment.arguments else { return None };
        match list.args.first() {
            Some(GenericArgument::Type(inner)) if list.args.len() == 1 => Some(inner),
            _ => None,
        }
    }

    /// Its type, without an `Option` around it.
    pub fn inner_type(&self) -> &'a Type {
        self.optional().unwrap_or(self.ty)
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
