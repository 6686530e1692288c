//! Moves a function's parameters into a closure or an async block, so that they drop when and in
//! the order that they would have.

use crate::syntax::ours_at;
use crate::syntax::tokens::{is_punct, is_word, trees, with_contents};
use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::{Attribute, FnArg, Ident, Pat, PatIdent, PatType, parse_quote};

pub struct Parameter<'a> {
    written: &'a FnArg,
    attributes: &'a [Attribute],
    pattern: TokenStream,
    /// The variables that the pattern binds.
    names: Vec<Ident>,
    /// The name that the signature gives the parameter once the body has moved.
    outer: Ident,
    shape: Shape,
}

#[derive(PartialEq)]
enum Shape {
    Receiver,
    Name,
    /// The name begins with `_`, which clippy likes to see neither used nor idly bound.
    Unused,
    Pattern,
}

impl<'a> Parameter<'a> {
    pub fn new((index, written): (usize, &'a FnArg)) -> Self {
        let PatType { attrs: attributes, pat, .. } = match written {
            FnArg::Typed(typed) => typed,
            FnArg::Receiver(receiver) => {
                let outer = Ident::from(receiver.self_token);
                let (attributes, names) = (&receiver.attrs, vec![outer.clone()]);
                return Self {
                    written,
                    attributes,
                    pattern: quote!(),
                    names,
                    outer,
                    shape: Shape::Receiver,
                };
            }
        };
        let names = bindings(pat);
        let (outer, shape) = match (&**pat, &names[..]) {
            (Pat::Ident(PatIdent { by_ref: None, subpat: None, .. }), [name]) => {
                match name.to_string() {
                    text if text.starts_with('_') => {
                        (Ident::new(&text, ours_at(name.span())), Shape::Unused)
                    }
                    _ => (name.clone(), Shape::Name),
                }
            }
            _ => (format_ident!("__tracegate_argument{index}"), Shape::Pattern),
        };
        Self { written, attributes, pattern: pat.to_token_stream(), names, outer, shape }
    }

    /// Writes a statement that makes a closure or an async block capture what the parameter binds.
    pub fn mention(&self) -> TokenStream {
        let (cfgs, names) = (self.cfgs(), &self.names);
        quote!(#(#cfgs)* let _ = (#(&#names,)*);)
    }

    fn cfgs(&self) -> Vec<Attribute> {
        self.attributes.iter().filter(|it| it.path().is_ident("cfg")).cloned().collect()
    }

    /// Returns the conditions that a field inherits if `value` names this parameter.
    pub fn cfgs_for(&self, value: &TokenStream) -> Vec<Attribute> {
        if self.shape != Shape::Receiver && self.is_named_in(value) {
            self.cfgs()
        } else {
            Vec::new()
        }
    }

    fn is_named_in(&self, code: &TokenStream) -> bool {
        self.names.iter().any(|name| names_variable(code, name))
    }

    /// Returns the parameter as it stands in the signature once the body has moved.
    pub fn declaration(&self) -> FnArg {
        let (attributes, outer) = (self.lasting_attributes(), &self.outer);
        match self.written {
            FnArg::Typed(PatType { colon_token, ty, .. }) => {
                parse_quote!(#(#attributes)* #outer #colon_token #ty)
            }
            receiver => receiver.clone(),
        }
    }

    /// Leaves out `#[expect]`, which goes with the binding and would not be met in the signature.
    fn lasting_attributes(&self) -> impl Iterator<Item = &Attribute> {
        self.attributes.iter().filter(|it| !it.path().is_ident("expect"))
    }

    /// Lets the span's options, whose tokens are `used`, see the names in a pattern.
    pub fn borrow_for_options(&self, used: &TokenStream) -> Option<TokenStream> {
        if matches!(self.shape, Shape::Receiver | Shape::Name) || !self.is_named_in(used) {
            return None;
        }
        let (attributes, outer, pattern) =
            (self.lasting_attributes(), &self.outer, self.pattern.clone());
        let (borrow, pattern) = if is_punct(&trees(pattern.clone())[0], '&') {
            (None, pattern)
        } else {
            (Some(quote!(&)), by_reference(pattern))
        };
        let mention = self.mention();
        Some(quote!(#(#attributes)* let #pattern = #borrow #outer; #mention))
    }

    /// Writes the statements that take the parameter over inside the closure or the future.
    pub fn rebinding(&self, used: &TokenStream, rt: &TokenStream) -> TokenStream {
        let Self { attributes, outer, pattern, names, .. } = self;
        let lasting: Vec<_> = self.lasting_attributes().collect();
        // A parameter that only the span records is not unused.
        let recorded = names
            .iter()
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

/// Returns the variables that a pattern binds. A capitalised name is taken for a unit struct.
fn bindings(pattern: &Pat) -> Vec<Ident> {
    match pattern {
        Pat::Ident(PatIdent { ident, subpat, .. }) => {
            let own = (!ident.to_string().starts_with(char::is_uppercase)).then(|| ident.clone());
            own.into_iter().chain(subpat.iter().flat_map(|(_, inner)| bindings(inner))).collect()
        }
        Pat::Or(or) => or.cases.iter().take(1).flat_map(bindings).collect(),
        Pat::Paren(inner) => bindings(&inner.pat),
        Pat::Reference(inner) => bindings(&inner.pat),
        Pat::Slice(slice) => slice.elems.iter().flat_map(bindings).collect(),
        Pat::Struct(it) => it.fields.iter().flat_map(|field| bindings(&field.pat)).collect(),
        Pat::Tuple(tuple) => tuple.elems.iter().flat_map(bindings).collect(),
        Pat::TupleStruct(tuple) => tuple.elems.iter().flat_map(bindings).collect(),
        _ => Vec::new(),
    }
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

/// Removes `mut`, `ref` and `&` from a pattern, so that it can match a reference.
fn by_reference(pattern: TokenStream) -> TokenStream {
    let convert = |token| match token {
        TokenTree::Group(group) => Some(with_contents(&group, by_reference(group.stream())).into()),
        _ if is_word(&token, "mut") || is_word(&token, "ref") || is_punct(&token, '&') => None,
        _ => Some(token),
    };
    pattern.into_iter().filter_map(convert).collect()
}
