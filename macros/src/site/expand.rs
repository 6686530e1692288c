//! What stays at a site: the gate, the options, and a call.

use super::options::{Limit, Options};
use super::parse::Call;
use super::{Macro, fields};
use crate::syntax::{Runtime, ours_at};
use crate::value::group;
use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

pub(super) fn call(call: &Call, runtime: &Runtime) -> TokenStream {
    let Call { which, options, subject } = call;
    let rt = runtime.private();
    match which {
        Macro::Trace => trace(options, subject, runtime),
        Macro::Emit => emit(options, subject, runtime),
        Macro::Enabled => enabled(options, runtime),
        Macro::Span => {
            let (site, guard) =
                span(options, options.elapsed.is_some(), Span::call_site(), runtime);
            quote!({ #site #guard })
        }
        Macro::Output | Macro::Error | Macro::Report => {
            let form = if *which == Macro::Output { quote!(Output) } else { quote!(Error) };
            let choice = options
                .choice
                .0
                .first()
                .map_or(quote!(#rt::ALWAYS), |it| quote!(#rt::always_in::<#it>()));
            let send = match which {
                Macro::Report => {
                    quote!(#rt::report(&__tracegate_ticket, #rt::error_view!(&(#subject))))
                }
                _ => quote!(#rt::message(&__tracegate_ticket, #rt::core::format_args!(#subject))),
            };
            let passes = passes(options, runtime);
            quote!({
                #rt::site!(#form, #choice);
                let mut __tracegate_ticket = #rt::unconditional_ticket(&__TRACEGATE_SITE);
                if #passes { #send; }
            })
        }
    }
}

fn trace(options: &Options, format: &TokenStream, runtime: &Runtime) -> TokenStream {
    let (rt, choice) = (runtime.private(), options.choice.expand(runtime));
    if options.unit.is_none() && options.cycle.is_none() && options.limit.is_none() {
        return quote!({
            #rt::site!(Message, #choice);
            if __TRACEGATE_CHOICE.kept && __TRACEGATE_SITE.is_awake() {
                let __tracegate_verdict = #rt::plain_passes(&__TRACEGATE_SITE);
                if __tracegate_verdict.0 {
                    #rt::plain_message(#rt::core::format_args!(#format), __tracegate_verdict.1);
                }
            }
        });
    }
    let send = quote!(#rt::message(&__tracegate_ticket, #rt::core::format_args!(#format)););
    let run = gated(&own_ticket(runtime), options, &send, &TokenStream::new(), runtime);
    quote!({ #rt::site!(Message, #choice); #run })
}

fn emit(options: &Options, event: &TokenStream, runtime: &Runtime) -> TokenStream {
    let (rt, at_event) = (runtime.private(), runtime.private_at(event.span()));
    let tie = quote_spanned!(ours_at(event.span())=> #at_event::tie());
    let send = quote!(__tracegate_tie.emit(&__tracegate_ticket, &(#event)););
    let run = gated(
        &quote!(__tracegate_tie.ticket(&__TRACEGATE_SITE)),
        options,
        &send,
        &TokenStream::new(),
        runtime,
    );
    quote!({
        #rt::unbound_site!(Event);
        let __tracegate_tie = #tie;
        #run
    })
}

fn enabled(options: &Options, runtime: &Runtime) -> TokenStream {
    let rt = runtime.private();
    let (site, ticket) = match options.choice.0.as_slice() {
        // A variant and a struct look alike, and this pattern takes both.
        [path] => {
            let at_path = runtime.private_at(path.span());
            let ticket = quote_spanned! {ours_at(path.span())=>
                #at_path::ask(&__TRACEGATE_SITE, |__it| #rt::core::matches!(*__it, #path { .. }))
            };
            (quote!(#rt::unbound_site!(Query);), ticket)
        }
        _ => {
            let choice = options.choice.expand(runtime);
            (quote!(#rt::site!(Query, #choice);), own_ticket(runtime))
        }
    };
    let run = gated(&ticket, options, &quote!(true), &quote!(false), runtime);
    quote!({ #site #run })
}

/// The items of a span's site, placed `at` a line, and the expression for its guard.
pub fn span(
    options: &Options,
    is_detached: bool,
    at: Span,
    runtime: &Runtime,
) -> (TokenStream, TokenStream) {
    let (rt, choice) = (runtime.private(), options.choice.expand(runtime));
    let all_fields = options.all_fields();
    let form = if is_detached { quote!(DetachedSpan) } else { quote!(Span) };
    let name = options.name.iter();
    let declared = group::declared(&mut all_fields.iter().map(|field| field.name.to_string()), &rt);
    let arguments =
        quote!(#form, #choice, #(name: #rt::core::option::Option::Some(#name),)* fields: #declared);
    let site = runtime.invoke_at(at, "site", &arguments);

    let off = quote!(#rt::no_span());
    if all_fields.is_empty()
        && options.unit.is_none()
        && options.cycle.is_none()
        && options.elapsed.is_none()
    {
        let is_awake = quote!(__TRACEGATE_CHOICE.kept && __TRACEGATE_SITE.is_awake());
        return (
            quote!(#site;),
            quote!(if #is_awake { #rt::enter_plainly(&__TRACEGATE_SITE) } else { #off }),
        );
    }
    let elapsed = runtime.optional(options.elapsed.clone());
    let enter = fields::expand(
        &all_fields,
        runtime,
        |fields| quote!(#rt::enter(&__tracegate_ticket, &#fields, #elapsed)),
    );
    (quote!(#site;), gated(&own_ticket(runtime), options, &enter, &off, runtime))
}

fn own_ticket(runtime: &Runtime) -> TokenStream {
    let rt = runtime.private();
    quote!(if __TRACEGATE_CHOICE.kept { #rt::ticket(&__TRACEGATE_SITE) } else { #rt::core::option::Option::None })
}

/// Runs `on` if there is a ticket and it passes, and otherwise `off`.
fn gated(
    ticket: &TokenStream,
    options: &Options,
    on: &TokenStream,
    off: &TokenStream,
    runtime: &Runtime,
) -> TokenStream {
    let (rt, passes) = (runtime.private(), passes(options, runtime));
    quote! {
        match #ticket {
            #rt::core::option::Option::Some(mut __tracegate_ticket) => if #passes { #on } else { #off },
            #rt::core::option::Option::None => { #off }
        }
    }
}

/// Evaluates the options, and says whether the record is still wanted.
fn passes(options: &Options, runtime: &Runtime) -> TokenStream {
    let rt = runtime.private();
    let (unit, cycle) = (options.unit.iter(), options.cycle.iter());
    let limit = options.limit.iter().map(|limit| match limit {
        Limit::Once => quote!(#rt::Limit::Once),
        Limit::Every(count) => quote!(#rt::Limit::every(#count)),
        Limit::PerSecond(count) => quote!(#rt::with_std!("per_second", #rt::per_second(#count))),
    });
    quote!({
        #(__tracegate_ticket.unit(#unit);)*
        #(__tracegate_ticket.cycle(#cycle);)*
        #rt::passes(&mut __tracegate_ticket) #(&& {
            static __TRACEGATE_LIMITER: #rt::Limiter = #rt::Limiter::new();
            __tracegate_ticket.limit(&__TRACEGATE_LIMITER, #limit)
        })*
    })
}
