//! The values of one column that are not yet written.

use super::column_type::{ColumnType, Scalar};
use parquet::basic::Type as Physical;
use parquet::data_type::{
    BoolType, ByteArray, ByteArrayType, DataType, DoubleType, FloatType, Int32Type, Int64Type,
};
use parquet::errors::Result;
use parquet::file::writer::SerializedColumnWriter;
use std::fmt::Display;
use std::io::Write;
use tracegate_core::value::{Decoded, Decoder, Value};

/// Parquet's definition levels, which say how many of the optional and repeated levels above a value are present.
mod level {
    pub const NULL: i16 = 0;
    pub const SCALAR: i16 = 1;
    pub const EMPTY_LIST: i16 = 1;
    pub const ITEM: i16 = 2;
}

pub struct Column {
    ty: ColumnType,
    rows: usize,
    definitions: Vec<i16>,
    /// For a list, 0 where a row begins and 1 where it goes on.
    repetitions: Vec<i16>,
    /// The bits of each value that is not null. For text and bytes, where it ends in `bytes`.
    words: Vec<u64>,
    bytes: Vec<u8>,
}

impl Column {
    pub fn new(ty: ColumnType) -> Self {
        let definitions = Vec::new();
        let repetitions = Vec::new();
        Self { ty, rows: 0, definitions, repetitions, words: Vec::new(), bytes: Vec::new() }
    }

    /// The bytes of memory that the values take.
    pub fn size(&self) -> usize {
        2 * (self.definitions.len() + self.repetitions.len())
            + 8 * self.words.len()
            + self.bytes.len()
    }

    /// Adds a null, unless the column has its value for the last of `rows`.
    pub fn fill_to(&mut self, rows: usize) {
        if self.rows < rows {
            self.begin_row(level::NULL);
        }
    }

    fn begin_row(&mut self, definition: i16) {
        self.rows += 1;
        self.definitions.push(definition);
        self.repetitions.extend(self.ty.is_list.then_some(0));
    }

    pub fn push_number(&mut self, number: Option<impl Into<i128>>) {
        let Some(number) = number.map(Into::into) else { return };
        self.begin_row(level::SCALAR);
        match self.ty.scalar {
            Scalar::Text => self.add_printed(number),
            _ => self.words.push(number as u64),
        }
    }

    pub fn push_text(&mut self, text: Option<&str>) {
        let Some(text) = text else { return };
        self.begin_row(level::SCALAR);
        self.add_bytes(text.as_bytes());
    }

    pub fn push_value(&mut self, value: Value<'_>) {
        let Some(value) = value.present() else { return };
        if !self.ty.is_list {
            self.begin_row(level::SCALAR);
            return self.add(value);
        }
        let mut items = value.items();
        let Some(first) = items.next() else { return self.begin_row(level::EMPTY_LIST) };
        self.begin_row(level::ITEM);
        self.add(first);
        for item in items {
            self.definitions.push(level::ITEM);
            self.repetitions.push(1);
            self.add(item);
        }
    }

    fn add(&mut self, value: Value<'_>) {
        let word = match (self.ty.scalar, value.decode()) {
            (Scalar::Bytes, _) => return self.add_bytes(Decoder(value.bytes()).run()),
            (_, Decoded::Str(text) | Decoded::Text(text)) => {
                return self.add_bytes(text.as_bytes());
            }
            (Scalar::Text, Decoded::Int(number, _)) => return self.add_printed(number),
            (Scalar::Text, _) => return self.add_printed(value),
            (_, Decoded::Bool(truth)) => truth.into(),
            (_, Decoded::Duration(time)) => time.as_nanos().try_into().unwrap_or(u64::MAX),
            (Scalar::F32, Decoded::F32(number)) => number.to_bits().into(),
            (Scalar::F64, _) => value.as_f64().unwrap_or_default().to_bits(),
            _ => value.number().map_or(0, |number| number.bits() as u64),
        };
        self.words.push(word);
    }

    fn add_bytes(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
        self.words.push(self.bytes.len() as u64);
    }

    fn add_printed(&mut self, value: impl Display) {
        let _never_fails = write!(self.bytes, "{value}");
        self.words.push(self.bytes.len() as u64);
    }

    /// Writes the values as one column of a row group, and forgets them.
    pub fn write(&mut self, writer: &mut SerializedColumnWriter<'_>) -> Result<()> {
        let column = std::mem::replace(self, Self::new(self.ty));
        match column.ty.scalar.physical() {
            Physical::BOOLEAN => column.write_as::<BoolType>(writer, |word| word != 0),
            Physical::INT32 => column.write_as::<Int32Type>(writer, |word| word as i32),
            Physical::INT64 => column.write_as::<Int64Type>(writer, |word| word as i64),
            Physical::FLOAT => {
                column.write_as::<FloatType>(writer, |bits| f32::from_bits(bits as u32))
            }
            Physical::DOUBLE => column.write_as::<DoubleType>(writer, f64::from_bits),
            _ => {
                // The file's statistics keep some values, so none may share a buffer with all the others.
                let mut last = ByteArray::from(Vec::new());
                let mut start = 0;
                column.write_as::<ByteArrayType>(writer, |end| {
                    let bytes = &column.bytes[start..end as usize];
                    start = end as usize;
                    if bytes != last.data() {
                        last = bytes.to_vec().into();
                    }
                    last.clone()
                })
            }
        }
    }

    fn write_as<T: DataType>(
        &self,
        writer: &mut SerializedColumnWriter<'_>,
        convert: impl FnMut(u64) -> T::T,
    ) -> Result<()> {
        let values = Vec::from_iter(self.words.iter().copied().map(convert));
        let repetitions = self.ty.is_list.then_some(&self.repetitions[..]);
        writer.typed::<T>().write_batch(&values, Some(&self.definitions), repetitions).map(drop)
    }
}
