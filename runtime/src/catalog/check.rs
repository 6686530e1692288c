//! Holding a program to the codes that it has released.

use super::snapshot::{Released, Snapshot};
use super::table::{CatalogTable, Row};
use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::error::Error;
use core::fmt;

/// Checks the program's codes against each other and against `snapshot`, an earlier
/// [`json`](super::json()). Call it from a test.
///
/// New codes, newly retired codes and new wording pass.
///
/// # Errors
///
/// The error lists every code that two entries share, that has vanished without being retired, that
/// has changed its name, or that was retired and is in use again. For a damaged snapshot it gives
/// the line and column.
pub fn check(snapshot: &str) -> Result<(), CheckError> {
    let program = Program::gather();
    let mut faults: Vec<String> = program.clashes().collect();
    let text = snapshot.strip_prefix('\u{feff}').unwrap_or(snapshot);
    match Snapshot::read(text) {
        Ok(Snapshot { released, retired }) => {
            faults.extend(released.iter().filter_map(|released| program.breaks(released)));
            faults.extend(retired.iter().filter_map(|code| program.revives(code)));
        }
        Err(flaw) => {
            let ((line, column), message) = (flaw.place(text), flaw.message);
            faults
                .push(format!("cannot read the snapshot: line {line}, column {column}: {message}"));
        }
    }
    if faults.is_empty() { Ok(()) } else { Err(CheckError { faults }) }
}

/// Who claims each code. The keys are in upper case, as lookup ignores case.
#[derive(Default)]
struct Program {
    live: BTreeMap<String, Vec<Row>>,
    retired: BTreeMap<String, &'static CatalogTable>,
}

impl Program {
    fn gather() -> Self {
        let mut program = Self::default();
        for (code, row) in Row::coded() {
            program.live.entry(code.to_ascii_uppercase()).or_default().push(row);
        }
        for table in CatalogTable::all() {
            let codes = table.retired_codes();
            program.retired.extend(codes.map(|code| (code.to_ascii_uppercase(), table)));
        }
        program
    }

    fn users_of(&self, code: &str) -> &[Row] {
        self.live.get(&code.to_ascii_uppercase()).map_or(&[], Vec::as_slice)
    }

    fn retires(&self, code: &str) -> bool {
        self.retired.contains_key(&code.to_ascii_uppercase())
    }

    fn clashes(&self) -> impl Iterator<Item = String> {
        self.live.iter().filter_map(|(code, rows)| match self.retired.get(code) {
            Some(table) => Some(format!(
                "{code} is retired by {} but used by {}; choose a new code",
                table.path(),
                paths(rows),
            )),
            None if rows.len() > 1 => {
                Some(format!("{code} is shared by {}; give each its own code", paths(rows)))
            }
            None => None,
        })
    }

    fn breaks(&self, Released { code, name }: &Released) -> Option<String> {
        match self.users_of(code) {
            [] if self.retires(code) => None,
            [] => {
                Some(format!("{code} ({name}) has vanished; restore it, or list it in `retired`"))
            }
            rows if rows.iter().any(|row| row.entry.name() == name) => None,
            rows => Some(format!(
                "{code} was {name} and is now {}; restore the name, or retire the code",
                paths(rows),
            )),
        }
    }

    fn revives(&self, code: &str) -> Option<String> {
        match self.users_of(code) {
            // If it is in use too, that is a clash, and reported as one.
            _ if self.retires(code) => None,
            [] => Some(format!("{code} has vanished from `retired`; list it again")),
            rows => {
                Some(format!("{code} was retired and is now {}; choose a new code", paths(rows)))
            }
        }
    }
}

fn paths(rows: &[Row]) -> String {
    rows.iter().map(|row| row.path()).collect::<Vec<_>>().join(" and ")
}

/// Why [`check`] failed: a line for each fault.
#[derive(Clone, PartialEq, Eq)]
pub struct CheckError {
    faults: Vec<String>,
}

impl fmt::Display for CheckError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.faults.join("\n"))
    }
}

/// The same as `Display`, because a test that unwraps the error prints this.
impl fmt::Debug for CheckError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Error for CheckError {}
