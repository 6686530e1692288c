//! Encodes fields whose names and types are known only at run time, and makes their schema.

use std::error::Error;
use std::fmt::{self, Arguments};
use tracegate_core::value::{
    Buffer, Decoder, Encoder, Field, Preencoded, Role, Template, TraceValue, Type, Value,
};

/// The field that has a record's text.
pub(super) const MESSAGE: &str = "message";

/// A value of a field, in one of the types that `log` or `tracing` distinguishes.
#[derive(Clone, Copy)]
pub(super) enum FieldValue<'a> {
    Bool(bool),
    U64(u64),
    I64(i64),
    U128(u128),
    I128(i128),
    F64(f64),
    Str(&'a str),
    #[cfg_attr(not(feature = "tracing-layer"), expect(dead_code))]
    Bytes(&'a [u8]),
    Text(Arguments<'a>),
}

/// The type of each variant above. A signature refers to one by its position.
const TYPES: [&Type; 9] = [
    bool::TYPE,
    u64::TYPE,
    i64::TYPE,
    u128::TYPE,
    i128::TYPE,
    f64::TYPE,
    str::TYPE,
    <[u8]>::TYPE,
    &Type::Text,
];

/// The fields of one record.
pub(super) struct FieldList {
    /// For each field, its name as a string and the position of its type.
    signature: Buffer,
    values: Buffer,
}

impl FieldList {
    #[inline]
    pub fn new() -> Self {
        Self { signature: Buffer::new(), values: Buffer::new() }
    }

    /// Adds a field. One of type `Text` runs the program's own formatting.
    pub fn push(&mut self, name: &str, value: FieldValue<'_>) {
        let out = &mut self.values;
        let (position, _never_refused) = match value {
            FieldValue::Bool(value) => (0, value.encode(out)),
            FieldValue::U64(value) => (1, value.encode(out)),
            FieldValue::I64(value) => (2, value.encode(out)),
            FieldValue::U128(value) => (3, value.encode(out)),
            FieldValue::I128(value) => (4, value.encode(out)),
            FieldValue::F64(value) => (5, value.encode(out)),
            FieldValue::Str(value) => (6, value.encode(out)),
            FieldValue::Bytes(value) => (7, value.encode(out)),
            FieldValue::Text(value) => (8, out.put_text(value)),
        };
        self.push_name(name, position);
    }

    fn push_name(&mut self, name: &str, position: u8) {
        let out = &mut self.signature;
        let _never_refused = name.encode(out).and_then(|()| out.put(&[position]));
    }

    /// Bytes that two lists share if their fields have the same names and types.
    #[inline]
    pub fn signature(&self) -> &[u8] {
        self.signature.bytes()
    }

    /// The name, the position of the type and the value of each field.
    fn iter(&self) -> impl Iterator<Item = (&str, u8, Value<'_>)> {
        let (mut names, mut values) = (Decoder(self.signature()), Decoder(self.values.bytes()));
        std::iter::from_fn(move || {
            names.0.first()?;
            let (name, [position]) = (names.value(str::TYPE).as_str()?, names.array());
            Some((name, position, values.value(TYPES[usize::from(position)])))
        })
    }

    /// These fields, with the values of `later` in place of those that have the same name.
    #[cfg(feature = "tracing-layer")]
    pub fn updated(&self, later: &Self) -> Self {
        let kept = self.iter().filter(|(name, ..)| later.iter().all(|(other, ..)| other != *name));
        let mut all: Vec<_> = kept.chain(later.iter()).collect();
        // The signature must not depend on the order in which they were given.
        tracegate_core::sort::sort(&mut all, &|left, right| left.0.cmp(right.0));
        let mut updated = Self::new();
        for (name, position, value) in all {
            let mut rest = Decoder(value.bytes());
            rest.skip(value.ty);
            let _never_refused =
                updated.values.put(&value.bytes()[..value.bytes().len() - rest.0.len()]);
            updated.push_name(name, position);
        }
        updated
    }

    /// Whether there is nothing but a message.
    pub fn is_a_message(&self) -> bool {
        let mut fields = self.iter();
        matches!(fields.next(), Some((MESSAGE, _, Value { ty: Type::Text | Type::Str, .. })))
            && fields.next().is_none()
    }

    /// Makes the type of a group of these fields, and leaks it. It prints as `to_string` does.
    pub fn schema(&self) -> &'static Type {
        let mut fields: Vec<Field> = Vec::new();
        for (name, _, Value { ty, .. }) in self.iter() {
            let mut name = identifier(name);
            while fields.iter().any(|field| field.name == name) {
                name.push('_');
            }
            fields.push(Field { name: name.leak(), ty, role: Role::Plain });
        }
        let template = fields.iter().any(|field| field.name == MESSAGE).then(|| {
            let pieces =
                fields.iter().map(|field| format!("{}{{{}}}", Label(field.name), field.name));
            Template::compile(Vec::from_iter(pieces).join(" ").leak(), &fields, None).ok()
        });
        Box::leak(Box::new(Type::Group(fields.leak(), template.flatten())))
    }

    /// The values, as a record of the type `schema`.
    pub fn payload(&self, schema: &'static Type) -> Preencoded<'_> {
        Preencoded(Value::new(schema, self.values.bytes()))
    }
}

/// Prints the message as it is, and the other fields as `name=value`.
impl fmt::Display for FieldList {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.iter().enumerate().try_for_each(|(at, (name, _, value))| {
            write!(f, "{}{}{value}", if at == 0 { "" } else { " " }, Label(name))
        })
    }
}

/// What is printed before the value of the field of this name.
struct Label<'a>(&'a str);

impl fmt::Display for Label<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0 == MESSAGE { Ok(()) } else { write!(f, "{}=", self.0) }
    }
}

/// A name that filters and formats can refer to. In those, a dot would lead into a group.
fn identifier(name: &str) -> String {
    let name = name.trim_start_matches("r#").replace(|letter: char| !letter.is_alphanumeric(), "_");
    if name.starts_with(|letter: char| !letter.is_numeric()) { name } else { format!("_{name}") }
}

/// Prints an error and its causes, with colons between them.
pub(super) struct WithCauses<'a>(pub &'a dyn Error);

impl fmt::Display for WithCauses<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        /// An error may be its own cause.
        const MOST_CAUSES: usize = 32;
        write!(f, "{}", self.0)?;
        let causes = std::iter::successors(self.0.source(), |cause| Error::source(*cause));
        causes.take(MOST_CAUSES).try_for_each(|cause| write!(f, ": {cause}"))
    }
}
