//! Holding a program to the codes that it has released.

use super::snapshot::{Released, Snapshot};
use super::table::{CatalogTable, Row};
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
    let mut faults = program.clashes();
    let text = snapshot.strip_prefix('\u{feff}').unwrap_or(snapshot);
    match Snapshot::read(text) {
        Ok(Snapshot { released, retired }) => {
            for released in &released {
                faults.extend(program.breaks(released));
            }
            for code in &retired {
                faults.extend(program.revives(code));
            }
        }
        Err(flaw) => {
            let ((line, column), message) = (flaw.place(text), flaw.message);
            faults
                .push(format!("cannot read the snapshot: line {line}, column {column}: {message}"));
        }
    }
    if faults.is_empty() { Ok(()) } else { Err(CheckError { faults: faults.join("\n") }) }
}

/// Who claims each code, sorted by code.
struct Program {
    live: Vec<Claim>,
    retired: Vec<Claim>,
}

#[derive(Clone)]
struct Claim {
    /// In upper case, as lookup ignores case.
    code: String,
    /// Of the entry, or of the type that retires the code.
    name: &'static str,
    path: String,
}

impl Program {
    fn gather() -> Self {
        let (mut live, mut retired) = (Vec::new(), Vec::new());
        for row in &Row::coded() {
            let code = row.entry.key().to_ascii_uppercase();
            live.push(Claim { code, name: row.entry.name(), path: row.path() });
        }
        for table in CatalogTable::all() {
            for number in table.retired {
                let code = table.code(*number).to_ascii_uppercase();
                retired.push(Claim { code, name: table.type_name, path: table.path() });
            }
        }
        let by_code = |left: &Claim, right: &Claim| left.code.cmp(&right.code);
        live.sort_by(by_code);
        retired.sort_by(by_code);
        Self { live, retired }
    }

    fn retires(&self, code: &str) -> bool {
        !claims_on(code, &self.retired).is_empty()
    }

    fn clashes(&self) -> Vec<String> {
        let (mut faults, mut rest) = (Vec::new(), &self.live[..]);
        while let [Claim { code, .. }, ..] = rest {
            let users = claims_on(code, rest);
            match (claims_on(code, &self.retired), users) {
                ([Claim { path, .. }, ..], _) => faults.push(format!(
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

    fn breaks(&self, Released { code, name }: &Released) -> Option<String> {
        match claims_on(code, &self.live) {
            [] if self.retires(code) => None,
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

    fn revives(&self, code: &str) -> Option<String> {
        match claims_on(code, &self.live) {
            // If it is in use too, that is a clash, and reported as one.
            _ if self.retires(code) => None,
            [] => Some(format!("{code} has vanished from `retired`; list it again")),
            users => {
                Some(format!("{code} was retired and is now {}; choose a new code", paths(users)))
            }
        }
    }
}

fn claims_on<'a>(code: &str, claims: &'a [Claim]) -> &'a [Claim] {
    let code = code.to_ascii_uppercase();
    let rest = &claims[claims.partition_point(|claim| claim.code < code)..];
    &rest[..rest.partition_point(|claim| claim.code == code)]
}

fn paths(claims: &[Claim]) -> String {
    Vec::from_iter(claims.iter().map(|claim| claim.path.as_str())).join(" and ")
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
