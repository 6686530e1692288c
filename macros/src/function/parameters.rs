//! Moves a function's parameters into a closure or an async block, so that they drop when and in
//! the order that they would have.

use super::body::Boxed;
use crate::syntax::tokens::{is_punct, is_word, mentions, trees, with_contents};
use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::{Attribute, FnArg, Ident, Pat, PatIdent, PatType, parse_quote};

pub struct Parameter<'a> {
    written: &'a FnArg,
    attributes: &'a [Attribute],
    pattern: TokenStream,
    /// The variables that the pattern binds.
    names: Vec<Ident>,
    /// Those of them that the options use.
    recorded: Vec<Ident>,
    /// The name that the signature gives the parameter once the body has moved.
    outer: Ident,
    form: Form,
}

/// How a parameter is written: as `self`, as one name, or as any other pattern.
#[derive(PartialEq)]
enum Form {
    Receiver,
    Name,
    Pattern,
}

impl<'a> Parameter<'a> {
    /// `options` is the code that the span evaluates when it begins.
    pub fn new(written: &'a FnArg, index: usize, options: &TokenStream) -> Self {
        let (attributes, pattern, names, name) = match written {
            FnArg::Receiver(receiver) => {
                (&receiver.attrs, quote!(), Vec::new(), Some(receiver.self_token.into()))
            }
            FnArg::Typed(typed) => (
                &typed.attrs,
                typed.pat.to_token_stream(),
                bindings(&typed.pat),
                variable(typed, options),
            ),
        };
        let form = match (written, &name) {
            (FnArg::Receiver(_), _) => Form::Receiver,
            (_, Some(_)) => Form::Name,
            (_, None) => Form::Pattern,
        };
        let outer = name.unwrap_or_else(|| format_ident!("__tracegate_argument{index}"));
        let recorded = names.iter().filter(|name| names_variable(options, name)).cloned().collect();
        Self { written, attributes, pattern, names, recorded, outer, form }
    }

    /// Takes the parameter's pattern to be the one that async-trait has moved into the future, if it has.
    pub fn with_moved_pattern(&self, boxed: &Boxed, options: &TokenStream) -> Option<Self> {
        let pattern = boxed.moved_pattern(&self.outer)?;
        let names = bindings(&pattern);
        let recorded = names.iter().filter(|name| names_variable(options, name)).cloned().collect();
        let pattern = pattern.into_token_stream();
        let outer = self.outer.clone();
        Some(Self { pattern, names, recorded, outer, form: Form::Pattern, ..*self })
    }

    /// Returns the parameter's `#[cfg]` attributes.
    fn cfgs(&self) -> Vec<Attribute> {
        self.attributes
            .iter()
            .filter(|attribute| attribute.path().is_ident("cfg"))
            .cloned()
            .collect()
    }

    /// Returns the conditions that a field inherits if `value` names this parameter.
    pub fn cfgs_for(&self, value: &TokenStream) -> Vec<Attribute> {
        let is_named = self.names.iter().any(|name| names_variable(value, name));
        if is_named { self.cfgs() } else { Vec::new() }
    }

    /// Returns the parameter as it stands in the signature once the body has moved.
    pub fn declaration(&self) -> FnArg {
        let attributes = self.lasting_attributes();
        let outer = &self.outer;
        match self.written {
            FnArg::Typed(PatType { colon_token, ty, .. }) => {
                parse_quote!(#(#attributes)* #outer #colon_token #ty)
            }
            receiver => receiver.clone(),
        }
    }

    /// Leaves out `#[expect]`, which goes with the binding and would not be met in the signature.
    fn lasting_attributes(&self) -> impl Iterator<Item = &Attribute> {
        self.attributes.iter().filter(|attribute| !attribute.path().is_ident("expect"))
    }

    /// Writes a statement that makes a closure or an async block capture the whole parameter.
    pub fn capture(&self) -> TokenStream {
        let cfgs = self.cfgs();
        let outer = &self.outer;
        quote!(#(#cfgs)* let _ = &#outer;)
    }

    /// Writes a statement that captures what the parameter binds, while it is still in the signature.
    pub fn capture_bindings(&self) -> TokenStream {
        let cfgs = self.cfgs();
        let names = &self.names;
        match self.form {
            Form::Pattern => quote!(#(#cfgs)* let _ = (#(&#names,)*);),
            _ => self.capture(),
        }
    }

    /// Whether the type is like `impl Iterator<Item = &u8>`, which only an `async fn` may take.
    pub fn needs_async(&self) -> bool {
        matches!(self.written, FnArg::Typed(typed) if elides_inside_impl(typed.ty.to_token_stream(), false))
    }

    /// Writes the statements that let the span's options see the names in a pattern.
    pub fn borrow_for_options(&self) -> Option<TokenStream> {
        if self.form != Form::Pattern || self.recorded.is_empty() {
            return None;
        }
        let attributes = self.lasting_attributes();
        let outer = &self.outer;
        let (borrow, pattern) = if is_punct(&trees(self.pattern.clone())[0], '&') {
            (None, self.pattern.clone())
        } else {
            (Some(quote!(&)), by_reference(self.pattern.clone()))
        };
        let uses = self.mark_used(&self.names);
        Some(quote!(#(#attributes)* let #pattern = #borrow #outer; #uses))
    }

    /// Writes statements that give the options those same references while the pattern is still
    /// in the signature.
    pub fn reborrow(&self) -> TokenStream {
        let is_copied = self.pattern.to_string().starts_with('&');
        let names = self.recorded.iter().filter(|_| self.form == Form::Pattern && !is_copied);
        let cfgs = self.cfgs();
        names.map(|name| quote!(#(#cfgs)* let #name = &#name;)).collect()
    }

    /// Writes the statements that take the parameter over inside the closure or the future.
    pub fn rebinding(&self) -> TokenStream {
        let Self { attributes, outer, pattern, .. } = self;
        // A parameter that only the span records is not unused.
        let lasting = self.lasting_attributes();
        let uses = self.mark_used(&self.recorded);
        match self.form {
            Form::Receiver => self.capture(),
            Form::Name => quote!(#(#attributes)* let #pattern = #outer; #uses),
            Form::Pattern => quote! {
                #(#lasting)* let mut #outer = #outer;
                #(#attributes)* let #pattern = #outer;
                #uses
            },
        }
    }

    /// Mentions `names` without borrowing them, since a future stores whatever is borrowed.
    fn mark_used(&self, names: &[Ident]) -> Option<TokenStream> {
        let cfgs = self.cfgs();
        (!names.is_empty()).then(|| quote!(#(#cfgs)* let () = if false { #(let _ = #names;)* };))
    }
}

/// Returns the parameter's name, if its pattern is just that. A capitalised one may be a unit
/// struct, so it counts only if the options use it and the type is called otherwise.
fn variable(parameter: &PatType, options: &TokenStream) -> Option<Ident> {
    let Pat::Ident(PatIdent { by_ref: None, subpat: None, ident, .. }) = &*parameter.pat else {
        return None;
    };
    let is_variable = !ident.to_string().starts_with(char::is_uppercase)
        || names_variable(options, ident) && !mentions(parameter.ty.to_token_stream(), ident);
    is_variable.then(|| ident.clone())
}

/// Whether a lifetime is left out after an `impl` in the type. `is_inside` says that one precedes these tokens.
fn elides_inside_impl(ty: TokenStream, mut is_inside: bool) -> bool {
    let tokens = trees(ty);
    tokens.iter().enumerate().any(|(at, token)| {
        let before = tokens[..at].last();
        let after = tokens.get(at + 1);
        is_inside |= is_word(token, "impl");
        let is_callable =
            |token: &TokenTree| token.to_string().contains("Fn") || is_word(token, "fn");
        match token {
            // The parameters of `Fn(&str)` have lifetimes of their own.
            TokenTree::Group(group) => {
                !before.is_some_and(is_callable) && elides_inside_impl(group.stream(), is_inside)
            }
            _ if is_punct(token, '&') => {
                is_inside && !after.is_some_and(|next| is_punct(next, '\''))
            }
            _ => is_inside && is_word(token, "_"),
        }
    })
}

/// Returns the names that a pattern binds. A unit struct looks the same, and is among them.
fn bindings(pattern: &Pat) -> Vec<Ident> {
    match pattern {
        Pat::Ident(PatIdent { ident, subpat, .. }) => [ident.clone()]
            .into_iter()
            .chain(subpat.iter().flat_map(|(_, inner)| bindings(inner)))
            .collect(),
        Pat::Or(or) => or.cases.iter().take(1).flat_map(bindings).collect(),
        Pat::Paren(inner) => bindings(&inner.pat),
        Pat::Reference(inner) => bindings(&inner.pat),
        Pat::Slice(slice) => slice.elems.iter().flat_map(bindings).collect(),
        Pat::Struct(pattern) => {
            pattern.fields.iter().flat_map(|field| bindings(&field.pat)).collect()
        }
        Pat::Tuple(tuple) => tuple.elems.iter().flat_map(bindings).collect(),
        Pat::TupleStruct(tuple) => tuple.elems.iter().flat_map(bindings).collect(),
        _ => Vec::new(),
    }
}

/// Whether `code` may use the variable: as a word that is not a field or method, or in a format string.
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
