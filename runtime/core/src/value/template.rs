//! Making a template at run time, for a stored trace or a message's arguments.

use super::{Field, FieldRef, Template, TemplatePiece, Type};
use crate::format::{self, Argument, Piece};
use alloc::{format, string::String, vec::Vec};

impl Template {
    /// Cuts `text` into pieces that name `fields`, as the macros do at compile time. The pieces are
    /// leaked.
    pub fn compile(
        text: &'static str,
        fields: &[Field],
        newtype_of: Option<&'static Type>,
    ) -> Result<Self, String> {
        let find = |argument: Argument| {
            let Argument::Named(name) = argument else {
                return Err("a placeholder has no name".into());
            };
            let name = &*name.leak();
            let found = match newtype_of {
                Some(_) => format::find_field(name, ["0"].into_iter(), true),
                None => format::find_field(name, fields.iter().map(|field| field.name), false),
            };
            let (position, path) = found.ok_or_else(|| format!("there is no field `{name}`"))?;
            Ok::<_, String>(FieldRef(position, path.leak()))
        };
        let mut pieces = Vec::new();
        for piece in format::parse(text, true)? {
            pieces.push(match piece {
                Piece::Text(text) => TemplatePiece::Text(text.leak()),
                Piece::Placeholder(placeholder) => TemplatePiece::Value {
                    field: find(placeholder.argument)?,
                    spec: placeholder.spec,
                    width: placeholder.width.map(find).transpose()?,
                    precision: placeholder.precision.map(find).transpose()?,
                },
            });
        }
        Ok(Self { text, pieces: pieces.leak(), newtype_of })
    }
}
