//! Writes the code of a site: the test of its gate, its options, and a call into the runtime.
//!
//! In that code, a *hit* is the runtime's value for one run of a site whose gate is open.

use super::deferred::Deferred;
use super::fields;
use super::options::{Limit, Options};
use super::parse::{Call, Macro};
use crate::group;
use crate::syntax::{Runtime, generated_at};
use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

pub(super) fn call(call: &Call, runtime: &Runtime) -> TokenStream {
    let Call { which, options, subject } = call;
    match which {
        Macro::Trace => trace(options, subject, runtime),
        Macro::Emit => emit(options, subject, runtime),
        Macro::Enabled => enabled(options, runtime),
        Macro::Span => {
            let SpanCode { site, guard } =
                span(options, options.elapsed.is_some(), Span::call_site(), runtime);
            quote!({ #site #guard })
        }
        Macro::Output | Macro::Error | Macro::Report => unconditional(call, runtime),
    }
}

/// Writes an `output!`, an `error!` or a `report!`, which has no gate.
fn unconditional(Call { which, options, subject }: &Call, runtime: &Runtime) -> TokenStream {
    let rt = runtime.private();
    let kind = if *which == Macro::Output { quote!(Output) } else { quote!(Error) };
    let category_set = options.category_set.expand_subsystem(runtime);
    let send = match which {
        Macro::Report => quote!(#rt::report(&__tracegate_hit, #rt::error_view!(&(#subject)))),
        _ => quote!(#rt::message(&__tracegate_hit, #rt::core::format_args!(#subject))),
    };
    let passes = passes(options, runtime);
    quote!({
        #rt::site!(#kind, #category_set);
        let mut __tracegate_hit = #rt::unconditional_hit(&__TRACEGATE_SITE);
        if #passes { #send; }
    })
}

fn trace(options: &Options, format: &TokenStream, runtime: &Runtime) -> TokenStream {
    let rt = runtime.private();
    let category_set = options.category_set.expand(runtime);
    let formatted = quote!({ #rt::message(&__tracegate_hit, #rt::core::format_args!(#format)) });
    let (send, named_format) = match Deferred::parse(format) {
        // Without the engine nothing stores arguments, and a message must not need the heap.
        Some(deferred) => {
            let send = deferred.expand(&rt);
            let format = &deferred.format;
            (quote!(#rt::if_engine!({ #send } else #formatted);), quote!(, format: #format))
        }
        None => (quote!(#formatted;), TokenStream::new()),
    };
    let run = if is_plain(options) {
        quote! {
            if __TRACEGATE_CATEGORIES.kept {
                if let #rt::core::option::Option::Some(__tracegate_hit) = #rt::passing_hit(&__TRACEGATE_SITE) { #send }
            }
        }
    } else {
        gated(&site_hit(runtime), options, &send, &TokenStream::new(), runtime)
    };
    quote!({ #rt::site!(Message, #category_set #named_format); #run })
}

fn emit(options: &Options, event: &TokenStream, runtime: &Runtime) -> TokenStream {
    let rt = runtime.private();
    let at_event = runtime.private_at(event.span());
    let witness = quote_spanned!(generated_at(event.span())=> #at_event::witness());
    let send = quote!(__tracegate_witness.emit(&__tracegate_hit, &(#event)););
    let run = if is_plain(options) {
        quote! {
            if let #rt::core::option::Option::Some(__tracegate_hit) =
                __tracegate_witness.passing_hit(&__TRACEGATE_SITE)
            {
                #send
            }
        }
    } else {
        let hit = quote!(__tracegate_witness.hit(&__TRACEGATE_SITE));
        gated(&hit, options, &send, &TokenStream::new(), runtime)
    };
    quote!({
        #rt::unbound_site!(Event);
        let __tracegate_witness = #witness;
        #run
    })
}

fn enabled(options: &Options, runtime: &Runtime) -> TokenStream {
    let rt = runtime.private();
    let (site, hit) = match options.category_set.0.as_slice() {
        // A variant and a struct look alike, and this pattern takes both.
        [path] => {
            let at_path = runtime.private_at(path.span());
            let hit = quote_spanned! {generated_at(path.span())=>
                #at_path::ask(&__TRACEGATE_SITE, |__it| #rt::core::matches!(*__it, #path { .. }))
            };
            (quote!(#rt::unbound_site!(Query);), hit)
        }
        _ => {
            let category_set = options.category_set.expand(runtime);
            (quote!(#rt::site!(Query, #category_set);), site_hit(runtime))
        }
    };
    let run = gated(&hit, options, &quote!(true), &quote!(false), runtime);
    quote!({ #site #run })
}

/// The code of a span.
pub struct SpanCode {
    /// The items that declare its site.
    pub site: TokenStream,
    /// The expression that begins the span, and gives its guard.
    pub guard: TokenStream,
}

/// Writes a span whose site has the line of `at`.
pub fn span(options: &Options, is_detached: bool, at: Span, runtime: &Runtime) -> SpanCode {
    let rt = runtime.private();
    let category_set = options.category_set.expand(runtime);
    let all_fields = options.all_fields();
    let kind = if is_detached { quote!(DetachedSpan) } else { quote!(Span) };
    let name = options.name.iter();
    let declared = group::declared(all_fields.iter().map(|field| field.name.to_string()), &rt);
    let arguments = quote!(#kind, #category_set, #(name: #rt::core::option::Option::Some(#name),)* fields: #declared);
    let site = runtime.invoke_at(at, "site", &arguments);

    let has_options = !all_fields.is_empty()
        || options.unit.is_some()
        || options.cycle.is_some()
        || options.elapsed.is_some();
    let guard = if has_options {
        span_guard(&site_hit(runtime), options, runtime)
    } else {
        quote! {
            if __TRACEGATE_CATEGORIES.kept && __TRACEGATE_SITE.may_be_on() {
                #rt::enter_without_options(&__TRACEGATE_SITE)
            } else {
                #rt::no_span()
            }
        }
    };
    SpanCode { site: quote!(#site;), guard }
}

/// Writes the expression that evaluates a span's options if there is a `hit`, and begins the span.
pub fn span_guard(hit: &TokenStream, options: &Options, runtime: &Runtime) -> TokenStream {
    let rt = runtime.private();
    let elapsed = runtime.optional(options.elapsed.clone());
    let enter = fields::expand(
        &options.all_fields(),
        runtime,
        |fields| quote!(#rt::enter(&__tracegate_hit, &#fields, #elapsed)),
    );
    gated(hit, options, &enter, &quote!(#rt::no_span()), runtime)
}

/// Whether the site has nothing to evaluate between its gate and its arguments.
fn is_plain(options: &Options) -> bool {
    options.unit.is_none() && options.cycle.is_none() && options.limit.is_none()
}

fn site_hit(runtime: &Runtime) -> TokenStream {
    let rt = runtime.private();
    quote!(if __TRACEGATE_CATEGORIES.kept { #rt::hit(&__TRACEGATE_SITE) } else { #rt::core::option::Option::None })
}

/// Writes code that runs `on` if there is a hit and it passes, and otherwise `off`.
fn gated(
    hit: &TokenStream,
    options: &Options,
    on: &TokenStream,
    off: &TokenStream,
    runtime: &Runtime,
) -> TokenStream {
    let rt = runtime.private();
    let passes = passes(options, runtime);
    // A `match` would hide endless recursion from the compiler's lint.
    quote! {
        if let #rt::core::option::Option::Some(mut __tracegate_hit) = #hit {
            if #passes { #on } else { #off }
        } else {
            #off
        }
    }
}

/// Writes code that evaluates the options, and says whether the record is still wanted.
fn passes(options: &Options, runtime: &Runtime) -> TokenStream {
    let rt = runtime.private();
    let unit = options.unit.iter();
    let cycle = options.cycle.iter();
    let limit = options.limit.iter().map(|limit| match limit {
        Limit::Once => quote!(#rt::Limit::Once),
        Limit::Every(count) => quote!(#rt::Limit::every(#count)),
        Limit::PerSecond(count) => {
            quote!(#rt::with_std_types!("per_second", #rt::per_second(#count)))
        }
    });
    quote!({
        #(__tracegate_hit.unit(#unit);)*
        #(__tracegate_hit.cycle(#cycle);)*
        #rt::passes(&mut __tracegate_hit) #(&& {
            static __TRACEGATE_LIMITER: #rt::Limiter = #rt::Limiter::new();
            __tracegate_hit.limit(&__TRACEGATE_LIMITER, #limit)
        })*
    })
}
