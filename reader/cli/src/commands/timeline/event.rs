//! A record's name and fields, as those of a Perfetto event.

use super::proto::{DebugAnnotation, Scalar, TrackEvent};
use super::writer::{Table, Writer};
use tracegate_core::record::{Kind, Outcome, Record};
use tracegate_core::text::number::Number;
use tracegate_core::value::{Decoded, Role, Type, Value};

/// A longer list is given as it prints, because Perfetto makes a row of each item.
const MOST_ITEMS: usize = 64;

/// Makes the event of a record. `by_cycle` says that its place already shows its unit and its cycle.
pub fn of(record: &Record<'_>, by_cycle: bool, writer: &mut Writer) -> TrackEvent {
    let mut event = TrackEvent::default();
    if record.kind != Kind::Exit {
        event.category_iid = Some(writer.intern(Table::Categories, record.subsystem()));
        match record.name() {
            Some(name) => event.name_iid = Some(writer.intern(Table::EventNames, name)),
            None => event.name = Some(record.message().into_owned()),
        }
    }
    event.debug_annotations = fields(record.value(), writer);
    let is_placed = by_cycle || record.kind == Kind::Exit;
    let outcome = record.outcome.filter(|outcome| *outcome != Outcome::Returned).map(Outcome::name);
    let extras = [
        ("unit", record.unit().filter(|_| !is_placed).map(|unit| integer(unit.into()))),
        ("cycle", record.cycle().filter(|_| !is_placed).map(|cycle| integer(cycle.into()))),
        ("outcome", outcome.map(|name| interned(name, writer))),
        ("code", record.code.map(|code| interned(code, writer))),
        ("suppressed", record.suppressed().map(Scalar::Unsigned)),
    ];
    for (name, value) in
        extras.into_iter().filter(|(name, value)| value.is_some() && record.field(name).is_none())
    {
        let name_iid = Some(writer.intern(Table::FieldNames, name));
        event.debug_annotations.push(DebugAnnotation { name_iid, value, ..Default::default() });
    }
    event
}

fn fields(group: Value<'_>, writer: &mut Writer) -> Vec<DebugAnnotation> {
    let present = group.fields().filter_map(|(name, value)| Some((name, value.present()?)));
    let field = |(name, value)| DebugAnnotation {
        name_iid: Some(writer.intern(Table::FieldNames, name)),
        ..annotation(value, writer)
    };
    present.map(field).collect()
}

fn annotation(value: Value<'_>, writer: &mut Writer) -> DebugAnnotation {
    let printed = || Scalar::Text(value.to_string());
    let is_byte = |item: &Type| item.fixed_size() == Some(1) && matches!(item, Type::Int(_));
    let scalar = match (value.decode(), value.ty) {
        (Decoded::Option(Some(inner)), _) => return annotation(inner, writer),
        (Decoded::Group, Type::Group([only], _)) if only.name == "0" => {
            return annotation(value.child("0").unwrap_or(Value::ABSENT), writer);
        }
        (Decoded::Group, _) if value.fields().any(|(_, field)| field.present().is_some()) => {
            return DebugAnnotation { dict_entries: fields(value, writer), ..Default::default() };
        }
        (_, Type::List(item))
            if !is_byte(item) && (1..=MOST_ITEMS).contains(&value.items().count()) =>
        {
            let array_values = value.items().map(|item| annotation(item, writer)).collect();
            return DebugAnnotation { array_values, ..Default::default() };
        }
        (Decoded::Bool(truth), _) => Scalar::Bool(truth),
        (Decoded::Int(number, _), _) if value.role == Role::Hex => {
            number.to().map_or_else(printed, Scalar::Pointer)
        }
        (Decoded::Int(number, _), _) => integer(number),
        (Decoded::Pointer(address), _) => Scalar::Pointer(address),
        (Decoded::F32(number), _) => Scalar::Double(number.into()),
        (Decoded::F64(number), _) => Scalar::Double(number),
        (Decoded::Symbol(number, _, names), _) => {
            names.of(number).map_or_else(printed, |name| interned(name, writer))
        }
        _ => printed(),
    };
    DebugAnnotation { value: Some(scalar), ..Default::default() }
}

fn integer(number: Number) -> Scalar {
    let narrow = number.to().map(Scalar::Unsigned).or(number.to().map(Scalar::Signed));
    narrow.unwrap_or_else(|| Scalar::Text(number.to_string()))
}

fn interned(text: &'static str, writer: &mut Writer) -> Scalar {
    Scalar::InternedText(writer.intern(Table::Values, text))
}
