//! A site's fields as JSON. The keys are printed once, and the commonest types are read directly.

use super::LineBuffer;
use super::json::Json;
use tracegate_core::value::{Decoder, Field, Int, Type, Value};

/// Only this many variants of an enum are printed in advance.
const MOST_VARIANTS: u64 = 256;

/// Prints the groups of one type as `Json::fields` does, without the braces.
pub(crate) struct JsonFields(Box<[FieldPrinter]>);

impl JsonFields {
    pub fn of(group: &'static Type) -> Self {
        let fields = group.fields().iter().filter(|field| !matches!(field.ty, Type::Absent));
        Self(fields.enumerate().map(|(index, field)| FieldPrinter::new(index, field)).collect())
    }

    /// Appends the keys and the values of the group that is encoded in `bytes`.
    #[inline]
    pub fn push(&self, json: &mut Json<'_>, bytes: &[u8]) {
        let mut decoder = Decoder(bytes);
        for field in &self.0 {
            field.push(json, &mut decoder);
        }
    }
}

struct FieldPrinter {
    field: &'static Field,
    /// The key, with the comma before it.
    key: Box<[u8]>,
    /// For an enum, the key and the value for the bits 0, 1, 2 and so on, as most enums count.
    variants: Box<[Box<[u8]>]>,
}

impl FieldPrinter {
    fn new(index: usize, field: &'static Field) -> Self {
        let printed = |value: Option<Value<'_>>| {
            LineBuffer::printed(&|out| {
                let mut json = Json::exact(out);
                json.field_key(index, field.name);
                value.inspect(|value| json.value(*value));
            })
        };
        let count = if let Type::Symbol(_, names) = field.ty { names.iter().count() } else { 0 };
        let variant =
            |bits: u64| printed(Some(Value::new(field.ty, &u128::from(bits).to_le_bytes())));
        let variants = (0..MOST_VARIANTS).take(count).map(variant).collect();
        Self { field, key: printed(None), variants }
    }

    /// Appends the key and the value that `decoder` stands at, and moves past it.
    #[inline]
    fn push(&self, json: &mut Json<'_>, decoder: &mut Decoder<'_>) {
        let mut rest = Decoder(decoder.0);
        match *self.field.ty {
            Type::Int(Int { bytes: bytes @ ..=8, signed: false }) => {
                let number = rest.unsigned(bytes);
                if u128::from(number) > json.largest_number {
                    return self.push_any(json, decoder);
                }
                json.out.push(&self.key);
                json.out.push(itoa::Buffer::new().format(number));
            }
            Type::Symbol(Int { bytes: bytes @ ..=8, .. }, _) => {
                let bits = usize::try_from(rest.unsigned(bytes)).unwrap_or(usize::MAX);
                let Some(text) = self.variants.get(bits) else {
                    return self.push_any(json, decoder);
                };
                json.out.push(text);
            }
            Type::Str | Type::Text => {
                json.out.push(&self.key);
                json.out.push_quoted_with(|out| out.push(rest.run()));
            }
            _ => return self.push_any(json, decoder),
        }
        *decoder = rest;
    }

    #[inline(never)]
    fn push_any(&self, json: &mut Json<'_>, decoder: &mut Decoder<'_>) {
        json.out.push(&self.key);
        json.value(decoder.field(self.field));
    }
}
