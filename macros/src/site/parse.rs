use super::Macro;
use super::options::{Grammar, Options};
use crate::syntax::Errors;
use crate::syntax::category::CategorySet;
use crate::syntax::fragments::code;
use crate::syntax::tokens::{
    flattened, inside, is_punct, next_expression, split_commas, stream, string,
};
use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};

pub struct Call {
    pub which: Macro,
    pub options: Options,
    /// The format with its arguments, the event or the error.
    pub subject: TokenStream,
}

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
        let advice = match which {
            Macro::Emit => "the event comes last, as in `emit!(unit = port, Sent { bytes })`",
            Macro::Report => "the error comes last, as in `report!(once, error)`",
            Macro::Trace
                if tokens.last().is_some_and(|last| inside(last, Delimiter::Brace).is_some()) =>
            {
                "expected a format string; to record an event, write `emit!(Sent { … })`"
            }
            _ => "expected a format string; to print one value, write `\"{}\", value`",
        };
        errors.at(whole, advice);
        return Call { which, options: Options::default(), subject: TokenStream::new() };
    };
    if let (Macro::Emit, Some(first)) =
        (which, entries.first().filter(|it| CategorySet::is_meant(it)))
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

/// rustc would only say that a named argument is never used.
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
    for argument in arguments.iter().skip(1 + positional) {
        if let [TokenTree::Ident(key), equals, ..] = &argument[..] {
            let name = key.to_string();
            if is_punct(equals, '=') && LIMITED.contains(&&*name) && !format.contains(&name) {
                errors
                    .at(key, format!("options stand before the format string; move `{key}` there"));
            }
        }
    }
}

type Split = (Vec<Vec<TokenTree>>, Option<TokenStream>);

fn before_format(mut tokens: &[TokenTree]) -> Split {
    let mut entries = Vec::new();
    while !tokens.is_empty() {
        let (entry, rest) = next_expression(tokens);
        if is_format(entry) {
            return (entries, Some(code(tokens)));
        }
        entries.push(entry.to_vec());
        tokens = rest;
    }
    (entries, None)
}

/// A string literal, or a macro call such as `concat!(…)`.
pub fn is_format(entry: &[TokenTree]) -> bool {
    match flattened(entry).as_slice() {
        tokens @ [TokenTree::Literal(_), ..] => string(&tokens[..1]).is_some(),
        [path @ .., bang, TokenTree::Group(_)] if is_punct(bang, '!') => {
            path.iter().all(|step| matches!(step, TokenTree::Ident(_)) || is_punct(step, ':'))
        }
        _ => false,
    }
}

fn before_last(tokens: &[TokenTree]) -> Split {
    let mut entries = split_commas(stream(tokens));
    let is_option =
        |last: &Vec<TokenTree>| matches!(&last[..], [_, equals, ..] if is_punct(equals, '='));
    let last = entries.pop().filter(|last| !last.is_empty() && !is_option(last));
    (entries, last.map(|last| code(&last)))
}
