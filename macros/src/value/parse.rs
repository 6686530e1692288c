use super::template::Template;
use crate::syntax::tokens::is_word;
use crate::syntax::{Errors, options};
use syn::ext::IdentExt;
use syn::{DeriveInput, Error, Fields, LitStr, Member, Type};

pub struct Structure<'a> {
    pub input: &'a DeriveInput,
    /// Without the skipped ones.
    pub fields: Vec<Field<'a>>,
    /// One unnamed field, which the struct stands for.
    pub is_newtype: bool,
    pub is_packed: bool,
    pub template: Option<Template>,
}

pub struct Field<'a> {
    pub member: Member,
    pub name: String,
    pub ty: &'a Type,
    pub treatment: Treatment,
}

pub enum Treatment {
    Stored,
    Hex,
    Symbolic(Type),
    Flags(Type),
    Debug,
    Display,
    Skip,
    /// Its options were wrong, so nothing is asked of its type.
    Unknown,
}

pub fn structure<'a>(
    input: &'a DeriveInput,
    written: &'a Fields,
    mut format: Option<LitStr>,
    errors: &mut Errors,
) -> Structure<'a> {
    let (mut fields, mut names, mut skipped) = (vec![], vec![], vec![]);
    for (written, member) in written.iter().zip(written.members()) {
        let field = field(written, member, errors);
        if matches!(field.treatment, Treatment::Skip) {
            skipped.push(field.name);
        } else {
            names.push(field.name.clone());
            fields.push(field);
        }
    }
    let is_single = skipped.is_empty() && matches!(&fields[..], [only] if only.name == "0");
    // `hex` belongs to a field, so that newtype stays a group, and prints as its one field.
    let is_newtype = is_single && !matches!(fields[0].treatment, Treatment::Hex);
    if is_single && !is_newtype {
        format.get_or_insert_with(|| LitStr::new("{0}", input.ident.span()));
    }
    let template = format.and_then(|it| Template::parse(it, &names, &skipped, is_newtype, errors));
    let representation = options::entries(&input.attrs, "repr", &mut Errors::default());
    let is_packed =
        representation.iter().any(|hint| hint.first().is_some_and(|it| is_word(it, "packed")));
    Structure { input, fields, is_newtype, is_packed, template }
}

fn field<'a>(field: &'a syn::Field, member: Member, errors: &mut Errors) -> Field<'a> {
    let (mut treatment, errors_before) = (None, errors.len());
    options::each(&field.attrs, "trace", errors, |it| {
        let chosen =
            match &*it.key.to_string() {
                "hex" => it.flag().map(|_| Treatment::Hex),
                "symbolic" => it.value("Opcode").map(Treatment::Symbolic),
                "flags" => it.value("SendFlag").map(Treatment::Flags),
                "debug" => it.flag().map(|_| Treatment::Debug),
                "display" => it.flag().map(|_| Treatment::Display),
                "skip" => it.flag().map(|_| Treatment::Skip),
                _ => Err(it
                    .unknown("a field", &["hex", "symbolic", "flags", "debug", "display", "skip"])),
            };
        match treatment.replace(chosen?) {
            Some(_) => Err(Error::new_spanned(&it.key, "a field takes one option; remove one")),
            None => Ok(()),
        }
    });
    let name = match &member {
        Member::Named(ident) => ident.unraw().to_string(),
        Member::Unnamed(index) => index.index.to_string(),
    };
    let treatment = if errors.len() > errors_before {
        Treatment::Unknown
    } else {
        treatment.unwrap_or(Treatment::Stored)
    };
    Field { member, name, ty: &field.ty, treatment }
}
