//! Moving a function's parameters into a closure or an async block, so that they drop when and in
//! the order that they would have.

use crate::syntax::item::{self, Attribute};
use crate::syntax::ours_at;
use crate::syntax::tokens::{
    flattened, is_joint, is_punct, is_word, position_outside_angles, stream, trees,
};
use proc_macro2::{Group, TokenStream, TokenTree};
use quote::{format_ident, quote};
use syn::Ident;

pub struct Parameter {
    attributes: Vec<Attribute>,
    pattern: Vec<TokenTree>,
    /// With its colon.
    ty: Vec<TokenTree>,
    /// What the signature calls it once it is moved.
    outer: Ident,
    shape: Shape,
}

#[derive(PartialEq)]
enum Shape {
    Receiver,
    Name,
    /// A name that begins with `_`, which clippy likes to see neither used nor idly bound.
    Unused,
    Pattern,
}

pub fn parse(parameters: &Group) -> Vec<Parameter> {
    let tokens = trees(parameters.stream());
    let (mut rest, mut found) = (tokens.as_slice(), Vec::new());
    while !rest.is_empty() {
        let end = position_outside_angles(rest, |token| is_punct(token, ',')).unwrap_or(rest.len());
        found.push(Parameter::new(&rest[..end], found.len()));
        rest = rest.get(end + 1..).unwrap_or_default();
    }
    found
}

impl Parameter {
    fn new(tokens: &[TokenTree], index: usize) -> Self {
        let (attributes, rest) = item::attributes(tokens, false);
        let is_lone_colon = |at: &usize| {
            let is_second = *at > 0 && is_joint(&rest[at - 1], ':');
            let is_first = is_joint(&rest[*at], ':')
                && rest.get(at + 1).is_some_and(|next| is_punct(next, ':'));
            is_punct(&rest[*at], ':') && !is_first && !is_second
        };
        let (pattern, ty) =
            rest.split_at((0..rest.len()).find(is_lone_colon).unwrap_or(rest.len()));
        let (outer, shape) = match flattened(pattern).as_slice() {
            [.., TokenTree::Ident(name)] if name == "self" => (name.clone(), Shape::Receiver),
            [before @ .., TokenTree::Ident(name)]
                if before.iter().all(|it| is_word(it, "mut")) && is_variable(name) =>
            {
                match name.to_string() {
                    text if text.starts_with('_') => {
                        (Ident::new(&text, ours_at(name.span())), Shape::Unused)
                    }
                    _ => (name.clone(), Shape::Name),
                }
            }
            _ => (format_ident!("__tracegate_argument{index}"), Shape::Pattern),
        };
        Self { attributes, pattern: pattern.to_vec(), ty: ty.to_vec(), outer, shape }
    }

    pub fn is_receiver(&self) -> bool {
        self.shape == Shape::Receiver
    }

    /// A statement that makes a closure or an async block capture what the parameter binds.
    pub fn mention(&self) -> TokenStream {
        let (cfgs, names) = (self.cfgs(), names(&stream(&self.pattern)));
        quote!(#(#cfgs)* let _ = (#(&#names,)*);)
    }

    fn cfgs(&self) -> Vec<Attribute> {
        let mut cfgs = self.attributes.clone();
        cfgs.retain(|attribute| attribute.is("cfg"));
        cfgs
    }

    /// The conditions that a field inherits if `value` names this parameter.
    pub fn cfgs_for(&self, value: &TokenStream) -> Vec<Attribute> {
        if !self.is_receiver() && self.is_named_in(value) { self.cfgs() } else { Vec::new() }
    }

    fn is_named_in(&self, code: &TokenStream) -> bool {
        names(&stream(&self.pattern)).iter().any(|name| names_variable(code, name))
    }

    /// As it stands in the signature.
    pub fn declaration(&self) -> TokenStream {
        let (attributes, outer, ty) = (self.lasting_attributes(), &self.outer, stream(&self.ty));
        let pattern =
            if self.shape == Shape::Receiver { stream(&self.pattern) } else { quote!(#outer) };
        quote!(#(#attributes)* #pattern #ty)
    }

    /// An `#[expect]` goes with the binding, and would not be met in the signature.
    fn lasting_attributes(&self) -> impl Iterator<Item = &Attribute> {
        self.attributes.iter().filter(|it| self.shape == Shape::Receiver || !it.is("expect"))
    }

    /// Lets the span's options, whose tokens are `used`, see the names in a pattern.
    pub fn peek(&self, used: &TokenStream) -> Option<TokenStream> {
        let (attributes, outer, pattern) =
            (self.lasting_attributes(), &self.outer, stream(&self.pattern));
        if matches!(self.shape, Shape::Receiver | Shape::Name) || !self.is_named_in(used) {
            return None;
        }
        let (borrow, pattern) = if is_punct(&self.pattern[0], '&') {
            (None, pattern)
        } else {
            (Some(quote!(&)), by_reference(pattern))
        };
        let mention = self.mention();
        Some(quote!(#(#attributes)* let #pattern = #borrow #outer; #mention))
    }

    /// The statements that take it over inside.
    pub fn rebinding(&self, used: &TokenStream, rt: &TokenStream) -> TokenStream {
        let Self { attributes, outer, .. } = self;
        let (pattern, lasting): (_, Vec<_>) =
            (stream(&self.pattern), self.lasting_attributes().collect());
        // A parameter that only the span records is not unused.
        let recorded = names(&pattern)
            .into_iter()
            .filter(|name| !name.to_string().starts_with('_') && names_variable(used, name));
        let uses = recorded.map(|name| quote!(#(#lasting)* let _ = &#name;));
        match self.shape {
            Shape::Receiver => quote!(let _ = &#outer;),
            Shape::Name => quote!(#(#attributes)* let #pattern = #outer; #(#uses)*),
            Shape::Unused => {
                quote!(#(#attributes)* let #pattern = #rt::core::convert::identity(#outer);)
            }
            Shape::Pattern => quote! {
                #(#lasting)* let mut #outer = #outer;
                #(#attributes)* let #pattern = #outer;
                #(#uses)*
            },
        }
    }
}

/// Whether a word in a pattern looks like a variable, rather than a keyword or a type.
fn is_variable(word: &Ident) -> bool {
    let word = word.to_string();
    !word.starts_with(char::is_uppercase) && !matches!(&*word, "mut" | "ref" | "_")
}

/// The variables that a pattern binds.
fn names(pattern: &TokenStream) -> Vec<Ident> {
    let (tokens, mut bound) = (trees(pattern.clone()), Vec::new());
    for (at, token) in tokens.iter().enumerate() {
        let is_label_or_path = tokens.get(at + 1).is_some_and(|next| is_punct(next, ':'))
            || matches!(&tokens[..at], [.., first, second] if is_joint(first, ':') && is_punct(second, ':'));
        let is_lifetime = tokens[..at].last().is_some_and(|before| is_punct(before, '\''));
        match token {
            TokenTree::Group(group) => bound.append(&mut names(&group.stream())),
            TokenTree::Ident(name) if is_variable(name) && !is_label_or_path && !is_lifetime => {
                bound.push(name.clone());
            }
            _ => {}
        }
    }
    bound
}

/// Whether `code` may use the variable: as a word that is no field or method, or in a format string.
fn names_variable(code: &TokenStream, name: &Ident) -> bool {
    let tokens = trees(code.clone());
    tokens.iter().enumerate().any(|(at, token)| match token {
        TokenTree::Group(group) => names_variable(&group.stream(), name),
        TokenTree::Ident(word) => {
            let is_member = matches!(&tokens[..at], [.., owner, dot] if is_punct(dot, '.') && !is_punct(owner, '.'));
            word == name && !is_member
        }
        TokenTree::Literal(text) => {
            ["}", ":"].iter().any(|end| text.to_string().contains(&format!("{{{name}{end}")))
        }
        TokenTree::Punct(_) => false,
    })
}

/// The pattern without `mut`, `ref` and `&`, fit to match a reference.
fn by_reference(pattern: TokenStream) -> TokenStream {
    let convert = |token| match token {
        TokenTree::Group(group) => Some(item::refilled(&group, by_reference(group.stream()))),
        _ if is_word(&token, "mut") || is_word(&token, "ref") || is_punct(&token, '&') => None,
        _ => Some(token),
    };
    pattern.into_iter().filter_map(convert).collect()
}
