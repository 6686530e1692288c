//! Checking a filter against the fields of the sites that it is for.

use super::parse::{Mention, Test};
use super::{BUILTINS, Builtin, Name, Operator, field_named};
use crate::spec::Fault;
use crate::text::names::nearest;
use crate::text::number::Number;
use crate::value::format::all_names;
use crate::value::{Int, Type};
use std::format;
use std::string::String;
use std::vec::Vec;

/// A name must be some site's, and the constant must suit some field of that name.
pub(crate) fn check<'t>(mention: &Mention<'t>, schemas: &[&'static Type]) -> Option<Fault<'t>> {
    let name = Name::new(mention.name);
    let mut types: Vec<&Type> = schemas.iter().filter_map(|ty| type_at(ty, &name.path)).collect();
    match name.builtin {
        _ if !types.is_empty() => {}
        Some(Builtin::Thread) => types.push(&Type::Generic),
        Some(Builtin::Rank) => types.push(&Type::Int(Int { bytes: 8, signed: false })),
        Some(Builtin::Unit | Builtin::Cycle) => types.extend([
            &Type::Int(Int { bytes: 8, signed: false }),
            &Type::Int(Int { bytes: 8, signed: true }),
        ]),
        None => {
            let paths: Vec<_> = schemas.iter().flat_map(|ty| field_paths(ty)).collect();
            let known = paths.iter().map(|(path, _)| path.as_str());
            let near = nearest(mention.name, known.chain(BUILTINS.map(|(name, _)| name)));
            return Some(Fault::new(mention.name, "no selected site has this field").nearest(near));
        }
    }
    let test = mention.test.as_ref()?;
    let faults: Option<Vec<_>> = types.iter().map(|ty| misfit(mention.name, ty, test)).collect();
    faults?.into_iter().next()
}

fn type_at(ty: &'static Type, path: &[String]) -> Option<&'static Type> {
    match (ty, path) {
        (Type::Option(inner), _) => type_at(inner, path),
        (Type::Generic, _) | (_, []) => Some(ty),
        (_, [step, rest @ ..]) => type_at(field_named(ty.fields(), step)?.ty, rest),
    }
}

/// The names that a filter can use, with their types.
pub(crate) fn field_paths(group: &'static Type) -> Vec<(String, &'static Type)> {
    let mut paths = Vec::new();
    for field in group.fields() {
        let inner = field_paths(type_at(field.ty, &[]).unwrap_or(field.ty));
        if inner.is_empty() {
            paths.push((field.name.into(), field.ty));
        }
        paths.extend(inner.into_iter().map(|(path, ty)| (format!("{}.{path}", field.name), ty)));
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
                let near = nearest(&constant.text, all_names(names).map(|(name, _)| name));
                Some(Fault::new(text, format!("`{name}` has no such value")).nearest(near))
            }
            number => in_range(number, int),
        },
        _ if *operator == Operator::SharesBits => Some(refusal("`&` is for integers and flags")),
        Type::Str | Type::Text => None,
        Type::Char => unless(constant.text.chars().count() == 1, "write one character"),
        Type::F32 | Type::F64 => unless(constant.float.is_some(), "write a number"),
        Type::Bool => unless(constant.truth().is_some(), "write `true` or `false`"),
        Type::Duration => unless(constant.duration.is_some(), "write a time such as `250us`"),
        Type::Ip if constant.address.is_some() && !constant.is_ip() => {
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
    let is_signed = int.signed && test.operator != Operator::SharesBits;
    match number {
        Number::Negative(value) => int.signed && (!value) as u128 <= int.ones() >> 1,
        Number::Natural(value) => {
            value.saturating_sub(test.is_open_end.into()) <= int.ones() >> u32::from(is_signed)
        }
    }
}
