//! The three forms of a traced function: a guard at the top; that and a closure, to see the
//! result; and an inner future, to see each poll.

use super::body::{self, Boxed};
use super::parameters::{self, Parameter};
use super::parse::Function;
use crate::site::{self, options::Options};
use crate::syntax::tokens::{flattened, is_punct, stream};
use crate::syntax::{Runtime, item, ours_at};
use proc_macro2::{Group, Span, TokenStream, TokenTree};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{Ident, LitStr};

/// `in_block` says that the options are an `impl` block's, so `err` passes over a method that
/// cannot fail.
pub fn function(function: &Function, mut options: Options, in_block: bool) -> TokenStream {
    let parameters = parameters::parse(&function.parameters);
    let name = &function.name;
    options.name.get_or_insert_with(|| LitStr::new(&name.unraw().to_string(), name.span()));
    for field in options.fields.iter_mut().chain(&mut options.sums).flatten() {
        field
            .cfgs
            .extend(parameters.iter().flat_map(|it| it.cfgs_for(&field.value)).collect::<Vec<_>>());
    }
    let runtime = Runtime::new(options.crate_path.as_ref());
    let tracer = Tracer { rt: runtime.private(), runtime, options, in_block, at: name.span() };

    let returns = function.return_type();
    let (moved, contents) = if function.qualifier("async").is_some() {
        (true, tracer.future(&function.body, &parameters, Some(returns)))
    } else if let Some(boxed) = Boxed::find(&function.body) {
        (
            false,
            boxed.refilled(tracer.future(&boxed.block, &[], function.future_output().as_deref())),
        )
    } else if tracer.watches(returns) {
        (true, tracer.closure(&function.body, &parameters, returns))
    } else {
        (false, tracer.guarded(&function.body))
    };
    let declarations = parameters.iter().map(Parameter::declaration);
    let declarations =
        if moved { quote!(#(#declarations),*) } else { function.parameters.stream() };
    let (head, tail) = (stream(&function.head), stream(&function.tail));
    let (parameters, body) = (
        item::refilled(&function.parameters, declarations),
        item::refilled(&function.body, contents),
    );
    quote!(#head #parameters #tail #body)
}

struct Tracer {
    options: Options,
    in_block: bool,
    at: Span,
    runtime: Runtime,
    rt: TokenStream,
}

impl Tracer {
    fn guarded(&self, block: &Group) -> TokenStream {
        let (site, guard) = site::expand::span(&self.options, false, self.at, &self.runtime);
        let (attributes, contents) =
            body::with_first(block, &quote!(let __tracegate_span = { #site #guard };));
        quote!(#(#attributes)* #contents)
    }

    fn closure(
        &self,
        block: &Group,
        parameters: &[Parameter],
        returns: &[TokenTree],
    ) -> TokenStream {
        let rt = &self.rt;
        let (site, guard) = site::expand::span(&self.options, false, self.at, &self.runtime);
        let (peeks, rebindings) = self.moving(parameters);
        // The statement keeps the lint about needless braces away from a body of one expression.
        let (attributes, contents) = body::with_first(block, &quote!(let () = ();));
        let (block, ty) = (item::refilled(block, contents), type_or_unit(returns));
        let record = self.record_result(&quote!(#rt::ending(&mut __tracegate_span)));
        quote! {
            #(#attributes)*
            let mut __tracegate_span = { #site #peeks #guard };
            let __tracegate_result = #rt::call(move || -> #ty { #rebindings #block });
            #record
            __tracegate_result
        }
    }

    /// `returns` is `None` if the type is not written anywhere.
    fn future(
        &self,
        block: &Group,
        parameters: &[Parameter],
        returns: Option<&[TokenTree]>,
    ) -> TokenStream {
        let rt = &self.rt;
        let (site, guard) = site::expand::span(&self.options, true, self.at, &self.runtime);
        let (peeks, rebindings) = self.moving(parameters);
        let hint = returns
            .filter(|ty| !is_never(ty))
            .map(type_or_unit)
            .map(|ty| quote!(if false { return #rt::never::<#ty>(); }));
        let (attributes, contents) = body::with_first(block, &quote!(let () = ();));
        let block = item::refilled(block, contents);
        let run = quote!({
            let __tracegate_body = #rt::core::pin::pin!(async move { #hint #rebindings #block });
            __tracegate_task.run(__tracegate_body).await
        });
        let finish = if returns.is_none_or(|ty| self.watches(ty)) {
            let record = self.record_result(&quote!(__tracegate_task.ending()));
            quote!(let __tracegate_result = #run; #record __tracegate_result)
        } else {
            run
        };
        quote! {
            #(#attributes)*
            let mut __tracegate_task = { #site #peeks #rt::Task::<__TRACEGATE_KEPT>::new(#guard) };
            #finish
        }
    }

    /// Whether the result is to be looked at.
    fn watches(&self, returns: &[TokenTree]) -> bool {
        let wants_error = self.options.err.is_some() && !(self.in_block && returns.is_empty());
        (self.options.ret.is_some() || wants_error) && !is_never(returns)
    }

    /// The statements for outside and for inside the closure or async block.
    fn moving(&self, parameters: &[Parameter]) -> (TokenStream, TokenStream) {
        let Options { unit, cycle, .. } = &self.options;
        let values = self.options.all_fields().map(|field| &field.value);
        let used = quote!(#unit #cycle #(#values)*);
        (
            parameters.iter().filter_map(|it| it.peek(&used)).collect(),
            parameters.iter().map(|it| it.rebinding(&used)).collect(),
        )
    }

    fn record_result(&self, ending: &TokenStream) -> Option<TokenStream> {
        let (rt, Options { ret, err, .. }) = (&self.rt, &self.options);
        let asked = ret.as_ref().or(err.as_ref())?;
        // Complaints about the result's type underline the option that wanted it.
        let at = |option: &Ident| (self.runtime.private_at(option.span()), ours_at(option.span()));
        let must_be_fallible = err.as_ref().filter(|_| !self.in_block).map(|err| {
            let (rt, span) = at(err);
            quote_spanned!(span=> #rt::returned::fallible(&__tracegate_result);)
        });
        let returned = ret.as_ref().map(|ret| {
            let (rt, span) = at(ret);
            quote_spanned!(span=> __tracegate_ending.returned((&&#rt::returned::Probe(__tracegate_ok)).__tracegate_value()))
        });
        let (at_option, span) = at(asked);
        let failed = quote_spanned!(span=> __tracegate_ending.failed(#at_option::error_view!(__tracegate_error)));
        Some(quote! {
            #must_be_fallible
            if let #rt::core::option::Option::Some(__tracegate_ending) = #ending {
                use #rt::returned::{IsFormatted as _, IsOther as _, IsResult as _, IsStored as _};
                match (&&#rt::returned::Probe(&__tracegate_result)).__tracegate_split() {
                    #rt::core::result::Result::Ok(__tracegate_ok) => { #returned }
                    #rt::core::result::Result::Err(__tracegate_error) => { #failed }
                }
            }
        })
    }
}

fn is_never(ty: &[TokenTree]) -> bool {
    matches!(flattened(ty.iter().cloned()).as_slice(), [only] if is_punct(only, '!'))
}

fn type_or_unit(ty: &[TokenTree]) -> TokenStream {
    if ty.is_empty() { quote!(()) } else { body::inferable(ty) }
}
