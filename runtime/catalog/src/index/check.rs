//! Checks that a program's codes are unique, and that released ones keep their meaning.

use super::rows;
use super::snapshot::{ReleasedCode, Snapshot};
use crate::table::{CATALOGS, CatalogTable, Row};
use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::error::Error;
use core::fmt;

/// Checks the program's codes against each other and against `snapshot`, an earlier
/// [`json`](crate::json()). Call it from a test.
///
/// New codes, newly retired codes and new wording pass.
///
/// # Errors
///
/// The error lists every code that two entries share, that has vanished without being retired, that
/// has changed its name, or that was retired and is in use again. For a damaged snapshot it gives
/// the line and column.
pub fn check(snapshot: &str) -> Result<(), CheckError> {
    let (codes, unused) = (program_codes(), Uses::default());
    let uses = |code: &str| codes.get(&code.to_ascii_uppercase()).unwrap_or(&unused);
    let mut faults = Vec::from_iter(codes.iter().filter_map(|(code, uses)| uses.conflict(code)));
    let text = snapshot.strip_prefix('\u{feff}').unwrap_or(snapshot);
    match Snapshot::read(text) {
        Ok(Snapshot { released, retired }) => {
            faults.extend(released.iter().filter_map(|old| uses(&old.code).check_released(old)));
            faults.extend(retired.iter().filter_map(|code| uses(code).check_retired(code)));
        }
        Err(error) => {
            let ((line, column), message) = (error.line_and_column(text), error.message);
            let place = format!("line {line}, column {column}");
            faults.push(format!("cannot read the snapshot: {place}: {message}"));
        }
    }
    if faults.is_empty() { Ok(()) } else { Err(CheckError { faults: faults.join("\n") }) }
}

/// How the program uses one code.
#[derive(Default)]
struct Uses {
    /// The entries that have the code.
    rows: Vec<Row>,
    /// The first type that lists it as retired.
    retired_by: Option<&'static CatalogTable>,
}

/// The program's live and retired codes. They are in upper case, because lookup ignores case.
fn program_codes() -> BTreeMap<String, Uses> {
    let mut codes = BTreeMap::<String, Uses>::new();
    for row in rows::coded() {
        codes.entry(row.entry.key().to_ascii_uppercase()).or_default().rows.push(row);
    }
    for table in CATALOGS.iter() {
        for number in table.retired {
            let uses = codes.entry(table.code(*number).to_ascii_uppercase()).or_default();
            uses.retired_by.get_or_insert(table);
        }
    }
    codes
}

impl Uses {
    /// Describes the fault if the code is used twice, or is both used and retired.
    fn conflict(&self, code: &str) -> Option<String> {
        let users = self.paths()?;
        let Some(path) = self.retired_by.map(CatalogTable::path) else {
            let is_shared = self.rows.len() > 1;
            return is_shared
                .then(|| format!("{code} is shared by {users}; give each its own code"));
        };
        Some(format!("{code} is retired by {path} but used by {users}; choose a new code"))
    }

    /// Describes the fault if a released code has vanished or changed its name.
    fn check_released(&self, ReleasedCode { code, name }: &ReleasedCode) -> Option<String> {
        Some(match self.paths() {
            None if self.retired_by.is_some() => return None,
            None => format!("{code} ({name}) has vanished; restore it, or list it in `retired`"),
            Some(_) if self.rows.iter().any(|row| row.entry.name() == name) => return None,
            Some(users) => {
                format!(
                    "{code} was {name} and is now {users}; restore the name, or retire the code"
                )
            }
        })
    }

    /// Describes the fault if a code that was retired no longer is. If it is both retired and in use,
    /// `conflict` reports that.
    fn check_retired(&self, code: &str) -> Option<String> {
        self.retired_by.is_none().then(|| match self.paths() {
            None => format!("{code} has vanished from `retired`; list it again"),
            Some(users) => format!("{code} was retired and is now {users}; choose a new code"),
        })
    }

    /// The paths of the entries, if there are any.
    fn paths(&self) -> Option<String> {
        self.rows.iter().map(|row| row.path()).reduce(|all, path| all + " and " + &path)
    }
}

/// Why [`check`] failed: a line for each fault.
#[derive(Clone, PartialEq, Eq)]
pub struct CheckError {
    faults: String,
}

impl fmt::Display for CheckError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.faults)
    }
}

/// The same as `Display`, because a test that unwraps the error prints this.
impl fmt::Debug for CheckError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Error for CheckError {}
