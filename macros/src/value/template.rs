//! The format of a struct. It becomes data in the schema, by which the encoded fields are printed
//! long after the site has run.

use crate::syntax::options::listed;
use crate::syntax::{Errors, Runtime, generated_at};
use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::LitStr;
use tracegate_core::format::{self, Argument, Piece, Placeholder, Spec};

pub struct Template {
    literal: LitStr,
    pieces: Vec<Piece>,
    /// One for each argument of each placeholder: its value, then its width, then its precision.
    uses: Vec<Use>,
}

/// One mention of a field.
struct Use {
    written: String,
    /// The position of the field that it starts from.
    field: usize,
    /// The steps from there into groups.
    path: Vec<String>,
    /// The letter that picks the formatting trait, or `$` for a width. `None` suits every type.
    style: Option<char>,
}

impl Template {
    /// Parses a format. In a newtype, a name may be that of a field of the type inside.
    pub fn parse(
        literal: LitStr,
        fields: &[String],
        skipped: &[String],
        is_newtype: bool,
        errors: &mut Errors,
    ) -> Option<Self> {
        let resolve = |(argument, style): (&Argument, Option<char>)| {
            let Argument::Named(written) = argument else {
                return Err("each placeholder names its field, as in `{len}` or `{len:#x}`".into());
            };
            let first = written.split('.').next().unwrap_or_default().to_owned();
            match format::find_field(written, fields.iter().map(String::as_str), is_newtype) {
                Some((field, path)) => {
                    let path = path.into_iter().map(String::from).collect();
                    Ok(Use { written: written.clone(), field, path, style })
                }
                None if skipped.contains(&first) => {
                    Err(format!("`{first}` is skipped, so the format cannot print it"))
                }
                None => Err(format!(
                    "there is no field `{first}`; the format can name {}",
                    listed(fields)
                )),
            }
        };
        let parsed = format::parse(&literal.value(), true).and_then(|pieces| {
            let uses = pieces.iter().flat_map(arguments).map(resolve).collect::<Result<_, _>>()?;
            Ok((pieces, uses))
        });
        let (pieces, uses) = parsed.map_err(|message| errors.at(&literal, message)).ok()?;
        Some(Self { literal, pieces, uses })
    }

    /// Writes the runtime's `Template`. `newtype_of` is the schema of the type inside a newtype.
    pub fn expand(&self, newtype_of: Option<TokenStream>, runtime: &Runtime) -> TokenStream {
        let rt = runtime.private();
        let literal = &self.literal;
        let mut fields = self
            .uses
            .iter()
            .map(|Use { field, path, .. }| quote!(#rt::FieldRef(#field, &[#(#path),*])));
        let pieces = self.pieces.iter().map(|piece| match piece {
            Piece::Text(text) => quote!(#rt::TemplatePiece::Text(#text)),
            Piece::Placeholder(Placeholder { spec, width, precision, .. }) => {
                let field = fields.next();
                let spec = expand_spec(spec, runtime);
                let [width, precision] =
                    [width, precision].map(|count| runtime.optional(count.as_ref().and_then(|_| fields.next())));
                quote!(#rt::TemplatePiece::Value { field: #field, spec: #spec, width: #width, precision: #precision })
            }
        });
        let newtype_of = runtime.optional(newtype_of);
        quote!(#rt::Template { text: #literal, pieces: &[#(#pieces),*], newtype_of: #newtype_of })
    }

    /// Writes the checks that only the compiler can make, given an expression for each field's schema.
    pub fn checks(
        &self,
        schema_of: impl Fn(usize) -> TokenStream,
        runtime: &Runtime,
    ) -> TokenStream {
        let rt = runtime.private_at(self.literal.span());
        let span = generated_at(self.literal.span());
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

/// The arguments of a piece, each with the style that its type must support.
fn arguments(piece: &Piece) -> Vec<(&Argument, Option<char>)> {
    let Piece::Placeholder(Placeholder { argument, spec, width, precision }) = piece else {
        return Vec::new();
    };
    let style = spec.style.letters().chars().last().filter(|letter| *letter != '?');
    let counts = width.iter().chain(precision).map(|count| (count, Some('$')));
    [(argument, style)].into_iter().chain(counts).collect()
}

fn expand_spec(spec: &Spec, runtime: &Runtime) -> TokenStream {
    let rt = runtime.private();
    let Spec { fill, alternate, zero, .. } = spec;
    if *spec == Spec::DEFAULT {
        return quote!(#rt::Spec::DEFAULT);
    }
    let variant = |value: &dyn std::fmt::Debug| format_ident!("{}", format!("{value:?}"));
    let align = runtime
        .optional(spec.align.map(|align| variant(&align)).map(|name| quote!(#rt::Align::#name)));
    let sign = runtime.optional(spec.sign.map(|sign| quote!(#sign)));
    let style = variant(&spec.style);
    let [width, precision] = [spec.width, spec.precision]
        .map(|count| runtime.optional(count.map(|count| quote!(#count))));
    quote! {
        #rt::Spec {
            fill: #fill, align: #align, sign: #sign, alternate: #alternate, zero: #zero,
            width: #width, precision: #precision, style: #rt::Style::#style,
        }
    }
}
