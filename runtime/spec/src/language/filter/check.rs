//! Checking a filter against the fields of the sites that it is for.

use super::parse::{Mention, Test};
use super::tree::{BUILTINS, Builtin, Name, Operator, field_named};
use crate::Fault;
use tracegate_core::text::names::nearest;
use tracegate_core::text::number::Number;
use tracegate_core::value::{Int, Type};

/// Checks that some site has the name, and that the constant suits some field of that name.
pub fn check<'t>(mention: &Mention<'t>, schemas: &[&'static Type]) -> Option<Fault<'t>> {
    let name = Name::new(mention.name);
    let mut types: Vec<_> = schemas.iter().filter_map(|it| type_at(it, &name.path)).collect();
    match name.builtin {
        _ if !types.is_empty() => {}
        Some(Builtin::Thread) => types.push(&Type::Generic),
        Some(Builtin::Rank) => types.push(&Type::Int(Int { bytes: 8, signed: false })),
        Some(Builtin::Unit | Builtin::Cycle) => types.extend_from_slice(&[
            &Type::Int(Int { bytes: 8, signed: false }),
            &Type::Int(Int { bytes: 8, signed: true }),
        ]),
        None => {
            return Some(no_such_field(mention.name, schemas));
        }
    }
    let test = mention.test.as_ref()?;
    let faults = types.into_iter().map(|ty| misfit(mention.name, ty, test));
    faults.collect::<Option<Vec<_>>>()?.into_iter().next()
}

fn no_such_field<'t>(typed: &'t str, schemas: &[&'static Type]) -> Fault<'t> {
    let paths: Vec<_> = schemas.iter().flat_map(|schema| field_paths(schema)).collect();
    let known = paths.iter().map(|(path, _)| &**path).chain(BUILTINS.map(|(name, _)| name));
    Fault::new(typed, "no selected site has this field").nearest(nearest(typed, known))
}

fn type_at(ty: &'static Type, path: &[String]) -> Option<&'static Type> {
    match (ty, path) {
        (Type::Option(inner), _) => type_at(inner, path),
        (Type::Generic, _) | (_, []) => Some(ty),
        (_, [step, rest @ ..]) => type_at(field_named(ty.fields(), step)?.ty, rest),
    }
}

/// The names that a filter can use, with their types.
pub fn field_paths(group: &'static Type) -> Vec<(String, &'static Type)> {
    let mut paths = Vec::new();
    for field in group.fields() {
        let inner = field_paths(type_at(field.ty, &[]).unwrap_or(field.ty));
        if inner.is_empty() {
            paths.push((field.name.into(), field.ty));
        }
        for (path, ty) in &inner {
            paths.push((format!("{}.{path}", field.name), *ty));
        }
    }
    paths
}

fn misfit<'t>(name: &str, ty: &Type, test: &Test<'t>) -> Option<Fault<'t>> {
    let Test { operator, constant, text, .. } = test;
    let refusal = |advice: &str| Fault::new(text, format!("`{name}` has the type {ty}: {advice}"));
    let unless = |fits: bool, advice| (!fits).then(|| refusal(advice));
    let in_range = |number: Option<Number>, int: Int| match number {
        Some(number) => unless(fits(number, int, test), "this number does not fit it"),
        None if constant.text == "None" => {
            Some(refusal(&format!("for `None`, write `!has({name})`")))
        }
        None => Some(refusal("write a whole number")),
    };
    match *ty {
        _ if *operator == Operator::Matches => None,
        Type::Generic | Type::Absent => None,
        Type::Int(int) => in_range(constant.integer, int),
        Type::Pointer => in_range(constant.integer, Int { bytes: 8, signed: false }),
        Type::Symbol(int, names) | Type::Flags(int, names) => match constant.named_in(names) {
            None => {
                let near = nearest(&constant.text, names.iter().map(|(name, _)| name));
                Some(Fault::new(text, format!("`{name}` has no such value")).nearest(near))
            }
            number => in_range(number, int),
        },
        _ if *operator == Operator::SharesBits => Some(refusal("`&` is for integers and flags")),
        Type::Str | Type::Text | Type::Report(_) => None,
        Type::Char => unless(constant.text.chars().count() == 1, "write one character"),
        Type::F32 | Type::F64 => unless(constant.float.is_some(), "write a number"),
        Type::Bool => unless(constant.truth().is_some(), "write `true` or `false`"),
        Type::Duration => unless(constant.duration.is_some(), "write a time such as `250us`"),
        Type::Ip if constant.address.is_some() && !constant.is_ip => {
            Some(refusal("leave the port out"))
        }
        Type::Ip | Type::Socket => {
            let is_equality = matches!(operator, Operator::Equal | Operator::Unequal);
            unless(is_equality && constant.address.is_some(), "use `==` or `!=` with an address")
        }
        Type::List(_) | Type::Option(_) | Type::Group(..) => Some(refusal("use `~` or `has(…)`")),
    }
}

fn fits(number: Number, int: Int, test: &Test<'_>) -> bool {
    match number {
        Number::Negative(_) => int.holds(number),
        // Bits have no sign, and the open end of a range is one past its last number.
        Number::Natural(value) => {
            let signed = int.signed && test.operator != Operator::SharesBits;
            let last = value.saturating_sub(test.is_open_end.into());
            Int { signed, ..int }.holds(Number::Natural(last))
        }
    }
}
