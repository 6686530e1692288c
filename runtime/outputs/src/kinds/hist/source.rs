//! Where the records of one site have the value that a column names. This is worked out once, so
//! that a record costs no search by name.

use super::key::{KeyBuffer, NameTable, Short};
use crate::encoding::LineBuffer;
use crate::encoding::json::Json;
use crate::kinds::totals::Sample;
use std::num::NonZeroU64;
use tracegate_core::format::Style;
use tracegate_core::record::Record;
use tracegate_core::sort::sort;
use tracegate_core::value::{Decoder, Field, FieldRef, Int, Role, TemplatePiece, Type, Value};
use tracegate_spec::hist::{Attribute, Column, Interval, without_options};

#[repr(u8)]
pub(super) enum ColumnSource {
    /// The value is the same in every record of the site.
    Constant(Short),
    /// The value is none of the fields.
    Attribute(Attribute),
    /// The value is the start of the interval that the record falls in.
    Interval(Interval),
    Field(FieldSource),
}

/// The values of `pid`, `host` and `run` for one process of a stored trace.
pub struct ProcessLabels {
    pub pid: u32,
    pub host: Option<String>,
    pub run: usize,
}

/// What a column can need beside the record.
pub(super) struct Extras<'a> {
    /// Whether a value that has no encoding of its own is printed as JSON.
    pub json: bool,
    /// At an `exit`, the span's time or cycles.
    pub elapsed: Option<u64>,
    pub process: Option<&'a ProcessLabels>,
}

pub(super) struct FieldSource {
    /// The way to the field: so many bytes, and then the steps that depend on the values before it.
    offset: usize,
    steps: Vec<Step>,
    /// The field's type, without any `Option` or newtype around it.
    pub ty: &'static Type,
    /// The variants of an enum, in the order of their bits.
    variants: Vec<(u64, Short)>,
    /// Whether the site prints the field in hexadecimal.
    pub is_hex: bool,
}

enum Step {
    Skip(&'static Type),
    /// Moves into a `Some`. With a `None`, the value is missing.
    Unwrap,
}

impl ColumnSource {
    pub const MISSING: Self = Self::Constant(Short::MISSING);

    /// Returns `None` if the name is neither a field of the record's site nor an attribute.
    pub fn new(column: &Column, record: &Record<'_>, names: &mut NameTable) -> Option<Self> {
        match FieldSource::new(column, record.value().ty, names) {
            Some(field) => Some(Self::Field(field)),
            None => Some(Self::of_attribute(column.attribute?, record, names)),
        }
    }

    pub fn of_attribute(attribute: Attribute, record: &Record<'_>, names: &mut NameTable) -> Self {
        let name = match attribute {
            Attribute::Subsystem => Some(record.subsystem()),
            Attribute::Category => record.category(),
            Attribute::Name => record.name().or(record.category()),
            _ => return Self::Attribute(attribute),
        };
        Self::Constant(name.map_or(Short::MISSING, |name| names.intern(name)))
    }

    /// The value, if it is a constant or a field that takes a single word.
    #[inline(always)]
    fn short(&self, record: &Record<'_>) -> Option<Short> {
        match self {
            Self::Field(field) => field.short(&record.bytes),
            Self::Constant(value) => Some(*value),
            Self::Attribute(_) | Self::Interval(_) => None,
        }
    }

    /// Appends the value to a key.
    #[inline(always)]
    pub fn push(&self, record: &Record<'_>, extras: &Extras<'_>, key: &mut KeyBuffer) {
        match self.short(record) {
            Some(short) => key.push(short),
            None => self.push_long(record, extras, key),
        }
    }

    #[inline(never)]
    fn push_long(&self, record: &Record<'_>, extras: &Extras<'_>, key: &mut KeyBuffer) {
        let text = match self {
            Self::Field(field) => {
                return push_value(
                    field.value(&record.bytes).unwrap_or(Value::ABSENT),
                    extras.json,
                    key,
                );
            }
            Self::Attribute(Attribute::Severity) => Some(record.severity.name()),
            Self::Attribute(Attribute::Thread) => Some(record.thread().unwrap_or_default()),
            Self::Attribute(Attribute::Outcome) => record.outcome.map(|outcome| outcome.name()),
            Self::Attribute(Attribute::Code) => record.code,
            Self::Attribute(Attribute::Host) => {
                extras.process.and_then(|process| process.host.as_deref())
            }
            _ => None,
        };
        match (text, self.number(record, extras)) {
            (Some(text), _) => key.push_text(text.as_bytes()),
            (_, Some(number)) => key.push(Short::integer(number as u64, number < 0)),
            (None, None) => key.push(Short::MISSING),
        }
    }

    #[inline]
    pub fn sample(&self, record: &Record<'_>, extras: &Extras<'_>) -> Option<Sample> {
        match self {
            Self::Field(field) => Sample::of(field.value(&record.bytes)?),
            _ => self.number(record, extras).map(Sample::Integer),
        }
    }

    /// The value, if it is a number that is not a field.
    fn number(&self, record: &Record<'_>, extras: &Extras<'_>) -> Option<i128> {
        let start =
            |moment: i128, length: NonZeroU64| moment - moment.rem_euclid(length.get().into());
        match *self {
            Self::Attribute(Attribute::Unit) => record.unit(),
            Self::Attribute(Attribute::Cycle) => record.cycle(),
            Self::Attribute(Attribute::Rank) => record.rank().map(i128::from),
            Self::Attribute(Attribute::Elapsed) => extras.elapsed.map(i128::from),
            Self::Attribute(Attribute::ElapsedNs) => record.elapsed.map(i128::from),
            Self::Attribute(Attribute::Pid) => Some(extras.process?.pid.into()),
            Self::Attribute(Attribute::Run) => Some(extras.process?.run as i128),
            Self::Interval(Interval::Nanoseconds(length)) => {
                Some(start(record.wall_time()?.into(), length))
            }
            Self::Interval(Interval::Cycles(length)) => Some(start(record.cycle()?, length)),
            _ => None,
        }
    }
}

fn push_value(value: Value<'_>, json: bool, key: &mut KeyBuffer) {
    let narrowed = || {
        let natural = value.as_u64().map(|bits| Short::integer(bits, false));
        natural.or(value.as_i64().map(|bits| Short::integer(bits as u64, true)))
    };
    match value.ty {
        Type::Str | Type::Text => return key.push_text(Decoder(value.bytes()).run()),
        Type::Int(_) if narrowed().map(|short| key.push(short)).is_some() => return,
        _ => {}
    }
    let mut out = LineBuffer::new();
    if json {
        Json::exact(&mut out).value(value);
    } else {
        out.print(value);
    }
    key.push_printed(out.bytes());
}

impl FieldSource {
    fn new(column: &Column, schema: &'static Type, names: &mut NameTable) -> Option<Self> {
        let (steps, variants) = (Vec::new(), Vec::new());
        let mut source = Self { offset: 0, steps, ty: schema, variants, is_hex: false };
        let found = column.find(schema, |group, position| {
            let group = source.unwrap(group);
            group.fields()[..position].iter().for_each(|field| source.skip(field.ty));
            source.is_hex = prints_in_hex(group, position);
        })?;
        source.ty = source.unwrap(found);
        while let [Field { name: "0", ty, .. }] = source.ty.fields() {
            source.is_hex |= prints_in_hex(source.ty, 0);
            source.ty = source.unwrap(ty);
        }
        source.is_hex |= matches!(source.ty, Type::Pointer);
        if let Type::Symbol(int, variants) = *source.ty {
            let entry = |(name, value)| (value as u64 & int.ones() as u64, names.intern(name));
            source.variants = variants.iter().map(entry).collect();
            sort(&mut source.variants, &|left, right| left.0.cmp(&right.0));
            source.variants.dedup_by_key(|(bits, _)| *bits);
        }
        Some(source)
    }

    fn skip(&mut self, ty: &'static Type) {
        match ty.fixed_size().filter(|_| self.steps.is_empty()) {
            Some(size) => self.offset += size,
            None => self.steps.push(Step::Skip(ty)),
        }
    }

    fn unwrap(&mut self, mut ty: &'static Type) -> &'static Type {
        while let Type::Option(inner) = ty {
            self.steps.push(Step::Unwrap);
            ty = inner;
        }
        ty
    }

    #[inline(always)]
    fn value<'a>(&self, fields: &'a [u8]) -> Option<Value<'a>> {
        let rest = fields.get(self.offset..)?;
        Some(Value::new(self.ty, if self.steps.is_empty() { rest } else { self.walk(rest)? }))
    }

    #[inline(never)]
    fn walk<'a>(&self, bytes: &'a [u8]) -> Option<&'a [u8]> {
        let mut decoder = Decoder(bytes);
        for step in &self.steps {
            match step {
                Step::Skip(ty) => decoder.skip(ty),
                Step::Unwrap if decoder.array() == [1] => {}
                Step::Unwrap => return None,
            }
        }
        Some(decoder.0)
    }

    #[inline(always)]
    pub fn short(&self, fields: &[u8]) -> Option<Short> {
        let Some(value) = self.value(fields) else { return Some(Short::MISSING) };
        let mut decoder = Decoder(value.bytes());
        match *self.ty {
            Type::Int(Int { bytes: bytes @ ..=8, signed: false }) => {
                Some(Short::integer(decoder.unsigned(bytes), false))
            }
            Type::Int(Int { bytes: bytes @ ..=8, signed: true }) => {
                let unused = 64 - 8 * u32::from(bytes);
                let number = (decoder.unsigned(bytes) << unused) as i64 >> unused;
                Some(Short::integer(number as u64, number < 0))
            }
            Type::Symbol(Int { bytes: bytes @ ..=8, .. }, _) => {
                self.variant(decoder.unsigned(bytes))
            }
            Type::Pointer => Some(Short::integer(decoder.u64(), false)),
            Type::Bool => Some(Short::truth(decoder.array() == [1])),
            _ => None,
        }
    }

    #[inline(always)]
    fn variant(&self, bits: u64) -> Option<Short> {
        // Most enums count from zero, which spares the search.
        match self.variants.get(bits as usize) {
            Some(entry) if entry.0 == bits => Some(entry.1),
            _ => Some(
                self.variants
                    [self.variants.binary_search_by_key(&bits, |variant| variant.0).ok()?]
                .1,
            ),
        }
    }
}

fn prints_in_hex(group: &'static Type, position: usize) -> bool {
    let Type::Group(fields, template) = without_options(group) else { return false };
    let is_hex = |piece: &TemplatePiece| match piece {
        TemplatePiece::Value { field: FieldRef(at, []), spec, .. } => {
            *at == position && matches!(spec.style, Style::LowerHex | Style::UpperHex)
        }
        _ => false,
    };
    fields[position].role == Role::Hex
        || template.is_some_and(|template| template.pieces.iter().any(is_hex))
}
