//! A catalog as the user wrote it. Parts keep their tokens, for errors to point at.

use super::field::Field;
use super::template::Template;
use super::url::Url;
use crate::syntax::Runtime;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Attribute, Generics, Ident, LitInt, LitStr, Member};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Error,
    Message,
}

impl Kind {
    /// Returns the name of the attribute that holds the message.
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
    /// The URL of each variant that has none of its own.
    pub url: Option<Url>,
    pub runtime: Option<syn::Path>,
    /// An option was refused, so another may only seem to be missing.
    pub has_errors: bool,
}

pub struct Variant<'a> {
    pub ident: &'a Ident,
    /// The path in a pattern: `Self` or `Self::Variant`.
    pub path: TokenStream,
    pub attrs: &'a [Attribute],
    /// The discriminant is unknown if an expression gives it, or if it is out of range.
    pub discriminant: Option<u32>,
    pub fields: Vec<Field<'a>>,
    pub message: Option<Message<'a>>,
    pub options: EntryOptions,
}

#[derive(Default)]
pub struct EntryOptions {
    pub code: Option<Number>,
    pub help: Option<Template>,
    pub url: Option<Url>,
    pub severity: Option<Ident>,
    pub exit_code: Option<u8>,
    pub forward: Option<Ident>,
    /// The keys of the options that describe the entry, which is all but `forward`.
    pub described_by: Vec<Ident>,
    /// An option was refused, so another may only seem to be missing.
    pub has_errors: bool,
}

pub struct Number {
    pub value: u32,
    pub literal: LitInt,
}

pub enum Message<'a> {
    Template(Template),
    Transparent(&'a Attribute),
    /// The path in `fmt = path`.
    Function(TokenStream),
    /// The attribute is there, but was refused.
    Invalid,
}

impl Catalog<'_> {
    /// Whether to write `Display`. An error leaves that to its author if no variant has a text or
    /// a function, and some variant is not `transparent` either.
    pub fn derives_display(&self) -> bool {
        let mut messages = self.variants.iter().map(|variant| &variant.message);
        self.kind == Kind::Message
            || messages.clone().all(Option::is_some)
            || messages.any(|message| !matches!(message, None | Some(Message::Transparent(_))))
    }

    pub fn has_transparent_error(&self) -> bool {
        self.kind == Kind::Error
            && self.variants.iter().any(|variant| variant.transparent().is_some())
    }

    /// Writes the start of an impl of `name`, with `bounds` added to the type's own.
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
    /// Returns the only field of a `transparent` variant.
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

    /// Returns the field that `#[from]` fills with the place of the `?`.
    pub fn origin(&self) -> Option<&Field<'a>> {
        self.fields.iter().find(|field| field.may_be_origin() && field.marker().is_none())
    }

    /// Returns the field whose entry a `forward` variant gives.
    pub fn forwarded(&self) -> Option<&Field<'a>> {
        self.options.forward.as_ref()?;
        match self.fields.as_slice() {
            [only] => Some(only),
            _ => self.source(),
        }
    }

    /// Writes a pattern that binds every field, so that a message's own arguments can name any of them.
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
