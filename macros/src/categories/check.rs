//! Finds the mistakes in an enum of categories that show only once all of it is read.

use super::parse::Subsystem;
use crate::syntax::{Errors, names};
use std::collections::HashSet;
use syn::{Fields, LitStr};

pub fn subsystem(subsystem: &Subsystem<'_>, errors: &mut Errors) {
    let categories = &subsystem.categories;
    if categories.is_empty() {
        errors.at(subsystem.ident, "a subsystem needs a category; add a variant");
    }
    if let Some(extra) = categories.get(64) {
        errors.at(&extra.variant.ident, "a mask has 64 bits; move the rest to a second enum");
    }
    if let Some(env) = subsystem
        .env
        .as_ref()
        .filter(|it| it.value().is_empty() || it.value().contains(['=', '\0']))
    {
        errors.at(env, "no variable can have this name; write one such as \"NIC_DEBUG\"");
    }
    if categories.iter().any(|category| category.discriminant.is_some()) {
        if let Some(lacking) = categories.iter().find(|category| category.discriminant.is_none()) {
            errors.at(&lacking.variant.ident, "give every variant a discriminant, or none of them");
        }
    }
    not_reserved(&subsystem.name, errors);
    let mut taken = HashSet::new();
    for category in categories {
        if !matches!(category.variant.fields, Fields::Unit) {
            errors
                .at(&category.variant.fields, "a category has no fields; put the data in an event");
        }
        for name in std::iter::once(&category.name).chain(&category.aliases) {
            not_reserved(name, errors);
            if !taken.insert(names::folded(&name.value())) {
                let advice = "specs ignore case, `_` and `-`, so give this one another `name`";
                errors.at(name, format!("`{}` already names a category; {advice}", name.value()));
            }
        }
    }
}

fn not_reserved(name: &LitStr, errors: &mut Errors) {
    let folded = names::folded(&name.value());
    if ["all", "none", "help"].contains(&&*folded) {
        errors.at(
            name,
            format!("`{folded}` is reserved in specs; write another with `#[trace(name = \"…\")]`"),
        );
    }
}
