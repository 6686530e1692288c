//! The program's entries and retired codes, in an order that does not depend on the linker.

use crate::table::{CATALOGS, Row};
use alloc::string::String;
use alloc::vec::Vec;

pub(super) fn sorted() -> Vec<Row> {
    let mut rows: Vec<Row> = CATALOGS.iter().flat_map(|table| table.rows()).collect();
    rows.sort_by_key(|row| row.order());
    rows
}

/// The rows that have a code, which is then their entry's `key`.
pub(super) fn coded() -> Vec<Row> {
    let mut rows = sorted();
    rows.truncate(rows.partition_point(|row| row.entry.code().is_some()));
    rows
}

pub(super) fn retired_codes() -> Vec<String> {
    let tables = CATALOGS.iter();
    let mut codes: Vec<String> =
        tables.flat_map(|table| table.retired.iter().map(|number| table.code(*number))).collect();
    codes.sort();
    codes.dedup();
    codes
}
