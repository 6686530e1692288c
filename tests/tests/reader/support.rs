//! Recording traces, and reading them back.

use crate::outputs::Outputs;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use tempfile::{TempDir, tempdir};
use tracegate_core::record::{Kind, Record, Stamp};
use tracegate_core::site::{CategorySet, Location, Metadata, Site, SiteKind};
use tracegate_core::value::{Type, Value};
use tracegate_reader::{Loss, Query, Trace};
use tracegate_tests::Runner;

/// The `recorded` program, in `folder`.
pub fn recorded(folder: impl AsRef<Path>, outputs: &str, scenario: &str) -> Command {
    let mut command = tracegate_tests::command(env!("CARGO_BIN_EXE_recorded"));
    command.args(scenario.split(' ')).env("TRACEGATE_OUT", outputs).current_dir(folder);
    command
}

/// A folder in which a scenario has written to these outputs.
pub fn record(outputs: &str, scenario: &str) -> TempDir {
    let folder = tempdir().unwrap();
    recorded(&folder, outputs, scenario).succeeds();
    folder
}

pub fn sample(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("samples").join(name)
}

/// The folder of the first process under `path`.
pub fn process_folder(path: impl AsRef<Path>) -> PathBuf {
    Trace::open(path).unwrap().processes()[0].path().into()
}

/// What `take` makes of each record, and what could not be read.
pub fn read<T>(query: Query<'_>, take: impl Fn(&Record<'_>) -> T) -> (Vec<T>, Vec<Loss>) {
    let mut taken = Vec::new();
    let losses = query.for_each(|record| taken.push(take(record))).unwrap();
    (taken, losses)
}

/// The same for a query that must lose nothing.
#[track_caller]
pub fn read_whole<T>(query: Query<'_>, take: impl Fn(&Record<'_>) -> T) -> Vec<T> {
    let (taken, losses) = read(query, take);
    assert!(losses.is_empty(), "{losses:?}");
    taken
}

#[track_caller]
pub fn messages(query: Query<'_>) -> Vec<String> {
    read_whole(query, |record| record.message().into_owned())
}

pub fn number(record: &Record<'_>, field: &str) -> u64 {
    record.field(field).and_then(Value::as_u64).unwrap()
}

/// What the output `text` or `jsonl` prints for a query's records.
#[track_caller]
pub fn printed(query: Query<'_>, output: &str) -> String {
    let folder = tempdir().unwrap();
    let path = folder.path().join("printed");
    let mut outputs = Outputs::open(&format!("{output}:{}[buffered]", path.display()), 0);
    let losses = query.for_each(|record| outputs.write(record)).unwrap();
    assert!(losses.is_empty(), "{losses:?}");
    outputs.close();
    fs::read_to_string(path).unwrap()
}

#[track_caller]
pub fn assert_same_lines(actual: &str, expected: &str) {
    actual.lines().zip(expected.lines()).for_each(|(a, b)| assert_eq!(a, b));
    assert_eq!(actual.len(), expected.len());
}

/// Makes an event's site while the program runs, as the bridges from other logging crates do.
pub fn new_site(fields: &'static Type) -> &'static Site {
    let location = Location { file: "made.rs", line: 1, module: "made" };
    let unnamed = Metadata::unnamed(CategorySet::NONE, location);
    let metadata = Box::leak(Box::new(Metadata { name: Some("event"), fields, ..unnamed }));
    Box::leak(Box::new(Site::described(SiteKind::Event, Some(metadata), location, "make")))
}

/// Writes an event with each site and its fields, 10 seconds after the time `boot`. The folder gets
/// the trace `trace`, and the live outputs `text` and `jsonl`.
pub fn store(events: &[(&'static Site, Vec<u8>)], boot: u64) -> TempDir {
    let folder = tempdir().unwrap();
    let list = "ctf:@/trace, text:@/text[buffered], jsonl:@/jsonl[buffered]";
    let mut outputs = Outputs::open(&list.replace('@', folder.path().to_str().unwrap()), boot);
    for ((site, bytes), uptime) in events.iter().zip(10_000_000_000..) {
        let stamp = Stamp {
            has_time: true,
            uptime,
            boot,
            steady_offset: boot,
            thread: "t".into(),
            tid: 1,
            rank: None,
        };
        let record = Record::new(site, Kind::Event, Value::new(site.metadata().fields, bytes));
        outputs.write(&Record { stamp: Some(stamp), ..record });
    }
    outputs.close();
    folder
}
