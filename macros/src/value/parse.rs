//! Reads a struct and the `#[trace(…)]` options of its fields.

use super::template::Template;
use crate::syntax::tokens::is_word;
use crate::syntax::{Errors, names, options};
use syn::{DeriveInput, Error, Fields, LitStr, Member, Type};

const FIELD_OPTIONS: &[&str] = &["hex", "symbolic", "flags", "debug", "display", "skip"];

pub struct Structure<'a> {
    pub input: &'a DeriveInput,
    /// The fields that are not skipped.
    pub fields: Vec<Field<'a>>,
    /// Whether the struct stands for its one unnamed field.
    pub is_newtype: bool,
    pub is_packed: bool,
    pub template: Option<Template>,
}

pub struct Field<'a> {
    pub member: Member,
    pub name: String,
    pub ty: &'a Type,
    pub encoding: Encoding,
}

/// How a field is recorded.
pub enum Encoding {
    Stored,
    Hex,
    Symbolic(Type),
    Flags(Type),
    Debug,
    Display,
    Skip,
    /// The field's options were wrong, so nothing is asked of its type.
    Unknown,
}

pub fn structure<'a>(
    input: &'a DeriveInput,
    written: &'a Fields,
    mut format: Option<LitStr>,
    errors: &mut Errors,
) -> Structure<'a> {
    let all = written
        .iter()
        .zip(written.members())
        .map(|(written, member)| field(written, member, errors));
    let (skipped, fields): (Vec<_>, Vec<_>) =
        all.partition(|field| matches!(field.encoding, Encoding::Skip));
    let [recorded, skipped] =
        [&fields, &skipped].map(|list| Vec::from_iter(list.iter().map(|field| field.name.clone())));
    let is_single = skipped.is_empty() && matches!(&fields[..], [only] if only.name == "0");
    // `hex` belongs to a field, so that newtype stays a group, and prints as its one field.
    let is_newtype = is_single && !matches!(fields[0].encoding, Encoding::Hex);
    if is_single && !is_newtype {
        format.get_or_insert_with(|| LitStr::new("{0}", input.ident.span()));
    }
    let template =
        format.and_then(|format| Template::parse(format, &recorded, &skipped, is_newtype, errors));
    Structure { input, fields, is_newtype, is_packed: is_packed(input), template }
}

fn is_packed(input: &DeriveInput) -> bool {
    let hints = options::entries(&input.attrs, "repr", &mut Errors::default());
    hints.iter().filter_map(|hint| hint.first()).any(|first| is_word(first, "packed"))
}

fn field<'a>(field: &'a syn::Field, member: Member, errors: &mut Errors) -> Field<'a> {
    let mut encoding = None;
    let errors_before = errors.len();
    options::each(&field.attrs, "trace", errors, |option| {
        let chosen = match &*option.key.to_string() {
            "hex" => option.flag().map(|_| Encoding::Hex),
            "symbolic" => option.value("Opcode").map(Encoding::Symbolic),
            "flags" => option.value("SendFlag").map(Encoding::Flags),
            "debug" => option.flag().map(|_| Encoding::Debug),
            "display" => option.flag().map(|_| Encoding::Display),
            "skip" => option.flag().map(|_| Encoding::Skip),
            _ => Err(option.unknown("a field", FIELD_OPTIONS)),
        };
        match encoding.replace(chosen?) {
            Some(_) => Err(Error::new_spanned(&option.key, "a field takes one option; remove one")),
            None => Ok(()),
        }
    });
    let name = names::of_member(&member);
    let encoding = if errors.len() > errors_before {
        Encoding::Unknown
    } else {
        encoding.unwrap_or(Encoding::Stored)
    };
    Field { member, name, ty: &field.ty, encoding }
}
