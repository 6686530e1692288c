//! Splits the arguments of a site's macro into its options and what it records.

use super::options::{Grammar, Options};
use crate::syntax::Errors;
use crate::syntax::category::CategorySet;
use crate::syntax::fragments::parenthesize;
use crate::syntax::tokens::{inside, is_format, split_commas, split_name, stream, string};
use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};

#[derive(Clone, Copy, PartialEq)]
pub enum Macro {
    Trace,
    Emit,
    Enabled,
    Span,
    Output,
    Error,
    Report,
}

pub struct Call {
    pub which: Macro,
    pub options: Options,
    /// The format with its arguments, the event or the error.
    pub subject: TokenStream,
}

/// The options of the macros that take a limit.
const LIMITED: &[&str] = &["unit", "cycle", "once", "every", "per_second"];

impl Macro {
    fn grammar(self) -> Grammar {
        let (place, keys) = match self {
            Self::Trace => ("`trace!`", LIMITED),
            Self::Emit => ("`emit!`", LIMITED),
            Self::Output => ("`output!`", LIMITED),
            Self::Error => ("`error!`", LIMITED),
            Self::Report => ("`report!`", LIMITED),
            Self::Enabled => ("`enabled!`", &["unit", "cycle"][..]),
            Self::Span => ("`span!`", &["name", "fields", "sum", "unit", "cycle", "elapsed"][..]),
        };
        Grammar { place, keys, takes_category: self != Self::Emit, takes_format: false }
    }
}

pub fn call(which: Macro, tokens: &[TokenTree], errors: &mut Errors) -> Call {
    let (entries, subject) = match which {
        Macro::Trace | Macro::Output | Macro::Error => before_format(tokens),
        Macro::Emit | Macro::Report => before_last(tokens),
        Macro::Enabled | Macro::Span => (split_commas(stream(tokens)), Some(TokenStream::new())),
    };
    let whole = if tokens.is_empty() {
        quote::quote_spanned!(Span::call_site()=> ())
    } else {
        stream(tokens)
    };
    let Some(subject) = subject else {
        errors.at(whole, advice_on_missing_subject(which, tokens));
        return Call { which, options: Options::default(), subject: TokenStream::new() };
    };
    if let (Macro::Emit, Some(first)) =
        (which, entries.first().filter(|first| CategorySet::is_meant(first)))
    {
        errors.at(
            stream(first),
            "an event's category goes on its struct: `#[trace_event(Nic::Pkt)]`",
        );
        return Call { which, options: Options::default(), subject };
    }
    if matches!(which, Macro::Trace | Macro::Output | Macro::Error) {
        refuse_late_options(&subject, errors);
    }
    let options = Options::parse(&entries, &which.grammar(), errors);
    match (which, options.category_set.0.as_slice()) {
        (Macro::Output | Macro::Error | Macro::Report, [_, second, ..]) => {
            errors.at(
                second,
                "this always prints, so it takes a subsystem such as `Nic`, not categories",
            );
        }
        (Macro::Span, []) if options.name.is_none() && errors.is_empty() => {
            errors.at(whole, "a span needs a category or a name, as in `span!(name = \"flush\")`");
        }
        _ => {}
    }
    Call { which, options, subject }
}

fn advice_on_missing_subject(which: Macro, tokens: &[TokenTree]) -> &'static str {
    let ends_in_braces = tokens.last().is_some_and(|last| inside(last, Delimiter::Brace).is_some());
    match which {
        Macro::Emit => "the event comes last, as in `emit!(unit = port, Sent { bytes })`",
        Macro::Report => "the error comes last, as in `report!(once, error)`",
        Macro::Trace if ends_in_braces => {
            "expected a format string; to record an event, write `emit!(Sent { … })`"
        }
        _ => "expected a format string; to print one value, write `\"{}\", value`",
    }
}

/// Refuses an option after the format string, where rustc would only report an unused argument.
fn refuse_late_options(subject: &TokenStream, errors: &mut Errors) {
    let arguments = split_commas(subject.clone());
    let [format, _, ..] = &arguments[..] else { return };
    let Some(format) = string(format).map(|format| format.value()) else { return };
    // A named argument can also be reached by its position.
    let positional = format.matches("{}").count() + format.matches("{:").count();
    if format.contains(['$', '*'])
        || format.split('{').skip(1).any(|rest| rest.starts_with(char::is_numeric))
    {
        return;
    }
    for key in arguments.iter().skip(1 + positional).filter_map(|argument| split_name(argument).0) {
        let name = key.to_string();
        if LIMITED.contains(&&*name) && !format.contains(&name) {
            errors.at(key, format!("options stand before the format string; move `{name}` there"));
        }
    }
}

/// The options, and the subject if there is one.
type Split = (Vec<Vec<TokenTree>>, Option<TokenStream>);

/// Splits the options from the format string and its arguments.
fn before_format(tokens: &[TokenTree]) -> Split {
    let entries = split_commas(stream(tokens)).into_iter();
    let options: Vec<_> = entries.take_while(|entry| !is_format(entry)).collect();
    let start: usize = options.iter().map(|entry| entry.len() + 1).sum();
    (options, tokens.get(start..).filter(|rest| !rest.is_empty()).map(parenthesize))
}

/// Splits the options from the event or the error, which comes last.
fn before_last(tokens: &[TokenTree]) -> Split {
    let mut entries = split_commas(stream(tokens));
    let last = entries.pop().filter(|last| !last.is_empty() && split_name(last).0.is_none());
    (entries, last.map(|last| parenthesize(&last)))
}
