//! Checks that a program's codes are unique, and that released ones keep their meaning.

use super::rows;
use super::snapshot::{ReleasedCode, Snapshot};
use crate::table::CATALOGS;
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
    let codes = Codes::of_program();
    let mut faults = codes.conflicts();
    let text = snapshot.strip_prefix('\u{feff}').unwrap_or(snapshot);
    match Snapshot::read(text) {
        Ok(Snapshot { released, retired }) => {
            for released in &released {
                faults.extend(codes.check_released(released));
            }
            for code in &retired {
                faults.extend(codes.check_retired(code));
            }
        }
        Err(error) => {
            let ((line, column), message) = (error.line_and_column(text), error.message);
            faults
                .push(format!("cannot read the snapshot: line {line}, column {column}: {message}"));
        }
    }
    if faults.is_empty() { Ok(()) } else { Err(CheckError { faults: faults.join("\n") }) }
}

/// The program's live and retired codes, each sorted by code.
struct Codes {
    live: Vec<CodeUse>,
    retired: Vec<CodeUse>,
}

/// One use of a code: by an entry, or in a type's list of retired codes.
struct CodeUse {
    /// The code in upper case, because lookup ignores case.
    code: String,
    /// The name of the entry, or of the type that retires the code.
    name: &'static str,
    path: String,
}

impl Codes {
    fn of_program() -> Self {
        let (mut live, mut retired) = (Vec::new(), Vec::new());
        for row in &rows::coded() {
            let code = row.entry.key().to_ascii_uppercase();
            live.push(CodeUse { code, name: row.entry.name(), path: row.path() });
        }
        for table in CATALOGS.iter() {
            for number in table.retired {
                let code = table.code(*number).to_ascii_uppercase();
                retired.push(CodeUse { code, name: table.type_name, path: table.path() });
            }
        }
        let by_code = |left: &CodeUse, right: &CodeUse| left.code.cmp(&right.code);
        live.sort_by(by_code);
        retired.sort_by(by_code);
        Self { live, retired }
    }

    fn is_retired(&self, code: &str) -> bool {
        !uses_of(code, &self.retired).is_empty()
    }

    /// Describes each code that is used twice, or is both used and retired.
    fn conflicts(&self) -> Vec<String> {
        let (mut faults, mut rest) = (Vec::new(), &self.live[..]);
        while let [CodeUse { code, .. }, ..] = rest {
            let users = uses_of(code, rest);
            match (uses_of(code, &self.retired), users) {
                ([CodeUse { path, .. }, ..], _) => faults.push(format!(
                    "{code} is retired by {path} but used by {}; choose a new code",
                    paths(users),
                )),
                ([], [_]) => {}
                ([], _) => faults
                    .push(format!("{code} is shared by {}; give each its own code", paths(users))),
            }
            rest = &rest[users.len()..];
        }
        faults
    }

    /// Describes the fault if a released code has vanished or changed its name.
    fn check_released(&self, ReleasedCode { code, name }: &ReleasedCode) -> Option<String> {
        match uses_of(code, &self.live) {
            [] if self.is_retired(code) => None,
            [] => {
                Some(format!("{code} ({name}) has vanished; restore it, or list it in `retired`"))
            }
            users if users.iter().any(|user| user.name == name) => None,
            users => Some(format!(
                "{code} was {name} and is now {}; restore the name, or retire the code",
                paths(users),
            )),
        }
    }

    /// Describes the fault if a code that was retired no longer is.
    fn check_retired(&self, code: &str) -> Option<String> {
        match uses_of(code, &self.live) {
            // If it is in use too, `conflicts` reports that.
            _ if self.is_retired(code) => None,
            [] => Some(format!("{code} has vanished from `retired`; list it again")),
            users => {
                Some(format!("{code} was retired and is now {}; choose a new code", paths(users)))
            }
        }
    }
}

/// The part of `uses`, which is sorted, that has this code.
fn uses_of<'a>(code: &str, uses: &'a [CodeUse]) -> &'a [CodeUse] {
    let code = code.to_ascii_uppercase();
    let rest = &uses[uses.partition_point(|used| used.code < code)..];
    &rest[..rest.partition_point(|used| used.code == code)]
}

fn paths(uses: &[CodeUse]) -> String {
    Vec::from_iter(uses.iter().map(|used| used.path.as_str())).join(" and ")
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
