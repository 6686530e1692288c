//! The format of a struct. It is applied to the encoded fields, so it can run long after the site.

use crate::syntax::format::{self, Argument, Piece};
use crate::syntax::options::listed;
use crate::syntax::{Errors, Runtime, ours_at};
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::LitStr;

/// Rust has no letter for decimal, which a field that prints as a name needs.
const DECIMAL: &str = "d";

pub struct Template {
    literal: LitStr,
    /// The format again, with a position in place of each name.
    positional: String,
    uses: Vec<Use>,
}

/// One mention of a field.
struct Use {
    written: String,
    /// Which field it starts from.
    field: usize,
    /// The steps from there into groups.
    path: Vec<String>,
    /// The letter that picks the formatting trait, or `$` for a width; `None` suits every type.
    style: Option<char>,
}

impl Template {
    /// In a newtype, a name may be that of a field inside.
    pub fn parse(
        literal: LitStr,
        fields: &[String],
        skipped: &[String],
        is_newtype: bool,
        errors: &mut Errors,
    ) -> Option<Self> {
        let mut uses = Vec::new();
        let mut resolve = |argument: &mut Argument, style: Option<char>| {
            let Argument::Named(written) =
                std::mem::replace(argument, Argument::Named(uses.len().to_string()))
            else {
                return Err(
                    "each placeholder names its field, as in `{len}` or `{len:#x}`".to_owned()
                );
            };
            let mut path: Vec<String> = written.split('.').map(String::from).collect();
            let field = match fields.iter().position(|name| *name == path[0]) {
                Some(field) => {
                    path.remove(0);
                    field
                }
                None if is_newtype => 0,
                None if skipped.contains(&path[0]) => {
                    return Err(format!("`{}` is skipped, so the format cannot print it", path[0]));
                }
                None => {
                    return Err(format!(
                        "there is no field `{}`; the format can name {}",
                        path[0],
                        listed(fields)
                    ));
                }
            };
            uses.push(Use { written, field, path, style });
            Ok(())
        };
        let positional = format::parse_with(&literal.value(), &[DECIMAL]).and_then(|mut pieces| {
            for piece in &mut pieces {
                if let Piece::Placeholder(placeholder) = piece {
                    resolve(
                        &mut placeholder.argument,
                        placeholder.style.chars().last().filter(|it| *it != '?'),
                    )?;
                    placeholder.counts_mut().try_for_each(|count| resolve(count, Some('$')))?;
                    if placeholder.style == DECIMAL {
                        placeholder.style = "";
                    }
                }
            }
            Ok(format::unparse(&pieces))
        });
        let positional = positional.map_err(|message| errors.at(&literal, message)).ok()?;
        Some(Self { literal, positional, uses })
    }

    /// The `Format`. `values` makes an array of the fields' values out of `__group`.
    pub fn expand(&self, values: &TokenStream, rt: &TokenStream) -> TokenStream {
        let Self { literal, positional, .. } = self;
        let arguments = self.uses.iter().map(|Use { field, path, style, .. }| {
            let value = if path.is_empty() {
                quote!(__values[#field])
            } else {
                quote!(#rt::reach(__values[#field], &[#(#path),*]))
            };
            match style {
                Some('$') => quote!(#rt::count(#value)),
                Some('d') => quote!(#rt::Decimal(#value)),
                _ => value,
            }
        });
        quote! {
            #rt::Format {
                text: #literal,
                render: |__group, __formatter| {
                    let __values = #values;
                    __formatter.write_fmt(#rt::core::format_args!(#positional, #(#arguments),*))
                },
            }
        }
    }

    /// What only the compiler can check, given an expression for each field's schema.
    pub fn checks(
        &self,
        schema_of: impl Fn(usize) -> TokenStream,
        runtime: &Runtime,
    ) -> TokenStream {
        let (rt, span) = (runtime.private_at(self.literal.span()), ours_at(self.literal.span()));
        let mut checks = TokenStream::new();
        for Use { written, field, path, style } in &self.uses {
            let schema = schema_of(*field);
            if !path.is_empty() {
                let message = format!("there is no field `{written}` for the format to name");
                checks.extend(quote_spanned!(span=> #rt::require(#schema.at(&[#(#path),*]).is_some(), #message);));
            }
            if let Some(style) = style {
                let message = match style {
                    '$' => format!(
                        "`{written}` is not an integer, so it cannot be a width or a precision"
                    ),
                    _ => format!(
                        "the type of `{written}` cannot be printed with `{style}`; write `{{{written}}}`"
                    ),
                };
                checks.extend(quote_spanned!(span=> #rt::require(#schema.prints(&[#(#path),*], #style), #message);));
            }
        }
        checks
    }
}
