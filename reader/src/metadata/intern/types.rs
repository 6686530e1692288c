//! Makes a schema from its description, and refuses one that would take too long to walk.

use super::arena::{Arena, Refusal, named};
use crate::metadata::description::{self as json, TypeRef};
use tracegate_core::value::{
    Field, FieldRef, Int, Names, ReportDetails, Role, Template, TemplatePiece, Type,
};
use tracegate_ctf::description::{NAMED_TYPES, ROLES};

/// Types are walked by recursion, and one that uses another twice doubles the walk at each level.
const DEEPEST: usize = 64;
const MOST_STEPS: usize = 1 << 16;
/// Printing this many letters counts as a step too, so a small description cannot print gigabytes.
const LETTERS_PER_STEP: usize = 128;

#[derive(Clone, Copy)]
pub(super) struct Schema {
    pub ty: &'static Type,
    depth: usize,
    /// How many values are visited to skip or to print one of this type, with one item to a list.
    steps: usize,
}

static INTEGERS: [(Type, &str); 10] = {
    const fn int(bytes: u8, signed: bool) -> Type {
        Type::Int(Int { bytes, signed })
    }
    [
        (int(1, false), "u8"),
        (int(2, false), "u16"),
        (int(4, false), "u32"),
        (int(8, false), "u64"),
        (int(16, false), "u128"),
        (int(1, true), "i8"),
        (int(2, true), "i16"),
        (int(4, true), "i32"),
        (int(8, true), "i64"),
        (int(16, true), "i128"),
    ]
};

/// The other types that an entry refers to.
pub(super) fn references(entry: &mut json::Type) -> Vec<&mut TypeRef> {
    match entry {
        json::Type::List(inner) | json::Type::Option(inner) => vec![inner],
        json::Type::Group(group) => group
            .fields
            .iter_mut()
            .map(|field| &mut field.ty)
            .chain(&mut group.newtype_of)
            .collect(),
        json::Type::Enum(_) | json::Type::Flags(_) | json::Type::Report(_) => Vec::new(),
    }
}

/// Finds a type by its name, or by its position in `interned`.
pub(super) fn find(ty: &TypeRef, interned: &[Schema]) -> Result<Schema, Refusal> {
    match ty {
        TypeRef::Position(position) => Ok(interned[*position]),
        TypeRef::Name(name) => {
            let found = INTEGERS.iter().chain(&NAMED_TYPES).find(|(_, spelling)| spelling == name);
            let (ty, _) = found.ok_or_else(|| format!("`{name}` is not a type"))?;
            Ok(Schema { ty, depth: 0, steps: 1 })
        }
    }
}

pub(super) fn make(
    entry: &json::Type,
    interned: &[Schema],
    arena: &mut Arena,
) -> Result<Schema, Refusal> {
    let (ty, visited) = match entry {
        json::Type::List(item) => {
            let item = find(item, interned)?;
            // The number of items is checked against the bytes that are left, so each must take some.
            if item.ty.fixed_size() == Some(0) {
                return Err("a list has items of no size".into());
            }
            (Type::List(item.ty), vec![item])
        }
        json::Type::Option(inner) => {
            find(inner, interned).map(|inner| (Type::Option(inner.ty), vec![inner]))?
        }
        json::Type::Enum(entry) => {
            (Type::Symbol(integer(&entry.int)?, names(entry, arena)?), Vec::new())
        }
        json::Type::Flags(entry) => {
            (Type::Flags(integer(&entry.int)?, names(entry, arena)?), Vec::new())
        }
        json::Type::Report(entry) => (Type::Report(report(entry, arena)?), Vec::new()),
        json::Type::Group(entry) => group(entry, interned, arena)?,
    };
    let depth = 1 + visited.iter().map(|inner| inner.depth).max().unwrap_or(0);
    let own_steps = 1 + letters(&ty) / LETTERS_PER_STEP;
    let steps = visited.iter().fold(own_steps, |steps, inner| steps.saturating_add(inner.steps));
    if depth > DEEPEST || steps > MOST_STEPS {
        return Err(format!("a type nests over {DEEPEST} deep or is too large to print").into());
    }
    Ok(Schema { ty: arena.keep(ty)?, depth, steps })
}

/// The most letters that a type prints of its own: names, text and padding.
fn letters(ty: &Type) -> usize {
    let count = |fixed: Option<usize>, from: Option<FieldRef>| match from {
        Some(_) => u16::MAX.into(),
        None => fixed.unwrap_or(0),
    };
    let of_piece = |piece: &TemplatePiece| match *piece {
        TemplatePiece::Text(text) => text.len(),
        TemplatePiece::Value { spec, width, precision, .. } => {
            count(spec.width, width).max(count(spec.precision, precision))
        }
    };
    match ty {
        Type::Symbol(_, names) | Type::Flags(_, names) => {
            names.iter().map(|name| name.0.len()).sum()
        }
        Type::Group(fields, template) => {
            let pieces = template.iter().flat_map(|template| template.pieces).map(of_piece);
            pieces.chain(fields.iter().map(|field| field.name.len())).fold(0, usize::saturating_add)
        }
        _ => 0,
    }
}

/// Returns the group, and the types that it visits: each as often as one walk may.
fn group(
    entry: &json::Group,
    interned: &[Schema],
    arena: &mut Arena,
) -> Result<(Type, Vec<Schema>), Refusal> {
    let mut visited = Vec::new();
    let fields = arena.list(&entry.fields, |field, arena| {
        let schema = find(&field.ty, interned)?;
        visited.push(schema);
        let role =
            field.role.as_ref().map_or(Ok(Role::Plain), |role| named(&ROLES, role, "role"))?;
        Ok(Field { name: arena.text(&field.name)?, ty: schema.ty, role })
    })?;
    let Some(text) = arena.optional(&entry.format)? else {
        return Ok((Type::Group(fields, None), visited));
    };
    let inner = entry.newtype_of.as_ref().map(|inner| find(inner, interned)).transpose()?;
    let placeholders = text.matches('{').count();
    let steps = text.matches('.').count();
    arena.charge(
        text.len()
            + (2 * placeholders + 1) * size_of::<TemplatePiece>()
            + steps * size_of::<&str>(),
    )?;
    let template = Template::compile(text, fields, inner.map(|inner| inner.ty))?;
    let mut is_printed = vec![false; fields.len()];
    for piece in template.pieces {
        let TemplatePiece::Value { field: FieldRef(position, _), .. } = *piece else { continue };
        if inner.is_some() || std::mem::replace(&mut is_printed[position], true) {
            visited.push(inner.unwrap_or_else(|| visited[position]));
        }
    }
    Ok((Type::Group(fields, Some(template)), visited))
}

fn integer(name: &str) -> Result<Int, Refusal> {
    match named(&INTEGERS, name, "integer") {
        Ok(Type::Int(int)) => Ok(int),
        _ => Err(format!("`{name}` is not an integer").into()),
    }
}

fn names(entry: &json::NamedValues, arena: &mut Arena) -> Result<Names, Refusal> {
    let table = arena.list(&entry.names, |(name, value), arena| {
        Ok((arena.text(name)?, value.parse().map_err(|_| format!("`{value}` is not a number"))?))
    });
    table.map(Names::Table)
}

fn report(entry: &json::Report, arena: &mut Arena) -> Result<&'static ReportDetails, Refusal> {
    let details = ReportDetails {
        exit_code: entry.exit_code,
        url: arena.optional(&entry.url)?,
        cause_codes: arena.list(&entry.cause_codes, |code, arena| arena.optional(code))?,
        cause_help: arena.optional(&entry.cause_help)?,
    };
    arena.keep(details)
}
