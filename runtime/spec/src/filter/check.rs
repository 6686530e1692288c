//! Checking a filter against the fields of the sites that it is for.

use super::arithmetic::Arithmetic;
use super::parse::{Mention, Test, Usage};
use super::tree::{BUILTINS, Builtin, Filter, Name, Operator, type_at};
use crate::Fault;
use tracegate_core::record::Outcome;
use tracegate_core::severity::Severity;
use tracegate_core::text::names::{nearest, same};
use tracegate_core::text::number::Number;
use tracegate_core::value::{Int, Type};

/// Checks that some site has the name, and that the constant suits some field of that name.
pub fn check<'t>(mention: &Mention<'t>, schemas: &[&'static Type]) -> Option<Fault<'t>> {
    let name = Name::new(mention.name);
    let mut types: Vec<_> =
        schemas.iter().filter_map(|schema| type_at(schema, &name.path)).collect();
    match name.builtin {
        _ if !types.is_empty() => {}
        Some(Builtin::Severity) => return misused_severity(mention),
        Some(Builtin::Thread) if matches!(mention.usage, Usage::Bare) => types.push(&Type::Str),
        Some(Builtin::Thread) => types.push(&Type::Generic),
        Some(builtin @ (Builtin::Elapsed | Builtin::Outcome | Builtin::Code)) => {
            return misused_end(builtin, mention);
        }
        Some(Builtin::ElapsedNs) if matches!(&mention.usage, Usage::Test(test) if test.constant.duration.is_some()) =>
        {
            return Some(Fault::new(
                mention.name,
                "this is a plain number; for a time with a unit, write `elapsed`",
            ));
        }
        Some(Builtin::Rank | Builtin::ElapsedNs) => {
            types.push(&Type::Int(Int { bytes: 8, signed: false }))
        }
        Some(Builtin::Unit | Builtin::Cycle) => types.extend_from_slice(&[
            &Type::Int(Int { bytes: 8, signed: false }),
            &Type::Int(Int { bytes: 8, signed: true }),
        ]),
        None => {
            return Some(no_such_field(mention.name, schemas));
        }
    }
    let faults = types.into_iter().map(|ty| misuse(mention, ty));
    faults.collect::<Option<Vec<_>>>()?.into_iter().next()
}

/// Makes `severity`, and each name of a span's end, the name of a field throughout a filter if any of its
/// sites has such a field.
pub fn settle_names(filter: &mut Filter, schemas: &[&'static Type]) {
    let is_field = |name: &Name| {
        schemas.iter().any(|schema| !matches!(schema, Type::Generic) && name.is_field_of(schema))
    };
    *filter = filter.map_tests(&|test, name| {
        let gives_way = name.builtin == Some(Builtin::Severity) || name.is_of_end();
        match gives_way && is_field(name) {
            true => test.with_name(Name { builtin: None, ..name.clone() }),
            false => test.clone(),
        }
    });
}

/// Checks that only `&&` joins the tests of a span's end to the others.
pub fn check_joints<'t>(filter: &Filter, mentions: &[Mention<'t>]) -> Option<Fault<'t>> {
    let is_mixed = |part: &&Filter| {
        part.tests_end() && part.has_test(&|name| !name.is_some_and(Name::is_of_end))
    };
    filter.conjuncts().into_iter().find(is_mixed)?;
    let culprit = mentions.iter().find(|mention| Name::new(mention.name).is_of_end())?;
    let advice =
        "a test of a span's end joins other tests only by `&&`, as in `id == 7 && elapsed > 1ms`";
    Some(Fault::new(culprit.name, advice))
}

fn misused_end<'t>(builtin: Builtin, mention: &Mention<'t>) -> Option<Fault<'t>> {
    let advice = match builtin {
        Builtin::Elapsed => {
            "compare it with a time, as in `elapsed > 100ms`, or with a whole number of cycles"
        }
        Builtin::Outcome => {
            "compare it with `returned`, `failed`, `panicked` or `cancelled`, by `==` or `!=`"
        }
        _ => "compare it with a whole code, as in `code == OFF0038` or `code ~ OFF*`",
    };
    let Test { operator, constant, text, .. } = match &mention.usage {
        Usage::Has => return None,
        Usage::Test(test)
            if mention.arithmetic.is_empty() && test.operator != Operator::SharesBits =>
        {
            test
        }
        _ => return Some(Fault::new(mention.name, advice)),
    };
    let is_equality = matches!(operator, Operator::Equal | Operator::Unequal);
    let outcomes = Outcome::ALL.map(|(_, name)| name);
    let fits = match builtin {
        Builtin::Elapsed => {
            *operator != Operator::Matches
                && (constant.duration.is_some() || constant.integer.is_some())
        }
        _ if *operator == Operator::Matches => true,
        Builtin::Outcome => {
            is_equality && outcomes.iter().any(|outcome| same(&constant.text, outcome))
        }
        _ => constant.float.is_none(),
    };
    let near = nearest(text, outcomes).filter(|_| builtin == Builtin::Outcome && is_equality);
    (!fits).then(|| Fault::new(text, advice).nearest(near))
}

fn misused_severity<'t>(mention: &Mention<'t>) -> Option<Fault<'t>> {
    match &mention.usage {
        Usage::Has => None,
        Usage::Test(Test { operator, constant, text, .. })
            if mention.arithmetic.is_empty() && *operator != Operator::SharesBits =>
        {
            let message = "a severity is `error`, `warn`, `info`, `debug` or `trace`";
            let near = nearest(text, Severity::ALL.map(Severity::name));
            (*operator != Operator::Matches && constant.severity().is_none()).then(|| {
                Fault::new(text, message).nearest(near.filter(|_| constant.float.is_none()))
            })
        }
        _ => Some(Fault::new(mention.name, "compare it with a name, as in `severity >= warn`")),
    }
}

/// What is wrong with a mention, if its name has the type `ty`.
fn misuse<'t>(mention: &Mention<'t>, ty: &Type) -> Option<Fault<'t>> {
    let name = mention.name;
    let refusal = |text, advice| Fault::new(text, format!("`{name}` has the type {ty}: {advice}"));
    let is_open = matches!(ty, Type::Generic | Type::Absent);
    let is_integer =
        matches!(ty, Type::Int(_) | Type::Pointer | Type::Symbol(..) | Type::Flags(..));
    let in_arithmetic = mention.arithmetic.iter().find_map(|(step, text)| match step {
        Arithmetic::Mask(mask) => {
            misfit(name, ty, &Test::new(Operator::SharesBits, (mask.clone(), text)))
        }
        _ => (!is_integer && !is_open).then(|| refusal(*text, "`%` and `>>` are for integers")),
    });
    in_arithmetic.or_else(|| match &mention.usage {
        Usage::Test(test) => misfit(name, ty, test),
        Usage::Bare if !is_open && !matches!(ty, Type::Bool) => {
            Some(refusal(name, "only a `bool` stands alone; compare it, or use `has(…)`"))
        }
        Usage::Bare | Usage::Has => None,
    })
}

fn no_such_field<'t>(typed: &'t str, schemas: &[&'static Type]) -> Fault<'t> {
    let type_of = |name| schemas.iter().find_map(|schema| type_at(schema, &Name::new(name).path));
    if let Some((list, _)) = typed.rsplit_once('[') {
        match type_of(list) {
            Some(Type::List(_)) => return Fault::new(typed, "the items have no such field"),
            Some(ty) => {
                return Fault::new(typed, format!("`{list}` has the type {ty}, and so no items"));
            }
            None => return no_such_field(list, schemas),
        }
    }
    let paths: Vec<_> = schemas.iter().flat_map(|schema| field_paths(schema)).collect();
    let known = paths.iter().map(|(path, _)| &**path).chain(BUILTINS.map(|(name, _)| name));
    Fault::new(typed, "no selected site has this field").nearest(nearest(typed, known))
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
        Type::List(_) => {
            Some(refusal(&format!("use `~`, `has(…)`, or an item such as `{name}[0]`")))
        }
        Type::Option(_) | Type::Group(..) => Some(refusal("use `~` or `has(…)`")),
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
