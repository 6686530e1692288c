//! One Parquet file.

use super::column::Column;
use super::plan::TablePlan;
use crate::common::replacement::Replacement;
use anyhow::{Context, Result};
use parquet::basic::{Compression, Encoding, Type as Physical};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::Type as ParquetType;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;

/// A file that is open only for each write, because a trace may have thousands of tables.
struct Appender(Replacement);

impl Write for Appender {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        File::options().append(true).open(self.0.written_path())?.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub struct Table<'p> {
    plan: &'p TablePlan,
    path: PathBuf,
    /// The file is made when the first rows are written.
    file: Option<SerializedFileWriter<Appender>>,
    pub columns: Vec<Column>,
    rows_in_memory: usize,
    rows: u64,
}

impl<'p> Table<'p> {
    pub fn new(plan: &'p TablePlan, path: PathBuf) -> Self {
        let columns = plan.columns.iter().map(|(_, ty)| Column::new(*ty)).collect();
        Self { plan, path, file: None, columns, rows_in_memory: 0, rows: 0 }
    }

    /// Ends a row. The columns that were given no value get a null.
    pub fn end_row(&mut self) {
        self.rows_in_memory += 1;
        self.rows += 1;
        self.columns.iter_mut().for_each(|column| column.fill_to(self.rows_in_memory));
    }

    /// The bytes of memory that its rows take.
    pub fn size(&self) -> usize {
        self.columns.iter().map(Column::size).sum()
    }

    /// Writes the rows that are in memory, as a row group.
    pub fn flush(&mut self) -> Result<()> {
        self.write_rows().with_context(|| format!("cannot write {}", self.path.display()))
    }

    fn write_rows(&mut self) -> Result<()> {
        if std::mem::take(&mut self.rows_in_memory) == 0 {
            return Ok(());
        }
        let file = match self.file.take() {
            Some(file) => file,
            None => self.create()?,
        };
        let mut group = self.file.insert(file).next_row_group()?;
        for column in &mut self.columns {
            let mut writer = group.next_column()?.context("a column is not in the schema")?;
            column.write(&mut writer)?;
            writer.close()?;
        }
        group.close()?;
        Ok(())
    }

    fn create(&self) -> Result<SerializedFileWriter<Appender>> {
        let fields = self.plan.columns.iter().map(|(name, ty)| ty.schema(name).map(Into::into));
        let fields = fields.collect::<Result<_, _>>()?;
        let schema = ParquetType::group_type_builder("schema").with_fields(fields).build()?;
        let mut properties = WriterProperties::builder().set_compression(Compression::SNAPPY);
        // Times, cycles and addresses have many values, each close to the one before.
        for (name, _) in
            self.plan.columns.iter().filter(|(_, ty)| ty.scalar.physical() == Physical::INT64)
        {
            properties = properties
                .set_column_dictionary_enabled(name.as_str().into(), false)
                .set_column_encoding(name.as_str().into(), Encoding::DELTA_BINARY_PACKED);
        }
        let (file, _) = Replacement::create(&self.path)?;
        Ok(SerializedFileWriter::new(Appender(file), schema.into(), properties.build().into())?)
    }

    /// Ends the file, and returns how many rows it has. With none there is no file, not even that of
    /// an earlier export.
    pub fn close(mut self) -> Result<u64> {
        self.flush()?;
        let closed = match self.file {
            Some(file) => {
                file.into_inner().map_err(anyhow::Error::from).and_then(|file| file.0.commit())
            }
            None if self.path.exists() => fs::remove_file(&self.path).map_err(Into::into),
            None => Ok(()),
        };
        closed.with_context(|| format!("cannot write {}", self.path.display()))?;
        Ok(self.rows)
    }
}
