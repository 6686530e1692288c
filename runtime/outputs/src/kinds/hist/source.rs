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
use tracegate_core::value::{Decoder, Field, FieldRef, Role, TemplatePiece, Type, Value};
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

/// A record, and what else a column can need.
#[derive(Clone, Copy)]
pub(super) struct Input<'a> {
    pub record: &'a Record<'a>,
    /// The number of the record's process. In a stored trace, it is a position in `processes`.
    pub process: u32,
    pub processes: &'a [ProcessLabels],
    /// At an `exit`, the span's time or cycles.
    pub elapsed: Option<u64>,
    /// Whether a value that has no encoding of its own is printed as JSON.
    pub json: bool,
}

impl Input<'_> {
    fn labels(&self) -> Option<&ProcessLabels> {
        self.processes.get(self.process as usize)
    }

    /// Replaces `key` with the values of these columns.
    #[inline(always)]
    pub fn read_key(&self, columns: &[ColumnSource], key: &mut KeyBuffer) {
        key.0.clear();
        for column in columns {
            match column {
                ColumnSource::Constant(value) => key.push(*value),
                ColumnSource::Field(field) => field.push(self, key),
                _ => column.push_attribute(self, key),
            }
        }
    }
}

pub(super) struct FieldSource {
    /// The field is found by skipping this many bytes, and then taking the `steps`.
    offset: usize,
    steps: Vec<Step>,
    /// The field's type, without any `Option` or newtype around it.
    pub ty: &'static Type,
    /// The bits and the name of each variant of an enum.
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

    /// Appends a value that is not a field to a key.
    #[inline(never)]
    fn push_attribute(&self, input: &Input<'_>, key: &mut KeyBuffer) {
        let record = input.record;
        let text = match self {
            Self::Attribute(Attribute::Severity) => Some(record.severity.name()),
            Self::Attribute(Attribute::Thread) => Some(record.thread().unwrap_or_default()),
            Self::Attribute(Attribute::Outcome) => record.outcome.map(|outcome| outcome.name()),
            Self::Attribute(Attribute::Code) => record.code,
            Self::Attribute(Attribute::Host) => input.labels().and_then(|own| own.host.as_deref()),
            _ => None,
        };
        match text {
            Some(text) => key.push_text(text.as_bytes()),
            None => key.push(self.number(input).map_or(Short::MISSING, Short::integer)),
        }
    }

    pub fn sample(&self, input: &Input<'_>) -> Option<Sample> {
        match self {
            Self::Field(field) => Sample::of(field.value(&input.record.bytes)?),
            _ => self.number(input).map(Sample::Integer),
        }
    }

    /// The value, if it is a number that is not a field.
    fn number(&self, input: &Input<'_>) -> Option<i128> {
        let record = input.record;
        let start =
            |moment: i128, length: NonZeroU64| moment - moment.rem_euclid(length.get().into());
        match *self {
            Self::Attribute(Attribute::Unit) => record.unit(),
            Self::Attribute(Attribute::Cycle) => record.cycle(),
            Self::Attribute(Attribute::Rank) => record.rank().map(i128::from),
            Self::Attribute(Attribute::Elapsed) => input.elapsed.map(i128::from),
            Self::Attribute(Attribute::ElapsedNs) => record.elapsed.map(i128::from),
            Self::Attribute(Attribute::Pid) => Some(input.labels()?.pid.into()),
            Self::Attribute(Attribute::Run) => Some(input.labels()?.run as i128),
            Self::Interval(Interval::Nanoseconds(length)) => {
                Some(start(record.wall_time()?.into(), length))
            }
            Self::Interval(Interval::Cycles(length)) => Some(start(record.cycle()?, length)),
            _ => None,
        }
    }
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

    /// Appends the field's value to a key.
    #[inline(always)]
    fn push(&self, input: &Input<'_>, key: &mut KeyBuffer) {
        let Some(value) = self.value(&input.record.bytes) else { return key.push(Short::MISSING) };
        let mut decoder = Decoder(value.bytes());
        let short = match *self.ty {
            Type::Int(int) => Short::narrow(decoder.number(int)),
            Type::Symbol(int, _) if int.bytes <= 8 => self.variant(decoder.unsigned(int.bytes)),
            Type::Pointer => Some(Short::integer(decoder.u64().into())),
            Type::Bool => Some(Short::truth(decoder.array() == [1])),
            Type::Str | Type::Text => return key.push_text(decoder.run()),
            _ => None,
        };
        match short {
            Some(short) => key.push(short),
            None => push_printed(value, input.json, key),
        }
    }

    #[inline(always)]
    fn variant(&self, bits: u64) -> Option<Short> {
        // Most enums count from zero, which spares the search.
        let guess = self.variants.get(bits as usize).filter(|variant| variant.0 == bits);
        let search =
            || self.variants.get(self.variants.partition_point(|variant| variant.0 < bits));
        guess.or_else(search).filter(|variant| variant.0 == bits).map(|(_, name)| *name)
    }
}

#[inline(never)]
fn push_printed(value: Value<'_>, json: bool, key: &mut KeyBuffer) {
    let mut out = LineBuffer::new();
    if json {
        Json::exact(&mut out).value(value);
    } else {
        out.print(value);
    }
    key.push_printed(out.bytes());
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
