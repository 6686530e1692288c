//! Finds the errors in an enum of categories that show only once all of it is read.

use super::parse::{Category, MOST_CATEGORIES, Subsystem};
use crate::syntax::{Errors, names};
use std::collections::HashSet;
use syn::{BinOp, Expr, ExprBinary, ExprLit, ExprUnary, Fields, Lit, LitStr, UnOp};
use tracegate_core::layout::{self, LayoutError, LayoutErrorKind};

pub fn subsystem(subsystem: &Subsystem<'_>, errors: &mut Errors) {
    let categories = &subsystem.categories;
    if categories.is_empty() {
        errors.at(subsystem.ident, "a subsystem needs a category; add a variant");
    }
    if let Some(extra) = categories.get(MOST_CATEGORIES) {
        errors.at(&extra.variant.ident, "a mask has 64 bits; move the rest to a second enum");
    }
    let is_impossible =
        |name: &&LitStr| name.value().is_empty() || name.value().contains(['=', '\0']);
    if let Some(env) = subsystem.env.as_ref().filter(is_impossible) {
        errors.at(env, "no variable can have this name; write one such as \"NIC_DEBUG\"");
    }
    if categories.iter().any(|category| category.discriminant.is_some()) {
        if let Some(lacking) = categories.iter().find(|category| category.discriminant.is_none()) {
            errors.at(&lacking.variant.ident, "give every variant a discriminant, or none of them");
        }
    }
    not_reserved(&subsystem.name, errors);
    errors.keep(subsystem.line.as_ref().map_or(Ok(()), layout));
    let mut taken = HashSet::new();
    for category in categories {
        variant(category, subsystem, errors);
        for name in std::iter::once(&category.name).chain(&category.aliases) {
            not_reserved(name, errors);
            if !taken.insert(names::folded(&name.value())) {
                let advice = "specs ignore case, `_` and `-`, so give this one another `name`";
                errors.at(name, format!("`{}` already names a category; {advice}", name.value()));
            }
        }
    }
}

/// Checks what does not depend on the other categories.
fn variant(category: &Category<'_>, subsystem: &Subsystem<'_>, errors: &mut Errors) {
    let fields = &category.variant.fields;
    if !matches!(fields, Fields::Unit) {
        errors.at(fields, "a category has no fields; put the data in an event");
    }
    errors.keep(category.line.as_ref().map_or(Ok(()), layout));
    if let Some(number) = category.discriminant.and_then(evaluate) {
        let is_valid =
            if subsystem.has_levels { number > 0 } else { (number as u64).is_power_of_two() };
        if !is_valid {
            errors.at(category.discriminant, discriminant_rule(subsystem));
        }
    }
}

/// Says what a discriminant must be.
pub fn discriminant_rule(subsystem: &Subsystem<'_>) -> &'static str {
    match subsystem.has_levels {
        true => "a verbosity threshold is 1 or more",
        false => {
            "a category is a single bit, such as 0x40; for levels, write `#[trace(verbosity)]` on the enum"
        }
    }
}

/// Computes a discriminant that is made of literals. Any other is left for the compiler to check.
fn evaluate(expr: &Expr) -> Option<i128> {
    match expr {
        Expr::Lit(ExprLit { lit: Lit::Int(number), .. }) => number.base10_parse().ok(),
        Expr::Group(inner) => evaluate(&inner.expr),
        Expr::Paren(inner) => evaluate(&inner.expr),
        Expr::Unary(ExprUnary { op: UnOp::Neg(_), expr, .. }) => evaluate(expr)?.checked_neg(),
        Expr::Binary(ExprBinary { left, op, right, .. }) => {
            let left = evaluate(left)?;
            let right = evaluate(right)?;
            match op {
                BinOp::BitOr(_) => Some(left | right),
                BinOp::Add(_) => left.checked_add(right),
                // A shift of more than one bit may lose some, depending on the enum's `repr`.
                BinOp::Shl(_) if left == 1 && (0..64).contains(&right) => Some(1 << right),
                _ => None,
            }
        }
        _ => None,
    }
}

fn layout(line: &LitStr) -> syn::Result<()> {
    // The parser's pieces borrow the text for ever.
    let text: &'static str = line.value().leak();
    let parsed = layout::Parser::new(text).and_then(|mut parser| {
        while parser.next_piece()?.is_some() {}
        Ok(())
    });
    parsed.map_err(|LayoutError { kind, start, end }| {
        let mut message = kind.advice().to_owned();
        let names = layout::NAMES.join("} {");
        if kind == LayoutErrorKind::UnknownSlot {
            message += &format!(": `{}`; write one of {{{names}}}", &text[start..end]);
        }
        syn::Error::new_spanned(line, message)
    })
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
