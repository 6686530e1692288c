//! Resolves a format string and its arguments against the fields of a variant.

use super::field::Field;
use crate::syntax::fragments;
use crate::syntax::{generated_at, options, tokens};
use proc_macro2::{Literal, Spacing, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{Error, Ident, LitStr, Member, Result};
use tracegate_core::format::{self, Argument, Piece};
use tracegate_core::text::names;

pub struct Template {
    /// The string as written.
    pub literal: LitStr,
    /// The string with each field renamed to the argument that passes it.
    format: String,
    /// The user's own arguments, with `.field` replaced.
    arguments: Vec<TokenStream>,
    pub uses: Vec<Use>,
}

/// One way in which placeholders use one field.
#[derive(Clone, Copy, PartialEq)]
pub struct Use {
    pub field: usize,
    /// The trait of `core::fmt` that prints it, or none for a width or a precision.
    pub format_trait: Option<&'static str>,
}

impl Use {
    fn argument(self) -> Ident {
        format_ident!("__field{}_{}", self.field, self.format_trait.unwrap_or("count"))
    }
}

impl Template {
    /// `members` are the names of all the type's variants and fields. A placeholder that resembles
    /// one of them is meant as a field, and any other may be a constant.
    pub fn new(
        literal: LitStr,
        arguments: TokenStream,
        fields: &[Field],
        members: &[String],
    ) -> Result<Self> {
        let complain = |message| Error::new_spanned(&literal, message);
        let mut pieces = format::parse(&literal.value(), false).map_err(complain)?;
        // `.field` is not an expression, so the arguments can be told apart only once it is replaced.
        let arguments = tokens::split_commas(with_fields(arguments, fields)?);
        let name_of =
            |argument| Some(tokens::split_name(&tokens::ungroup(argument)).0?.unraw().to_string());
        let names = arguments.iter().map(Vec::as_slice).map(name_of).collect();
        let mut scope = Scope { fields, members, names, next: 0, uses: Vec::new() };
        for piece in &mut pieces {
            if let Piece::Placeholder(placeholder) = piece {
                for count in placeholder.counts_mut() {
                    scope.resolve(count, None).map_err(complain)?;
                }
                let format_trait = Some(placeholder.spec.style.trait_name());
                scope.resolve(&mut placeholder.argument, format_trait).map_err(complain)?;
            }
        }
        let arguments = arguments.iter().map(|argument| tokens::stream(argument)).collect();
        Ok(Self { literal, format: format::unparse(&pieces), arguments, uses: scope.uses })
    }

    /// Writes the call of `format_args!`, for a place where the variant's pattern has bound `fields`.
    pub fn format_args(&self, fields: &[Field], private: &TokenStream) -> TokenStream {
        let span = self.literal.span();
        let used = self.uses.iter().map(|usage| {
            let name = usage.argument();
            let field = fields[usage.field].binding_at(span);
            let value = match usage.format_trait {
                Some("Display") => {
                    quote_spanned!(generated_at(span)=> (&&&&&#private::Field(#field)).display_field().__tracegate_shown())
                }
                // The binding is a reference, and `{:p}` would print that.
                Some("Pointer") | None => quote_spanned!(generated_at(span)=> *#field),
                Some(_) => field.into_token_stream(),
            };
            quote!(#name = #value)
        });
        let format = LitStr::new(&self.format, span);
        let arguments = &self.arguments;
        quote!(#private::core::format_args!(#format #(, #arguments)* #(, #used)*))
    }
}

/// What the placeholders of one string can refer to.
struct Scope<'s> {
    fields: &'s [Field<'s>],
    members: &'s [String],
    /// For each of the user's arguments, its name if it has one.
    names: Vec<Option<String>>,
    /// The argument that the next `{}` takes.
    next: usize,
    uses: Vec<Use>,
}

impl Scope<'_> {
    /// Renames `argument` if it means a field, and checks it if not.
    fn resolve(
        &mut self,
        argument: &mut Argument,
        format_trait: Option<&'static str>,
    ) -> std::result::Result<(), String> {
        let Argument::Named(name) = argument else {
            self.next += 1;
            let advice = || {
                format!("`{{}}` has no argument; name a field in it ({})", list_fields(self.fields))
            };
            return if self.next > self.names.len() { Err(advice()) } else { Ok(()) };
        };
        if self.names.contains(&Some(name.clone())) {
            return Ok(());
        }
        let position = name.parse::<usize>().ok();
        if position.is_some() && self.is_tuple() && self.names.contains(&None) {
            // A width or a precision is an argument, as it is in thiserror.
            if format_trait.is_none() && position < Some(self.names.len()) {
                return Ok(());
            }
            return Err(format!(
                "`{{{name}}}` could be a field or an argument; name the arguments, as in \
                 `max = u8::MAX`"
            ));
        }
        let written = position.map_or(name.clone(), |position| position.to_string());
        let is_meant = |field: &Field| field.name() == written || field.binding() == name;
        if let Some(field) = self.fields.iter().position(is_meant) {
            let usage = Use { field, format_trait };
            if !self.uses.contains(&usage) {
                self.uses.push(usage);
            }
            *name = usage.argument().to_string();
            return Ok(());
        }
        if let Some((field, _)) = name.split_once('.') {
            return Err(format!(
                "a placeholder cannot reach into `{field}`; in a message, write `{{}}` and pass \
                 `.{name}` as an argument"
            ));
        }
        // These are for `format_args!` to find: an argument by position, a constant, or `self`.
        let is_argument = position.is_some_and(|position| position < self.names.len());
        let is_like_a_field = self.members.iter().any(|member| names::resembles(name, member));
        let is_constant =
            name.starts_with(char::is_uppercase) || (position.is_none() && !is_like_a_field);
        if is_argument || is_constant || name == "self" {
            return Ok(());
        }
        Err(no_field(name, self.fields))
    }

    fn is_tuple(&self) -> bool {
        self.fields.first().is_some_and(|field| matches!(field.member, Member::Unnamed(_)))
    }
}

fn no_field(name: &str, fields: &[Field]) -> String {
    format!("there is no field `{name}`; {}", list_fields(fields))
}

fn list_fields(fields: &[Field]) -> String {
    let names: Vec<String> = fields.iter().map(Field::name).collect();
    match names.len() {
        0 => "there are no fields here".to_owned(),
        1 => format!("the only field is {}", options::listed(&names)),
        _ => format!("the fields are {}", options::listed(&names)),
    }
}

/// Replaces each `.field` or `.0` that starts an operand with the field's binding.
fn with_fields(code: TokenStream, fields: &[Field]) -> Result<TokenStream> {
    let mut output = Vec::new();
    let mut rest = code.into_iter().peekable();
    let mut starts_operand = true;
    let mut open_turbofishes = 0;
    while let Some(token) = rest.next() {
        let is_shorthand = starts_operand && tokens::is_punct(&token, '.');
        starts_operand = precedes_operand(&token);
        // The `>` in `None::<u8>.is_some()` compares nothing, so a method follows it.
        let follows = |symbol| output.last().is_some_and(|last| tokens::is_punct(last, symbol));
        let follows_path = matches!(&output[..], [.., colon, _] if tokens::is_joint(colon, ':'));
        if tokens::is_punct(&token, '<') && (open_turbofishes > 0 || follows_path && follows(':')) {
            open_turbofishes += 1;
        } else if tokens::is_punct(&token, '>') && open_turbofishes > 0 && !follows('-') {
            starts_operand = false;
            open_turbofishes -= 1;
        }
        let is_member =
            |token: &TokenTree| matches!(token, TokenTree::Ident(_) | TokenTree::Literal(_));
        if let Some(member) = rest.next_if(|next| is_shorthand && is_member(next)) {
            output.extend(field_access(&member, fields)?);
            starts_operand = false;
        } else if let TokenTree::Group(group) = token {
            output.push(tokens::with_contents(&group, with_fields(group.stream(), fields)?).into());
        } else {
            output.push(token);
        }
    }
    Ok(fragments::parenthesize(&output))
}

fn precedes_operand(token: &TokenTree) -> bool {
    const KEYWORDS: [&str; 8] = ["break", "const", "if", "in", "match", "mut", "return", "while"];
    match token {
        // The second dot of `..` follows a joint one, and is not a shorthand.
        TokenTree::Punct(dot) if dot.as_char() == '.' => dot.spacing() == Spacing::Alone,
        TokenTree::Punct(punct) => punct.as_char() != '?',
        _ => KEYWORDS.iter().any(|keyword| tokens::is_word(token, keyword)),
    }
}

/// Writes what `.member` stands for. In `.0.1` the lexer has made one number of both members.
fn field_access(member: &TokenTree, fields: &[Field]) -> Result<TokenStream> {
    let text = member.to_string();
    let span = member.span();
    let text = text.trim_start_matches("r#");
    let (name, inner) =
        text.split_once('.').map_or((text, None), |(name, inner)| (name, Some(inner)));
    let field = fields.iter().find(|field| field.name() == name || field.binding() == name);
    if field.is_none() && name.starts_with(char::is_uppercase) {
        // thiserror drops the dot before a constant too.
        return Ok(member.to_token_stream());
    }
    let field = field.ok_or_else(|| Error::new(span, no_field(name, fields)))?.binding_at(span);
    let index = inner.and_then(|inner| inner.parse().ok()).map(Literal::usize_unsuffixed);
    let dot = inner.map(|_| quote_spanned!(span=> .));
    Ok(quote!(#field #dot #index))
}
