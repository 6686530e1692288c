//! Writes a function with a span around its body.
//!
//! A guard holds the span of a plain function. If the result is recorded, the body moves into a
//! closure, which catches each `return` and `?`. A future is wrapped in the runtime's
//! `Instrumented`, which sees each poll.

use super::body::{self, Boxed};
use super::model::Target;
use super::parameters::Parameter;
use super::result;
use crate::site::expand::SpanCode;
use crate::syntax::generated_at;
use crate::syntax::tokens::{mentions, with_contents};
use proc_macro2::{Delimiter, Group, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::{Signature, Token, parse_quote};

pub fn function(target: &Target) -> TokenStream {
    let writer = Writer { target, rt: target.runtime.private() };
    let mut header = target.function.header.clone();
    let block = &target.function.body;
    if target.moves_body() {
        header.signature.inputs = target.parameters.iter().map(Parameter::declaration).collect();
    }
    let body = match &target.boxed {
        Some(boxed) if target.is_from_async_trait() => writer.async_trait(boxed),
        Some(boxed) => writer.boxed_by_hand(boxed),
        None if header.signature.asyncness.is_some() => writer.future(block, &mut header.signature),
        None if target.moves_body() => writer.with_result(block),
        None => writer.guarded(block),
    };
    quote!(#header #body)
}

struct Writer<'a> {
    target: &'a Target<'a>,
    /// The path of the runtime's hidden module.
    rt: TokenStream,
}

impl Writer<'_> {
    /// Writes the body of a plain function, whose span ends when its guard drops.
    fn guarded(&self, block: &Group) -> Group {
        let span = self.begin(|span| span);
        let check = result::refuse_unseen_failure(self.target);
        body::preceded(&quote!(#check let __tracegate_span = #span;), block)
    }

    /// Writes the body of a plain function whose span records its result.
    fn with_result(&self, block: &Group) -> Group {
        let Self { target, rt } = self;
        let (attributes, body) = body::nested(block);
        let span = self.begin(|span| span);
        let record = result::record(target);
        let begin = quote!(let mut __tracegate_span = #span;);
        let end = |result: TokenStream| {
            quote! {
                if let #rt::core::option::Option::Some(__tracegate_ending) = #rt::ending(&mut __tracegate_span) {
                    let __tracegate_result = #result;
                    #record
                }
            }
        };
        // The compiler finds endless recursion only outside a closure, so do without one if possible.
        let may_recurse = mentions(block.stream(), &target.signature().ident);
        let contents = match target.nameable_return_type() {
            Some(ty) if may_recurse && !body::may_leave(block.stream()) => {
                let rebindings = self.rebindings();
                let end = end(quote!(&__tracegate_value));
                quote! {
                    #begin
                    let __tracegate_value: #ty = { #rebindings #body };
                    #[allow(unreachable_code)]
                    { #end __tracegate_value }
                }
            }
            _ => {
                let declare = self.declare_return_type();
                let body = self.moved(block, &quote!(), &body);
                let end = end(quote!(__tracegate_value.get()));
                quote! {
                    #declare
                    #begin
                    let __tracegate_value = __tracegate_returns.call(move || #body);
                    #end
                    __tracegate_value.into_inner()
                }
            }
        };
        with_contents(block, quote!(#attributes #contents))
    }

    /// Writes the body of an `async fn`, and turns it into a `fn` that returns a future if it can.
    /// An `async fn` would store the parameters once more, on their way into the inner future.
    fn future(&self, block: &Group, signature: &mut Signature) -> Group {
        let Self { target, rt } = self;
        let (attributes, body) = body::nested(block);
        let moved = self.moved(block, &self.unify_return_type(), &body);
        let future = quote_spanned!(block.span_open()=> async move #moved);
        if target.must_stay_async() {
            let declare = self.declare_return_type();
            let run = self.begun_and_awaited(&future);
            return with_contents(block, quote!(#attributes #declare #run));
        }
        let output = match target.return_type() {
            None => quote!(()),
            Some(_) if target.never_returns() => quote!(#rt::Never),
            Some(ty) => ty.to_token_stream(),
        };
        // This `impl` is of edition 2024, where it captures all that `async fn` does. The signature
        // ends in a token of the user's, so that coverage still counts its lines.
        let end = Token![>](last_span(signature));
        signature.output = parse_quote!(-> impl #rt::core::future::Future<Output = #output #end);
        signature.asyncness = None;
        let future = self.begun_at_first_poll(&future);
        let mut body = Group::new(
            Delimiter::Brace,
            quote! {
                #attributes
                let __tracegate_returns = #rt::Returns::inferred();
                if false { return #rt::Instrumented::never(__tracegate_returns); }
                #future
            },
        );
        // Coverage must count the body's braces when the future runs, not here.
        body.set_span(
            block.stream().into_iter().next().map_or(block.span_open(), |token| token.span()),
        );
        body
    }

    /// The future of async-trait holds every parameter, so the span can begin at the first poll.
    fn async_trait(&self, boxed: &Boxed) -> Group {
        let future = self.boxed_block(boxed);
        let future = if body::may_leave(self.target.options.expressions()) {
            let captures = self.captures();
            let unify = self.unify_return_type();
            let run = self.begun_and_awaited(&future);
            quote!(async move { #captures #unify #run })
        } else {
            self.begun_at_first_poll(&future)
        };
        body::preceded(&self.declare_output_type(), &boxed.with_future(future))
    }

    /// A future that is boxed by hand may not hold what the options name, so the span begins at
    /// the call.
    fn boxed_by_hand(&self, boxed: &Boxed) -> Group {
        let declare = self.declare_output_type();
        let task = self.begin_task();
        let future = self.begun(&self.boxed_block(boxed));
        body::preceded(&quote!(#declare let __tracegate_task = #task;), &boxed.with_future(future))
    }

    fn boxed_block(&self, boxed: &Boxed) -> TokenStream {
        let unify = self.unify_return_type();
        let block = &boxed.block;
        let keywords = &boxed.keywords;
        let block = body::preceded(&unify, block);
        quote!(#keywords #block)
    }

    /// Writes the block of a closure or a future that takes the parameters over and runs `body`.
    ///
    /// The outer braces have the span of `block`, so coverage counts its lines. The inner ones are
    /// of edition 2024, so the temporaries of the last expression drop before the parameters.
    fn moved(&self, block: &Group, first: &TokenStream, body: &TokenStream) -> Group {
        let rt = &self.rt;
        let rebindings = self.rebindings();
        let receiver = self.target.signature().receiver();
        let mutable = receiver
            .filter(|receiver| receiver.mutability.is_some() && !self.target.never_returns());
        // The compiler warns of an assignment to `self` that is never read only where `self` is
        // captured, so mention it afterwards. The `match` keeps that code reachable.
        let body = mutable.map(|receiver| receiver.self_token).map_or(body.clone(), |receiver| {
            quote! {
                let __tracegate_value = __tracegate_returns.coerce(
                    match true { true => #body, false => #rt::Returns::never(__tracegate_returns) }
                );
                let _ = #receiver;
                __tracegate_value
            }
        });
        with_contents(block, quote!({ #first #rebindings #body }))
    }

    /// Wraps `future` so that its first poll evaluates the options and begins the span.
    fn begun_at_first_poll(&self, future: &TokenStream) -> TokenStream {
        let rt = &self.rt;
        let captures = self.captures();
        let task = self.begin_task();
        let recorder = self.recorder();
        let start = self.closure(&quote!(), &quote!(#captures (#task, #future)));
        quote!(#rt::Instrumented::lazy(__tracegate_returns, #start, #recorder))
    }

    /// Wraps `future` in the span that `__tracegate_task` holds.
    fn begun(&self, future: &TokenStream) -> TokenStream {
        let rt = &self.rt;
        let recorder = self.recorder();
        quote!(#rt::Instrumented::begun(__tracegate_returns, __tracegate_task, #future, #recorder))
    }

    fn begun_and_awaited(&self, future: &TokenStream) -> TokenStream {
        let task = self.begin_task();
        let future = self.begun(future);
        quote!(let __tracegate_task = #task; #future.await)
    }

    /// Writes the function that `Instrumented` calls with the future's output.
    fn recorder(&self) -> TokenStream {
        let rt = &self.rt;
        match result::record(self.target) {
            Some(record) => self.closure(&quote!(__tracegate_result, __tracegate_ending), &record),
            None => quote!(#rt::returned::ignore),
        }
    }

    /// Writes a closure in which coverage counts nothing. Coverage counts only the code that lies
    /// within a closure's own span, and this one spans just the keyword `fn`.
    fn closure(&self, parameters: &TokenStream, contents: &TokenStream) -> TokenStream {
        quote_spanned!(generated_at(self.target.signature().fn_token.span)=> move |#parameters| { #contents })
    }

    /// Writes the expression that begins the span, and hands the span's guard to `wrap`.
    fn begin(&self, wrap: impl FnOnce(TokenStream) -> TokenStream) -> TokenStream {
        let SpanCode { site, guard } = self.target.span_code();
        let moved = self.target.parameters.iter().filter(|_| self.target.moves_body());
        let borrows = moved.filter_map(Parameter::borrow_for_options);
        let guard = wrap(guard);
        let of_async_trait = self.target.borrow_moved_patterns();
        quote!({ #site #(#borrows)* #of_async_trait #guard })
    }

    fn begin_task(&self) -> TokenStream {
        let rt = &self.rt;
        self.begin(|span| quote!(#rt::Task::<{ __TRACEGATE_CATEGORIES.kept }>::new(#span)))
    }

    /// Captures the parameters in order, which is the order in which an unpolled future drops them.
    fn captures(&self) -> TokenStream {
        let capture =
            if self.target.moves_body() { Parameter::capture } else { Parameter::capture_bindings };
        self.target.parameters.iter().map(capture).collect()
    }

    fn rebindings(&self) -> TokenStream {
        self.target.parameters.iter().map(Parameter::rebinding).collect()
    }

    /// Declares `__tracegate_returns`, which stands for the function's return type.
    fn declare_return_type(&self) -> TokenStream {
        let rt = &self.rt;
        let unify = self.unify_return_type();
        quote!(let __tracegate_returns = #rt::Returns::inferred(); #unify)
    }

    /// Declares `__tracegate_returns` as the output of the future that the function returns.
    fn declare_output_type(&self) -> TokenStream {
        let rt = &self.rt;
        let declare = self.declare_return_type();
        quote! {
            #declare
            let __tracegate_returns = {
                use #rt::returned::methods::*;
                (&&__tracegate_returns).__tracegate_output()
            };
        }
    }

    /// Makes the function or async block around it return the type of `__tracegate_returns`.
    fn unify_return_type(&self) -> TokenStream {
        let rt = &self.rt;
        // To return a `!` draws a warning, and nothing coerces to it.
        let unify = quote!(if false { return #rt::Returns::never(__tracegate_returns); });
        if self.target.never_returns() { TokenStream::new() } else { unify }
    }
}

fn last_span(signature: &Signature) -> Span {
    let last = signature.output.to_token_stream().into_iter().last();
    last.map_or(signature.paren_token.span.close(), |token| token.span())
}
