//! Takes the format of a `trace!` apart, so that the site can store its arguments unformatted.
//!
//! Whatever is unusual or wrong is left to `format_args!`, which has the best messages for it.

use crate::syntax::generated_at;
use crate::syntax::tokens::{split_commas, split_name, stream, string};
use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Expr, Ident, LitStr};
use tracegate_core::format::{self, Argument, Piece, Placeholder, Style};

pub struct Deferred {
    /// The format again, with a name of its own for each use of an argument.
    pub format: String,
    /// The explicit arguments and then the captured ones, each of which is evaluated once.
    values: Vec<Value>,
    /// The placeholders, whose arguments are positions in `values`.
    placeholders: Vec<Placeholder>,
    literal: LitStr,
}

struct Value {
    name: Option<String>,
    expression: TokenStream,
    /// How many placeholders use it.
    uses: usize,
}

impl Deferred {
    /// Returns `None` unless `tokens` are a string literal and arguments that all fit it.
    pub fn parse(tokens: &TokenStream) -> Option<Self> {
        let entries = split_commas(tokens.clone());
        let (literal, arguments) = entries.split_first()?;
        let literal = string(literal).filter(|literal| literal.suffix().is_empty())?;
        let mut pieces = format::parse(&literal.value(), false).ok()?;
        let mut deferred =
            Self { format: String::new(), values: Vec::new(), placeholders: Vec::new(), literal };
        for argument in arguments {
            deferred.add_explicit(argument)?;
        }

        let mut next = 0;
        let mut names = Vec::new();
        let written = written_names(&pieces);
        for piece in &mut pieces {
            let Piece::Placeholder(placeholder) = piece else { continue };
            let mut positional = placeholder.clone();
            for (used, renamed) in arguments_mut(&mut positional).zip(arguments_mut(placeholder)) {
                let position = deferred.resolve(used, &mut next, arguments.len())?;
                *used = Argument::Named(position.to_string());
                *renamed = Argument::Named(deferred.new_name(position, &written, &mut names));
            }
            deferred.placeholders.push(positional);
        }
        deferred.format = format::unparse(&pieces);
        let is_complete = deferred.values.iter().all(|value| value.uses > 0);
        (is_complete && names.len() <= format::MOST_ARGUMENTS).then_some(deferred)
    }

    fn add_explicit(&mut self, argument: &[proc_macro2::TokenTree]) -> Option<()> {
        let (name, expression) = split_name(argument);
        let name = name.map(|name| name.unraw().to_string());
        let expression = stream(expression);
        // Names come last, and each once.
        let is_misplaced =
            |earlier: &Value| earlier.name.is_some() && (name.is_none() || earlier.name == name);
        if self.values.iter().any(is_misplaced) || syn::parse2::<Expr>(expression.clone()).is_err()
        {
            return None;
        }
        self.values.push(Value { name, expression, uses: 0 });
        Some(())
    }

    /// Finds the position of the value that a placeholder means, capturing a variable if need be.
    fn resolve(&mut self, argument: &Argument, next: &mut usize, explicit: usize) -> Option<usize> {
        let name = match argument {
            Argument::Next => std::mem::replace(next, *next + 1).to_string(),
            Argument::Named(name) => name.clone(),
        };
        let position = match name.parse::<usize>() {
            Ok(position) => Some(position).filter(|position| *position < explicit)?,
            Err(_) => self.find_or_capture(name)?,
        };
        self.values[position].uses += 1;
        Some(position)
    }

    fn find_or_capture(&mut self, name: String) -> Option<usize> {
        let is_meant = |value: &Value| value.name.as_ref() == Some(&name);
        if let Some(position) = self.values.iter().position(is_meant) {
            return Some(position);
        }
        let expression = captured(&name, self.literal.span())?;
        self.values.push(Value { name: Some(name), expression, uses: 0 });
        Some(self.values.len() - 1)
    }

    /// Names one use of a value: as the value is named, unless that name is taken. A name that is
    /// generated is never one that is `written` in the format.
    fn new_name(&self, position: usize, written: &[String], taken: &mut Vec<String>) -> String {
        let own = self.values[position].name.as_ref();
        let mut name = own.cloned().unwrap_or_else(|| format!("arg{position}"));
        while taken.contains(&name) || own != Some(&name) && written.contains(&name) {
            name.push('_');
        }
        taken.push(name.clone());
        name
    }

    /// Writes the code that evaluates the arguments, and records them for `__tracegate_hit`.
    pub fn expand(&self, rt: &TokenStream) -> TokenStream {
        let arguments =
            self.placeholders.iter().flat_map(|placeholder| self.arguments(placeholder, rt));
        let list = arguments.rfold(quote!(()), |rest, argument| quote!((#argument, #rest)));
        let borrows = self.values.iter().map(|value| {
            let expression = &value.expression;
            quote_spanned!(value.span()=> &(#expression))
        });
        let variables = (0..self.values.len()).map(|position| self.variable(position));
        quote! {
            match (#(#borrows,)*) {
                (#(#variables,)*) => #rt::deferred_message(&__tracegate_hit, #list),
            }
        }
    }

    /// The variable that borrows the value at this position.
    fn variable(&self, position: usize) -> Ident {
        Ident::new(&format!("__tracegate_argument{position}"), self.values[position].span())
    }

    /// Writes what a placeholder stores: its value, and then any width and precision that arguments give.
    fn arguments(&self, placeholder: &Placeholder, rt: &TokenStream) -> Vec<TokenStream> {
        let used: Vec<usize> = placeholder.names().filter_map(|name| name.parse().ok()).collect();
        let printed = self.variable(used[0]);
        let counts = used[1..].iter().map(|position| self.variable(*position));
        let counts = Vec::from_iter(counts.map(|count| quote!(#rt::count_argument(#count))));

        // This text stands in for a type that is not stored. It also checks the type.
        let format = LitStr::new(&alone(placeholder), generated_at(self.literal.span()));
        let dereferenced = quote_spanned!(self.values[used[0]].span()=> *#printed);
        let text = quote!(&#rt::core::format_args!(#format, #dereferenced #(, *#counts)*));
        // `{:p}` prints where a reference points, which storing its target would lose.
        let value = match placeholder.spec.style {
            Style::Pointer => quote!(&()),
            _ => quote!(#printed),
        };
        let precision = match placeholder.precision {
            Some(_) => counts.last().map(|count| quote!(*#count)),
            None => placeholder.spec.precision.map(|count| quote!(#count)),
        };
        // `{:.4?}` prints the whole of a string.
        let first = match precision.filter(|_| placeholder.spec.style == Style::Display) {
            Some(precision) => quote!(#rt::truncated_argument(#value, #text, #precision)),
            None => quote!(#rt::argument(#value, #text)),
        };
        let unused = quote!(&#rt::core::format_args!(""));
        let counts = counts.iter().map(|count| quote!(#rt::argument(#count, #unused)));
        [first].into_iter().chain(counts).collect()
    }
}

impl Value {
    fn span(&self) -> Span {
        generated_at(self.expression.span())
    }
}

/// A placeholder's arguments in the order that they are taken. In `{:.*}`, the precision comes before the value.
fn arguments_mut(placeholder: &mut Placeholder) -> impl Iterator<Item = &mut Argument> {
    let Placeholder { argument, width, precision, .. } = placeholder;
    precision.iter_mut().chain(width).chain([argument])
}

/// A format of just this placeholder, whose value, width and precision are the arguments from 0 on.
fn alone(placeholder: &Placeholder) -> String {
    let mut alone = placeholder.clone();
    let Placeholder { argument, width, precision, .. } = &mut alone;
    for (position, argument) in [argument].into_iter().chain(width).chain(precision).enumerate() {
        *argument = Argument::Named(position.to_string());
    }
    alone.to_string()
}

/// The names and positions by which the placeholders refer to arguments.
fn written_names(pieces: &[Piece]) -> Vec<String> {
    let placeholders = pieces.iter().filter_map(|piece| match piece {
        Piece::Placeholder(placeholder) => Some(placeholder),
        Piece::Text(_) => None,
    });
    placeholders.flat_map(Placeholder::names).map(String::from).collect()
}

/// The variable that a placeholder names. It has the literal's span, and so its scope.
fn captured(name: &str, span: Span) -> Option<TokenStream> {
    let mut ident = match name {
        "self" => Ident::new(name, span),
        _ => syn::parse_str(&format!("r#{name}")).ok()?,
    };
    ident.set_span(span);
    Some(quote!(#ident))
}
