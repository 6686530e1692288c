//! Writes a traced function. A guard at the top holds the span. The body moves into a closure if
//! the result is recorded, and into an inner future if the span must see each poll.

use super::body::{self, Boxed};
use super::parameters::Parameter;
use super::parse::{Function, Header};
use crate::site::{self, options::Options};
use crate::syntax::tokens::{mentions, with_contents};
use crate::syntax::{Runtime, ours_at};
use proc_macro2::{Group, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{Attribute, Ident, LitStr};

/// `in_block` says that the options are an `impl` block's, and need not all suit this function.
pub fn function(function: &Function, mut options: Options, in_block: bool) -> TokenStream {
    let Header { attrs, qualifiers, signature } = &function.header;
    let parameters: Vec<_> = signature.inputs.iter().enumerate().map(Parameter::new).collect();
    let name = &signature.ident;
    options.name.get_or_insert_with(|| LitStr::new(&name.unraw().to_string(), name.span()));
    if in_block && signature.receiver().is_none() {
        without_self(&mut options);
    }
    for field in options.field_lists().flatten() {
        field.cfgs.extend(parameters.iter().flat_map(|it| it.cfgs_for(&field.value)));
    }
    let runtime = Runtime::new(options.crate_path.as_ref());
    let expander = Expander {
        result_option: function.result_option(&options, in_block).cloned(),
        never_returns: function.never_returns(),
        rt: runtime.private(),
        at: name.span(),
        runtime,
        options,
        in_block,
    };

    let (moved, contents) = if signature.asyncness.is_some() {
        (true, expander.asynchronous(&function.body, &parameters))
    } else if let Some(boxed) = Boxed::find(&function.body) {
        if function.is_from_async_trait() {
            (false, expander.async_trait(&boxed, &parameters))
        } else {
            (false, expander.boxed_by_hand(&boxed))
        }
    } else if expander.result_option.is_some() {
        (true, expander.closure(&function.body, &parameters))
    } else {
        (false, expander.guarded(&function.body))
    };
    let mut signature = signature.clone();
    if moved {
        signature.inputs = parameters.iter().map(Parameter::declaration).collect();
    }
    let body = with_contents(&function.body, contents);
    quote!(#(#attrs)* #qualifiers #signature #body)
}

/// Drops the options that a block's constructors and other associated functions cannot evaluate.
fn without_self(options: &mut Options) {
    let receiver = Ident::new("self", Span::call_site());
    let needs_self = |value: &TokenStream| mentions(value.clone(), &receiver);
    options.unit.take_if(|value| needs_self(value));
    options.cycle.take_if(|value| needs_self(value));
    for fields in options.field_lists() {
        fields.retain(|field| !needs_self(&field.value));
    }
}

struct Expander {
    options: Options,
    in_block: bool,
    /// `ret` or `err`, if the result is to be looked at.
    result_option: Option<Ident>,
    never_returns: bool,
    at: Span,
    runtime: Runtime,
    rt: TokenStream,
}

/// Which of the runtime's types holds the span.
#[derive(Clone, Copy)]
enum Guard {
    Span,
    Task,
    Unstarted,
}

impl Expander {
    fn guarded(&self, block: &Group) -> TokenStream {
        let span = self.begin(Guard::Span, &[]);
        let (attributes, contents) =
            body::with_first(block, &quote!(let __tracegate_span = #span;));
        quote!(#(#attributes)* #contents)
    }

    fn closure(&self, block: &Group, parameters: &[Parameter]) -> TokenStream {
        let (rt, declare, span) =
            (&self.rt, self.declare_return_type(), self.begin(Guard::Span, parameters));
        let (attributes, body) = self.moved(block, parameters);
        let record = self.record_result(&quote!(#rt::ending(&mut __tracegate_span)));
        quote! {
            #(#attributes)*
            #declare
            let mut __tracegate_span = #span;
            let __tracegate_result = __tracegate_returns.call(move || { #body });
            #record
            __tracegate_result
        }
    }

    fn asynchronous(&self, block: &Group, parameters: &[Parameter]) -> TokenStream {
        let task = self.begin(Guard::Task, parameters);
        let declare = (!self.never_returns).then(|| self.declare_return_type());
        let (attributes, body) = self.moved(block, parameters);
        let run = self.run(&body);
        quote!(#(#attributes)* #declare let mut __tracegate_task = #task; #run)
    }

    /// The future of async-trait holds every parameter, so the span can begin at the first poll.
    fn async_trait(&self, boxed: &Boxed, parameters: &[Parameter]) -> TokenStream {
        // A future that is never polled drops what it holds in the order of first mention.
        let mentions = parameters.iter().map(Parameter::mention);
        let task = self.begin(Guard::Task, &[]);
        let future = self.boxed(boxed, &quote!(#(#mentions)* let mut __tracegate_task = #task;));
        let (attributes, contents) =
            body::with_first(&boxed.with_future(future), &self.declare_return_type());
        quote!(#(#attributes)* #contents)
    }

    /// A future that is boxed by hand may not hold what the options name, so the span begins at the call.
    fn boxed_by_hand(&self, boxed: &Boxed) -> TokenStream {
        let (declare, task) = (self.declare_return_type(), self.begin(Guard::Unstarted, &[]));
        let future = self.boxed(boxed, &TokenStream::new());
        let future = quote!({ let mut __tracegate_task = __tracegate_span.into_task(); #future });
        let first = quote!(#declare let __tracegate_span = #task;);
        let (attributes, contents) = body::with_first(&boxed.with_future(future), &first);
        quote!(#(#attributes)* #contents)
    }

    /// Writes the argument of `Box::pin`: a future that does `first`, and then runs the user's.
    fn boxed(&self, boxed: &Boxed, first: &TokenStream) -> TokenStream {
        let (attributes, body) = self.moved(&boxed.block, &[]);
        let (unify, run) = (self.unify_return_type(), self.run(&body));
        quote!({
            let __tracegate_returns = __tracegate_returns.output();
            async move { #(#attributes)* #unify #first #run }
        })
    }

    /// Writes the expression for the span's guard. Its options can name what `parameters` bind.
    fn begin(&self, kind: Guard, parameters: &[Parameter]) -> TokenStream {
        let (rt, is_detached) = (&self.rt, !matches!(kind, Guard::Span));
        let (site, span) = site::expand::span(&self.options, is_detached, self.at, &self.runtime);
        let guard = match kind {
            Guard::Span => span,
            Guard::Task => quote!(#rt::Task::<{ __TRACEGATE_CATEGORIES.kept }>::new(#span)),
            Guard::Unstarted => quote!(#rt::Unstarted::<{ __TRACEGATE_CATEGORIES.kept }>(#span)),
        };
        let used = self.options.expressions();
        let borrows = parameters.iter().filter_map(|it| it.borrow_for_options(&used));
        quote!({ #site #(#borrows)* #guard })
    }

    /// Declares `__tracegate_returns`, which stands for the return type here.
    fn declare_return_type(&self) -> TokenStream {
        let (rt, unify) = (&self.rt, self.unify_return_type());
        quote!(let __tracegate_returns = #rt::Returns::inferred(); #unify)
    }

    /// Makes the function or async block around it return that type.
    fn unify_return_type(&self) -> TokenStream {
        let rt = &self.rt;
        quote!(if false { return #rt::Returns::never(__tracegate_returns); })
    }

    /// Returns the block's inner attributes, and the inside of the closure or future that runs it.
    fn moved(&self, block: &Group, parameters: &[Parameter]) -> (Vec<Attribute>, TokenStream) {
        let used = self.options.expressions();
        let rebindings = parameters.iter().map(|it| it.rebinding(&used, &self.rt));
        // The statement keeps the lint about needless braces away from a body of one expression.
        let (attributes, contents) = body::with_first(block, &quote!(let () = ();));
        let block = with_contents(block, contents);
        (attributes, quote!(#(#rebindings)* #block))
    }

    /// Awaits `body` in `__tracegate_task`, and gives its result.
    fn run(&self, body: &TokenStream) -> TokenStream {
        // To return a `!` draws a warning, and nothing coerces to it.
        let (rt, unify) = (&self.rt, (!self.never_returns).then(|| self.unify_return_type()));
        let run = quote!({
            let __tracegate_body = #rt::core::pin::pin!(async move { #unify #body });
            __tracegate_task.run(__tracegate_body).await
        });
        let Some(record) = self.record_result(&quote!(__tracegate_task.ending())) else {
            return run;
        };
        quote!(let __tracegate_result = #run; #record __tracegate_result)
    }

    fn record_result(&self, ending: &TokenStream) -> Option<TokenStream> {
        let (rt, Options { ret, err, .. }) = (&self.rt, &self.options);
        let asked = self.result_option.as_ref()?;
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
