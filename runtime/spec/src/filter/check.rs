//! Checking a filter against the fields of the sites that it is for.

use super::arithmetic::Arithmetic;
use super::parse::{Mention, Test, Usage};
use super::tree::{Filter, Name, Operator, type_at};
use crate::Fault;
use crate::names::{Attribute, suggest_name};
use tracegate_core::record::Outcome;
use tracegate_core::severity::Severity;
use tracegate_core::text::names::{nearest, same};
use tracegate_core::text::number::Number;
use tracegate_core::value::{Int, Type};

const U64: Int = Int { bytes: 8, signed: false };
const I64: Int = Int { bytes: 8, signed: true };

/// Checks that some site has the name, and that the constant suits some field of that name. The sites have
/// these `schemas`, and `has_span` says whether one is a span.
pub fn check<'t>(
    mention: &Mention<'t>,
    schemas: &[&'static Type],
    has_span: bool,
) -> Option<Fault<'t>> {
    let name = Name::new(mention.name);
    let fields = Vec::from_iter(schemas.iter().filter_map(|schema| type_at(schema, &name.path)));
    let types: &[&Type] = match (name.attribute, &mention.usage) {
        _ if !fields.is_empty() => &fields,
        (None, _) => return Some(no_such_field(mention.name, schemas)),
        (Some(Attribute::Elapsed | Attribute::ElapsedNs | Attribute::Outcome), _) if !has_span => {
            return Some(Fault::new(mention.name, "only a span has this, and no span is selected"));
        }
        (Some(Attribute::ElapsedNs), Usage::Test(test)) if test.constant.duration.is_some() => {
            let advice = "this is a plain number; for a time with a unit, write `elapsed`";
            return Some(Fault::new(mention.name, advice));
        }
        (Some(Attribute::Thread), Usage::Bare) => &[&Type::Str],
        (Some(Attribute::Thread), _) => &[&Type::Generic],
        (Some(Attribute::Rank | Attribute::ElapsedNs), _) => &[&Type::Int(U64)],
        (Some(Attribute::Unit | Attribute::Cycle), _) => &[&Type::Int(U64), &Type::Int(I64)],
        (Some(attribute), _) => return misused_attribute(attribute, mention),
    };
    let fault = misuse(mention, types[0])?;
    types[1..].iter().all(|ty| misuse(mention, ty).is_some()).then_some(fault)
}

/// Makes `severity`, and each name of a span's end, the name of a field throughout a filter if any of its
/// sites has such a field.
pub fn settle_names(filter: &mut Filter, schemas: &[&'static Type]) {
    let is_field = |name: &Name| {
        schemas.iter().any(|schema| !matches!(schema, Type::Generic) && name.is_field_of(schema))
    };
    *filter = filter.map_tests(&|test, name| {
        let yields_to_field = name.attribute == Some(Attribute::Severity) || name.is_of_end();
        if yields_to_field && is_field(name) {
            test.with_name(name.as_field())
        } else {
            test.clone()
        }
    });
}

/// Checks that only `&&` joins the tests of a span's end to the others.
pub fn check_end_tests<'t>(filter: &Filter, mentions: &[Mention<'t>]) -> Option<Fault<'t>> {
    let is_mixed = |part: &&Filter| {
        part.tests_end() && part.has_test(&|name| !name.is_some_and(Name::is_of_end))
    };
    filter.conjuncts().into_iter().find(is_mixed)?;
    let culprit = mentions.iter().find(|mention| Name::new(mention.name).is_of_end())?;
    let advice =
        "a test of a span's end joins other tests only by `&&`, as in `id == 7 && elapsed > 1ms`";
    Some(Fault::new(culprit.name, advice))
}

/// What is wrong with a mention of `severity`, `elapsed`, `outcome` or `code`.
fn misused_attribute<'t>(attribute: Attribute, mention: &Mention<'t>) -> Option<Fault<'t>> {
    let advice = match attribute {
        Attribute::Severity => "compare it with a name, as in `severity >= warn`",
        Attribute::Elapsed => {
            "compare it with a time, as in `elapsed > 100ms`, or with a whole number of cycles"
        }
        Attribute::Outcome => {
            "compare it with `returned`, `failed`, `panicked` or `cancelled`, by `==` or `!=`"
        }
        _ => "compare it with a whole code, as in `code == OFF0038` or `code ~ OFF*`",
    };
    let is_plain = |operator| operator != Operator::SharesBits && mention.arithmetic.is_empty();
    let Test { operator, constant, text, .. } = match &mention.usage {
        Usage::Has => return None,
        Usage::Test(test) if is_plain(test.operator) => test,
        _ => return Some(Fault::new(mention.name, advice)),
    };
    let (fault, is_number) = (Fault::new(text, advice), constant.float.is_some());
    match attribute {
        Attribute::Elapsed => {
            let is_length = constant.duration.is_some() || constant.integer.is_some();
            (!is_length || *operator == Operator::Matches).then_some(fault)
        }
        _ if *operator == Operator::Matches => None,
        Attribute::Severity => constant.severity().is_none().then(|| {
            let names = Severity::ALL.map(Severity::name);
            Fault::new(text, "a severity is `error`, `warn`, `info`, `debug` or `trace`")
                .nearest_of(if is_number { &[] } else { &names })
        }),
        Attribute::Outcome if matches!(operator, Operator::Equal | Operator::Unequal) => {
            let names = Outcome::ALL.map(|(_, name)| name);
            let is_outcome = names.iter().any(|name| same(&constant.text, name));
            (!is_outcome).then(|| fault.nearest_of(&names))
        }
        Attribute::Outcome => Some(fault),
        _ => is_number.then_some(fault),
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
    let Some((list, _)) = typed.rsplit_once('[') else {
        let fault = Fault::new(typed, "no selected site has this field");
        return suggest_name(fault, schemas, &Attribute::is_for_filters);
    };
    let path = Name::new(list).path;
    match schemas.iter().find_map(|schema| type_at(schema, &path)) {
        Some(Type::List(_)) => Fault::new(typed, "the items have no such field"),
        Some(ty) => Fault::new(typed, format!("`{list}` has the type {ty}, and so no items")),
        None => no_such_field(list, schemas),
    }
}

/// What is wrong with a test's constant, if `name` has the type `ty`.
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
        Type::Pointer => in_range(constant.integer, U64),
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
