//! A record's fields as a flat list, with those of its groups among them.

use tracegate_core::value::{Decoder, Type, Value};

/// The type if it is a group, or the group inside it if it is an `Option` of one.
fn group(ty: &'static Type) -> Option<&'static Type> {
    match ty {
        Type::Group(..) => Some(ty),
        Type::Option(inner) => group(inner),
        _ => None,
    }
}

/// The name and the type of each value that `visit` finds. The fields of a group are `group.field`.
pub fn describe(ty: &'static Type, name: &str) -> Vec<(String, &'static Type)> {
    match group(ty) {
        None if matches!(ty, Type::Absent) => Vec::new(),
        None => vec![(name.to_owned(), ty)],
        Some(group) => Vec::from_iter(group.fields().iter().flat_map(|field| match name {
            "" => describe(field.ty, field.name),
            _ => describe(field.ty, &format!("{name}.{}", field.name)),
        })),
    }
}

/// Hands over each value within one of type `ty`. Those of a group that is `None` are absent.
pub fn visit<'a>(ty: &'static Type, value: Value<'a>, each: &mut impl FnMut(Value<'a>)) {
    match group(ty) {
        None if matches!(ty, Type::Absent) => {}
        None => each(value),
        Some(group) => {
            let mut decoder = value.present().map(|value| Decoder(value.bytes()));
            for field in group.fields() {
                let inner = decoder.as_mut().map_or(Value::ABSENT, |decoder| decoder.field(field));
                visit(field.ty, inner, each);
            }
        }
    }
}
