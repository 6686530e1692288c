//! Finds the errors that show only once a whole variant, or the whole type, is read.

use super::bounds;
use super::field::Field;
use super::model::{Catalog, Kind, Message, Number, Variant};
use crate::syntax::Errors;
use quote::ToTokens;
use std::collections::HashMap;
use syn::{Attribute, GenericArgument, PathArguments, PathSegment, Type};

pub fn catalog(catalog: &Catalog, errors: &mut Errors) {
    let derives_display = catalog.derives_display();
    for variant in &catalog.variants {
        if derives_display || variant.message.is_some() {
            message(catalog.kind, variant, errors);
        }
        if catalog.kind == Kind::Error {
            source(catalog, variant, errors);
        }
        forward(variant, errors);
    }
    conversions(catalog, errors);
    if !catalog.options.has_errors {
        prefix(catalog, errors);
    }
    codes(catalog, errors);
}

fn message(kind: Kind, variant: &Variant, errors: &mut Errors) {
    let ident = variant.ident;
    let attribute = kind.attribute();
    match &variant.message {
        None => errors.at(ident, format!("`{ident}` has no message; add `#[{attribute}(\"…\")]`")),
        Some(Message::Transparent(transparent)) if variant.fields.len() != 1 => errors.at(
            transparent,
            format!("`transparent` needs exactly one field; give `{ident}` a message instead"),
        ),
        Some(_) => {}
    }
}

fn source(catalog: &Catalog, variant: &Variant, errors: &mut Errors) {
    let mut markers = variant.fields.iter().filter_map(|field| field.marker());
    if let Some(second) = markers.nth(1) {
        return errors.at(second, "an error has one source; remove this attribute or the other");
    }
    if let Some(Message::Transparent(_)) = variant.message {
        if let Some(marker) = variant.transparent().and_then(|field| field.source) {
            errors.at(marker, "a `transparent` error has its field's source; remove `#[source]`");
        }
        return;
    }
    let Some(source) = variant.source() else { return };
    if let Some(from) = source.from {
        other_fields(from, variant, errors);
    }
    source_lifetime(source, catalog, errors);
}

/// Checks that `#[from]` has a value for each field beside the source.
fn other_fields(from: &Attribute, variant: &Variant, errors: &mut Errors) {
    let origin = variant.origin();
    let is_origin = |field: &Field| origin.is_some_and(|origin| origin.member == field.member);
    let is_unfilled =
        |field: &&Field| field.from.is_none() && !field.is_backtrace() && !is_origin(field);
    let Some(other) = variant.fields.iter().find(is_unfilled) else { return };
    if origin.is_none() && other.mentions_location() {
        let advice =
            "for `#[from]` to fill in the origin, write `&'static core::panic::Location<'static>`";
        errors.at(other.ty, advice);
    } else {
        let name = other.name();
        errors.at(from, format!("`#[from]` cannot fill in the field `{name}`; write `#[source]`"));
    }
}

/// Checks that the source can be a `dyn Error + 'static`.
fn source_lifetime(source: &Field, catalog: &Catalog, errors: &mut Errors) {
    let is_text = |ty: &&Type| matches!(ty, Type::Path(named) if named.path.is_ident("str"));
    let ty = source.borrowed().filter(|ty| !is_text(ty)).unwrap_or(source.ty);
    // A type such as `Ref<'a, E>` may lead to an error that does not borrow, which only rustc can tell.
    let may_be_guard =
        matches!(ty, Type::Path(named) if named.path.segments.iter().any(takes_a_type));
    let borrows = catalog.generics.lifetimes().any(|param| bounds::borrows(ty, &param.lifetime));
    if borrows && !(may_be_guard && source.marker().is_none()) {
        let advice = "a source cannot borrow, as `Error::source` returns `dyn Error + 'static`; \
                      store an owned error, or name a field that is just data `r#source`";
        errors.at(source.ty, advice);
    }
}

fn takes_a_type(segment: &PathSegment) -> bool {
    let PathArguments::AngleBracketed(list) = &segment.arguments else { return false };
    list.args.iter().any(|argument| matches!(argument, GenericArgument::Type(_)))
}

fn forward(variant: &Variant, errors: &mut Errors) {
    let Some(forward) = &variant.options.forward else { return };
    if let Some(key) = variant.options.described_by.first() {
        errors.at(key, format!("`forward` takes the whole entry from the field; remove `{key}`"));
    }
    match variant.forwarded() {
        None if matches!(variant.message, Some(Message::Transparent(_))) => {}
        None => errors.at(forward, "`forward` needs a single field, or one marked `#[source]`"),
        Some(field) if field.optional().is_some() => {
            errors.at(forward, "`None` has no entry to forward; write `code = …` instead");
        }
        Some(_) => {}
    }
}

fn conversions(catalog: &Catalog, errors: &mut Errors) {
    let mut taken = HashMap::new();
    for variant in &catalog.variants {
        let Some(field) = variant.source() else { continue };
        let Some(from) = field.from else { continue };
        let ty = field.inner_type().to_token_stream().to_string();
        if let Some(first) = taken.insert(ty, variant.ident) {
            errors
                .at(from, format!("`{first}` already converts from this type; write `#[source]`"));
        }
    }
}

/// Checks that every variant has a code if there is a prefix, and that no error has one otherwise.
fn prefix(catalog: &Catalog, errors: &mut Errors) {
    if catalog.options.prefix.is_some() {
        for Variant { ident, options, .. } in &catalog.variants {
            if options.code.is_none() && options.forward.is_none() && !options.has_errors {
                let advice =
                    "add `#[catalog(code = …)]`, or `#[catalog(forward)]` to use its field's";
                errors.at(ident, format!("`{ident}` has no code; {advice}"));
            }
        }
        return;
    }
    // A message may be numbered for its own type's `lookup` alone.
    let code = catalog.variants.iter().find_map(|variant| variant.options.code.as_ref());
    if let Some(first) =
        catalog.options.retired.first().or(code.filter(|_| catalog.kind == Kind::Error))
    {
        let advice = format!("add `#[catalog(prefix = \"…\")]` to `{}`", catalog.ident);
        return errors.at(&first.literal, format!("a code needs a prefix; {advice}"));
    }
    let urls = catalog.variants.iter().filter_map(|variant| variant.options.url.as_ref());
    if let Some(url) = catalog.options.url.iter().chain(urls).find(|url| url.needs_code()) {
        let advice = format!("add `#[catalog(prefix = \"…\")]` to `{}`", catalog.ident);
        errors.at(&url.0, format!("there is no code for `{{code}}`; {advice}"));
    }
}

fn codes(catalog: &Catalog, errors: &mut Errors) {
    // A retired code has no owner.
    let mut owners = HashMap::new();
    for Number { value, literal } in &catalog.options.retired {
        if owners.insert(*value, None).is_some() {
            errors.at(literal, format!("{value} is retired twice; remove one"));
        }
    }
    let in_use = catalog.variants.iter().filter_map(|variant| variant.options.code.as_ref());
    let highest = in_use.chain(&catalog.options.retired).map(|code| code.value).max().unwrap_or(0);
    let advice = match highest.checked_add(1) {
        Some(free) => format!("choose a new one, such as {free}"),
        None => "choose a new one".to_owned(),
    };
    for Variant { ident, options, .. } in &catalog.variants {
        let Some(Number { value, literal }) = &options.code else { continue };
        match owners.get(value) {
            None => _ = owners.insert(*value, Some(ident)),
            Some(None) => errors.at(literal, format!("code {value} is retired; {advice}")),
            Some(Some(owner)) => {
                errors.at(literal, format!("code {value} belongs to `{owner}`; {advice}"))
            }
        }
    }
}
