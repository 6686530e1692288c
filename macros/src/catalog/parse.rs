//! Reads the derive's input into the model of a catalog.

use super::field::Field;
use super::model::{Catalog, EntryOptions, Kind, Message, Number, TypeOptions, Variant};
use super::template::Template;
use super::url::Url;
use crate::syntax::options::{self, Setting};
use crate::syntax::{Errors, Runtime, tokens};
use quote::{ToTokens, quote};
use std::mem;
use syn::ext::IdentExt;
use syn::{Attribute, Data, DeriveInput, Error, Fields, Ident, LitInt, LitStr, Meta, Result};

const TYPE_OPTIONS: [&str; 3] = ["prefix", "retired", "crate"];
const ENTRY_OPTIONS: [&str; 6] = ["code", "help", "url", "severity", "exit_code", "forward"];

pub fn catalog<'a>(kind: Kind, input: &'a DeriveInput, errors: &mut Errors) -> Catalog<'a> {
    let DeriveInput { attrs, ident, generics, data, .. } = input;
    let members = &member_names(data);
    let mut parser = Parser { kind, errors, members, options: TypeOptions::default() };
    let variants = match data {
        Data::Struct(data) => vec![parser.variant(Place::Struct, ident, attrs, &data.fields)],
        Data::Enum(data) => parser.variants(attrs, data),
        Data::Union(data) => {
            parser.errors.at(data.union_token, "a catalog is a struct or an enum, not a union");
            Vec::new()
        }
    };
    let options = parser.options;
    let runtime = Runtime::new(options.runtime.as_ref());
    Catalog { kind, ident, generics, runtime, options, variants }
}

/// Returns the names of all the type's variants and fields.
fn member_names(data: &Data) -> Vec<String> {
    let (variants, fields): (Vec<_>, Vec<_>) = match data {
        Data::Struct(data) => (Vec::new(), vec![&data.fields]),
        Data::Enum(data) => {
            data.variants.iter().map(|variant| (&variant.ident, &variant.fields)).unzip()
        }
        Data::Union(_) => Default::default(),
    };
    let fields = fields.into_iter().flatten().filter_map(|field| field.ident.as_ref());
    fields.chain(variants).map(|name| name.unraw().to_string()).collect()
}

struct Parser<'e> {
    kind: Kind,
    /// The names of all the type's variants and fields.
    members: &'e [String],
    errors: &'e mut Errors,
    options: TypeOptions,
}

/// What a `#[catalog]` stands on.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    Struct,
    Enum,
    Variant,
}

/// The message on an enum, for the variants that have none.
struct EnumMessage<'a> {
    attribute: &'a Attribute,
    /// Whether a variant has reported an error in it already. One is enough.
    refused: bool,
}

impl Parser<'_> {
    fn variants<'a>(
        &mut self,
        attrs: &'a [Attribute],
        data: &'a syn::DataEnum,
    ) -> Vec<Variant<'a>> {
        self.refuse_field_attributes(attrs);
        self.options(Place::Enum, attrs, &[]);
        let attribute = self.only(attrs, self.kind.attribute());
        let mut enum_message = attribute.map(|attribute| EnumMessage { attribute, refused: false });
        let mut next_discriminant = Some(0_u32);
        let mut variants = Vec::new();
        for syn::Variant { attrs, ident, fields, discriminant } in &data.variants {
            let mut variant = self.variant(Place::Variant, ident, attrs, fields);
            if variant.message.is_none() {
                variant.message =
                    enum_message.as_mut().map(|shared| self.inherit(shared, &variant));
            }
            variant.discriminant = discriminant.as_ref().map_or(next_discriminant, |(_, value)| {
                syn::parse2::<LitInt>(value.to_token_stream()).ok()?.base10_parse().ok()
            });
            next_discriminant = variant.discriminant.and_then(|value| value.checked_add(1));
            variants.push(variant);
        }
        variants
    }

    fn variant<'a>(
        &mut self,
        place: Place,
        ident: &'a Ident,
        attrs: &'a [Attribute],
        written: &'a Fields,
    ) -> Variant<'a> {
        self.refuse_field_attributes(attrs);
        let mut fields = self.fields(written);
        let attribute = self.only(attrs, self.kind.attribute());
        let mut message = attribute.map(|attribute| self.message(attribute, &fields));
        let mut options = self.options(place, attrs, &fields);

        // A misplaced attribute has had its error, and must not count as missing too.
        let on_a_field =
            |name| written.iter().any(|field| named(&field.attrs, name).next().is_some());
        if on_a_field(self.kind.attribute()) {
            message.get_or_insert(Message::Invalid);
        }
        options.has_errors |= on_a_field("catalog");
        if let ([only], Kind::Error) = (fields.as_mut_slice(), self.kind) {
            only.from = only.from.or_else(|| bare(attrs, "from").next());
        }

        let path = if place == Place::Struct { quote!(Self) } else { quote!(Self::#ident) };
        Variant { ident, path, attrs, discriminant: None, fields, message, options }
    }

    fn fields<'a>(&mut self, fields: &'a Fields) -> Vec<Field<'a>> {
        let mut parsed = Vec::new();
        for (syn::Field { attrs, ty, .. }, member) in fields.iter().zip(fields.members()) {
            for name in &[self.kind.attribute(), "catalog"] {
                let advice = format!("`#[{name}]` goes on the struct or variant, not on a field");
                for attr in named(attrs, name) {
                    self.errors.at(attr, &advice);
                }
            }
            let mut field = Field { member, ty, source: None, from: None };
            if self.kind == Kind::Error {
                field.source = self.only(attrs, "source");
                field.from = bare(attrs, "from").next();
                if let Some(attr) = field.source.filter(|attr| !matches!(attr.meta, Meta::Path(_)))
                {
                    self.errors.at(attr, "`source` takes no value; write just `#[source]`");
                }
                for attr in named(attrs, "backtrace") {
                    self.refuse_backtrace(attr);
                }
            }
            parsed.push(field);
        }
        parsed
    }

    fn refuse_field_attributes(&mut self, attrs: &[Attribute]) {
        if self.kind == Kind::Error {
            for name in &["source", "from"] {
                let advice = format!("`#[{name}]` goes on the field that holds the cause");
                for attr in bare(attrs, name) {
                    self.errors.at(attr, &advice);
                }
            }
            for attr in named(attrs, "backtrace") {
                self.refuse_backtrace(attr);
            }
        }
    }

    fn refuse_backtrace(&mut self, attr: &Attribute) {
        let advice = "`#[backtrace]` needs an unstable API; remove it (`#[from]` still captures a \
                      field of type `Backtrace`)";
        self.errors.at(attr, advice);
    }

    /// Returns the attribute of this name, which may stand once.
    fn only<'a>(&mut self, attrs: &'a [Attribute], name: &'static str) -> Option<&'a Attribute> {
        let mut found = named(attrs, name);
        let first = found.next();
        for again in found {
            self.errors.at(again, format!("`#[{name}]` is given twice; remove one"));
        }
        first
    }

    fn message<'a>(&mut self, attribute: &'a Attribute, fields: &[Field]) -> Message<'a> {
        self.errors
            .keep(message(self.kind, attribute, fields, self.members))
            .unwrap_or(Message::Invalid)
    }

    /// Reads the enum's message as that of `variant`.
    fn inherit<'a>(&mut self, shared: &mut EnumMessage<'a>, variant: &Variant) -> Message<'a> {
        match message(self.kind, shared.attribute, &variant.fields, self.members) {
            Ok(message) => message,
            Err(error) => {
                if !mem::replace(&mut shared.refused, true) {
                    let message = format!("for `{}`, {error}", variant.ident);
                    self.errors.at(&shared.attribute.meta, message);
                }
                Message::Invalid
            }
        }
    }

    /// Reads each `#[catalog]`. The options of the whole type go to `self.options`.
    fn options(&mut self, place: Place, attrs: &[Attribute], fields: &[Field]) -> EntryOptions {
        let mut entry = EntryOptions::default();
        let of_type = &mut self.options;
        let errors_before = self.errors.len();
        let mut misplaced = false;
        options::each(attrs, "catalog", self.errors, |setting| {
            let key = &setting.key;
            let is_among = |names: &[&str]| names.iter().any(|name| key == name);
            let advice = match (is_among(&TYPE_OPTIONS), is_among(&ENTRY_OPTIONS), place) {
                (_, _, Place::Enum) if key == "url" => return type_option(setting, of_type),
                (true, _, Place::Variant) => "goes on the enum, not on a variant",
                (_, true, Place::Enum) => "goes on a variant, not on the enum",
                (true, _, _) => return type_option(setting, of_type),
                (_, true, _) => return entry_option(setting, fields, self.members, &mut entry),
                _ => return Err(place.unknown(setting)),
            };
            misplaced = true;
            Err(Error::new_spanned(key, format!("`{key}` {advice}")))
        });
        entry.has_errors = self.errors.len() > errors_before;
        self.options.has_errors |= misplaced || (entry.has_errors && place != Place::Variant);
        entry
    }
}

impl Place {
    fn unknown(self, setting: &Setting) -> Error {
        match self {
            Self::Struct => {
                setting.unknown("a struct", &[&TYPE_OPTIONS[..], &ENTRY_OPTIONS].concat())
            }
            Self::Enum => setting.unknown("an enum", &[&TYPE_OPTIONS[..], &["url"]].concat()),
            Self::Variant => setting.unknown("a variant", &ENTRY_OPTIONS),
        }
    }
}

fn named<'a>(attrs: &'a [Attribute], name: &'static str) -> impl Iterator<Item = &'a Attribute> {
    attrs.iter().filter(move |attr| attr.path().is_ident(name))
}

/// Returns the attributes without arguments. `#[from(ignore)]` and its like belong to other derives.
fn bare<'a>(attrs: &'a [Attribute], name: &'static str) -> impl Iterator<Item = &'a Attribute> {
    named(attrs, name).filter(|attr| matches!(attr.meta, Meta::Path(_)))
}

fn message<'a>(
    kind: Kind,
    attribute: &'a Attribute,
    fields: &[Field],
    members: &[String],
) -> Result<Message<'a>> {
    let name = kind.attribute();
    let advice = format!(
        "write `#[{name}(\"…\")]` with a string literal, `#[{name}(transparent)]` or \
         `#[{name}(fmt = path)]`"
    );
    let list = attribute.meta.require_list().map(|list| list.tokens.clone()).unwrap_or_default();
    let entries = tokens::split_commas(list.clone());
    let Some((first, arguments)) = entries.split_first() else {
        return Err(Error::new_spanned(attribute, advice));
    };
    if let Some(literal) = tokens::string(first) {
        let arguments = list.into_iter().skip(first.len() + 1).collect();
        return Template::new(literal, arguments, fields, members).map(Message::Template);
    }
    match Setting::new(first) {
        Ok(setting) if setting.key == "transparent" && arguments.is_empty() => {
            setting.flag().map(|_| Message::Transparent(attribute))
        }
        Ok(setting) if setting.key == "fmt" && arguments.is_empty() => {
            setting.expression("path::to::function").map(Message::Function)
        }
        _ => Err(Error::new_spanned(&attribute.meta, advice)),
    }
}

fn type_option(setting: &Setting, options: &mut TypeOptions) -> Result<()> {
    match setting.key.to_string().as_str() {
        "prefix" => setting.set(&mut options.prefix, setting.value("\"NET\"").and_then(prefix)),
        "crate" => setting.set(&mut options.runtime, setting.crate_path()),
        "url" => setting.set(&mut options.url, url(setting)),
        _ => {
            for entry in tokens::split_commas(setting.list("6, 7")?) {
                let entry = tokens::stream(&entry);
                let advice =
                    |_| Error::new_spanned(&entry, "write the numbers alone: `retired(6, 7)`");
                options.retired.push(code(syn::parse2(entry.clone()).map_err(advice)?)?);
            }
            Ok(())
        }
    }
}

fn entry_option(
    setting: &Setting,
    fields: &[Field],
    members: &[String],
    options: &mut EntryOptions,
) -> Result<()> {
    match setting.key.to_string().as_str() {
        "code" => setting.set(&mut options.code, setting.number("38", code))?,
        "severity" => setting.set(&mut options.severity, setting.severity())?,
        "exit_code" => setting.set(&mut options.exit_code, setting.number("69", status))?,
        "url" => setting.set(&mut options.url, url(setting))?,
        "help" => {
            let text = setting.value("\"what to do\"");
            let help = text.and_then(|text| Template::new(text, quote!(), fields, members));
            setting.set(&mut options.help, help)?;
        }
        _ => return setting.set(&mut options.forward, setting.flag()),
    }
    options.described_by.push(setting.key.clone());
    Ok(())
}

fn url(setting: &Setting) -> Result<Url> {
    setting.value("\"https://example.com/errors/{code}\"").and_then(Url::new)
}

fn prefix(literal: LitStr) -> Result<LitStr> {
    let text = literal.value();
    let is_allowed = |letter: char| letter.is_ascii_alphanumeric() || matches!(letter, '_' | '-');
    if text.starts_with(|first: char| first.is_ascii_alphabetic()) && text.chars().all(is_allowed) {
        return Ok(literal);
    }
    let advice = "a prefix is an ASCII letter, then letters, digits, `_` or `-`, as in \"NET\"";
    Err(Error::new_spanned(literal, advice))
}

fn code(literal: LitInt) -> Result<Number> {
    match literal.base10_parse() {
        Ok(value) => Ok(Number { value, literal }),
        Err(_) => Err(Error::new_spanned(literal, format!("write a code from 0 to {}", u32::MAX))),
    }
}

fn status(literal: LitInt) -> Result<u8> {
    let advice = |_| Error::new_spanned(&literal, "write an exit status from 0 to 255");
    literal.base10_parse().map_err(advice)
}
