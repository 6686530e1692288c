//! The Parquet type of a field.

use parquet::basic::{LogicalType, Repetition, TimeUnit, Type as Physical};
use parquet::errors::Result;
use parquet::schema::types::Type as ParquetType;
use tracegate_core::value::{Int, Type};

#[derive(Clone, Copy, PartialEq)]
pub enum Scalar {
    Bool,
    Int {
        bytes: u8,
        signed: bool,
    },
    F32,
    F64,
    Time,
    Bytes,
    /// This can hold any value, as it prints.
    Text,
}

impl Scalar {
    pub const I64: Self = Self::Int { bytes: 8, signed: true };
    pub const U64: Self = Self::Int { bytes: 8, signed: false };

    fn of(ty: &Type) -> Self {
        match *ty {
            Type::Option(inner) => Self::of(inner),
            Type::Bool => Self::Bool,
            Type::Int(Int { bytes: bytes @ ..=8, signed }) => Self::Int { bytes, signed },
            Type::Pointer | Type::Duration => Self::U64,
            Type::F32 => Self::F32,
            Type::F64 => Self::F64,
            Type::List(Type::Int(Int { bytes: 1, signed: false })) => Self::Bytes,
            _ => Self::Text,
        }
    }

    fn union(self, other: Self) -> Self {
        match (self, other) {
            _ if self == other => self,
            (Self::F32 | Self::F64, Self::F32 | Self::F64) => Self::F64,
            (
                Self::Int { bytes: a, signed: is_a_signed },
                Self::Int { bytes: b, signed: is_b_signed },
            ) => {
                let signed = is_a_signed || is_b_signed;
                let needed = |bytes, is_signed| if is_signed == signed { bytes } else { 2 * bytes };
                match needed(a, is_a_signed).max(needed(b, is_b_signed)) {
                    bytes @ ..=8 => Self::Int { bytes, signed },
                    _ => Self::Text,
                }
            }
            _ => Self::Text,
        }
    }

    pub fn physical(self) -> Physical {
        match self {
            Self::Bool => Physical::BOOLEAN,
            Self::Int { bytes: ..=4, .. } => Physical::INT32,
            Self::Int { .. } | Self::Time => Physical::INT64,
            Self::F32 => Physical::FLOAT,
            Self::F64 => Physical::DOUBLE,
            Self::Bytes | Self::Text => Physical::BYTE_ARRAY,
        }
    }

    fn schema(self, name: &str, repetition: Repetition) -> Result<ParquetType> {
        let logical = match self {
            Self::Int { bytes, signed } => Some(LogicalType::integer(8 * bytes as i8, signed)),
            Self::Time => Some(LogicalType::timestamp(true, TimeUnit::MICROS)),
            Self::Text => Some(LogicalType::String),
            Self::Bool | Self::F32 | Self::F64 | Self::Bytes => None,
        };
        let builder = ParquetType::primitive_type_builder(name, self.physical());
        builder.with_repetition(repetition).with_logical_type(logical).build()
    }
}

/// Every column may be null.
#[derive(Clone, Copy, PartialEq)]
pub struct ColumnType {
    pub scalar: Scalar,
    pub is_list: bool,
}

impl From<Scalar> for ColumnType {
    fn from(scalar: Scalar) -> Self {
        Self { scalar, is_list: false }
    }
}

impl ColumnType {
    pub fn of(ty: &Type) -> Self {
        match ty {
            Type::Option(inner) => Self::of(inner),
            Type::List(item) if Scalar::of(ty) != Scalar::Bytes => {
                Self { scalar: Scalar::of(item), is_list: true }
            }
            _ => Scalar::of(ty).into(),
        }
    }

    /// The type that holds the values of both. A generic event, or two builds, may need it.
    pub fn union(self, other: Self) -> Self {
        if self.is_list == other.is_list {
            Self { scalar: self.scalar.union(other.scalar), ..self }
        } else {
            Scalar::Text.into()
        }
    }

    pub fn schema(self, name: &str) -> Result<ParquetType> {
        if !self.is_list {
            return self.scalar.schema(name, Repetition::OPTIONAL);
        }
        let items = ParquetType::group_type_builder("list")
            .with_repetition(Repetition::REPEATED)
            .with_fields(vec![self.scalar.schema("element", Repetition::REQUIRED)?.into()]);
        ParquetType::group_type_builder(name)
            .with_repetition(Repetition::OPTIONAL)
            .with_logical_type(Some(LogicalType::List))
            .with_fields(vec![items.build()?.into()])
            .build()
    }
}
