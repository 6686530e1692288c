//! A function together with the options that apply to it.

use super::attributes;
use super::body::{self, Boxed};
use super::parameters::Parameter;
use super::parse::Function;
use crate::site::expand::{SpanCode, span};
use crate::site::options::Options;
use crate::syntax::Runtime;
use crate::syntax::tokens::{
    any_token, is_punct, is_word, macro_name, mentions, trees, ungroup_type, with_contents,
};
use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{Generics, Ident, ItemImpl, LitStr, PathSegment, ReturnType, Signature, Type};

/// A function that the attribute applies to.
pub struct Target<'a> {
    pub function: &'a Function,
    pub parameters: Vec<Parameter<'a>>,
    /// The `impl` block, without its items, if the attribute stands on one.
    pub block: Option<&'a ItemImpl>,
    pub options: Options,
    pub runtime: Runtime,
    /// The body's last expression, if that is `Box::pin(async move { … })`.
    pub boxed: Option<Boxed>,
}

impl<'a> Target<'a> {
    pub fn new(function: &'a Function, mut options: Options, block: Option<&'a ItemImpl>) -> Self {
        let signature = &function.header.signature;
        let name = &signature.ident;
        options.name.get_or_insert_with(|| LitStr::new(&name.unraw().to_string(), name.span()));
        if block.is_some() && signature.receiver().is_none() {
            drop_options_with_self(&mut options);
        }
        let code = options.expressions();
        let inputs = signature.inputs.iter();
        let parameters: Vec<_> =
            inputs.zip(0..).map(|(input, at)| Parameter::new(input, at, &code)).collect();
        for field in options.field_lists().flatten() {
            for parameter in &parameters {
                field.cfgs.extend(parameter.cfgs_for(&field.value));
            }
        }
        let runtime = Runtime::new(options.crate_path.as_ref());
        let boxed = Boxed::find(&function.body).filter(|_| signature.asyncness.is_none());
        Self { function, parameters, block, options, runtime, boxed }
    }

    pub fn signature(&self) -> &'a Signature {
        &self.function.header.signature
    }

    pub fn span_code(&self) -> SpanCode {
        let is_detached = self.signature().asyncness.is_some() || self.boxed.is_some();
        span(&self.options, is_detached, self.signature().ident.span(), &self.runtime)
    }

    /// Writes the statements that let the options see the names in the patterns that async-trait has moved.
    pub fn borrow_moved_patterns(&self) -> TokenStream {
        let Some(boxed) = self.boxed.as_ref().filter(|_| self.is_from_async_trait()) else {
            return TokenStream::new();
        };
        let options = self.options.expressions();
        let moved = self
            .parameters
            .iter()
            .filter_map(|parameter| parameter.with_moved_pattern(boxed, &options));
        moved.filter_map(|parameter| parameter.borrow_for_options()).collect()
    }

    pub fn return_type(&self) -> Option<&'a Type> {
        let ReturnType::Type(_, ty) = &self.signature().output else { return None };
        Some(ungroup_type(ty))
    }

    /// Writes the return type for use in the body, unless it may have an `impl Trait` in it.
    pub fn nameable_return_type(&self) -> Option<TokenStream> {
        let ty = self.return_type().map_or(quote!(()), Type::to_token_stream);
        let is_opaque = any_token(ty.clone(), &|before, token| {
            is_word(token, "impl") || macro_name(before, token).is_some()
        });
        (!is_opaque).then(|| elide_lifetimes(ty, &self.signature().generics))
    }

    pub fn never_returns(&self) -> bool {
        matches!(self.return_type(), Some(Type::Never(_)))
    }

    /// Returns the option, `ret` or `err`, that makes the span record the result.
    pub fn result_option(&self) -> Option<&Ident> {
        let err = self.options.err.as_ref().filter(|_| self.block.is_none() || self.may_fail());
        self.options.ret.as_ref().or(err).filter(|_| !self.never_returns())
    }

    /// Whether `err` on a block is to look at this method's result. Any path may be an alias of
    /// `Result`, but a `#[track_caller]` method cannot be watched on the chance that it is.
    fn may_fail(&self) -> bool {
        let is_result = |segment: &PathSegment| segment.ident == "Result";
        match self.return_type() {
            None | Some(Type::ImplTrait(_)) => false,
            Some(Type::Path(ty)) if ty.path.segments.last().is_some_and(is_result) => true,
            Some(_) => !attributes::has(&self.function.header.attrs, "track_caller"),
        }
    }

    /// Whether tracing moves the body, with the parameters, into a closure or an async block.
    pub fn moves_body(&self) -> bool {
        self.signature().asyncness.is_some()
            || self.boxed.is_none() && self.result_option().is_some()
    }

    /// Whether an `async fn` cannot become a `fn` that returns a future.
    pub fn must_stay_async(&self) -> bool {
        !attributes::are_inert(&self.function.header.attrs)
            || self.block.is_some_and(|block| !attributes::are_inert(&block.attrs))
            || self.parameters.iter().any(Parameter::needs_async)
            || body::may_leave(self.options.expressions())
    }

    /// Whether async-trait wrote the function, as shown by the lifetime that it adds.
    pub fn is_from_async_trait(&self) -> bool {
        let lifetime = Ident::new("async_trait", Span::call_site());
        self.boxed.is_some() && mentions(self.signature().output.to_token_stream(), &lifetime)
    }
}

/// Writes `'_` for the function's own lifetimes. clippy finds a needless one only if the body does
/// not name it.
fn elide_lifetimes(ty: TokenStream, generics: &Generics) -> TokenStream {
    let tokens = trees(ty);
    let elide = |(at, token): (usize, &TokenTree)| match token {
        TokenTree::Group(group) => {
            with_contents(group, elide_lifetimes(group.stream(), generics)).into()
        }
        TokenTree::Ident(name)
            if tokens[..at].last().is_some_and(|before| is_punct(before, '\''))
                && generics.lifetimes().any(|parameter| parameter.lifetime.ident == *name) =>
        {
            Ident::new("_", name.span()).into()
        }
        _ => token.clone(),
    };
    tokens.iter().enumerate().map(elide).collect()
}

/// Drops the options that a block's constructors and other associated functions cannot evaluate.
fn drop_options_with_self(options: &mut Options) {
    let receiver = Ident::new("self", Span::call_site());
    let needs_self = |value: &TokenStream| mentions(value.clone(), &receiver);
    options.unit.take_if(|value| needs_self(value));
    options.cycle.take_if(|value| needs_self(value));
    for fields in options.field_lists() {
        fields.retain(|field| !needs_self(&field.value));
    }
}
