//! Pages of zeros, as a power cut leaves them.

use crate::ordered::record;
use crate::support::{number, process_folder, read, read_whole};
use std::collections::BTreeSet;
use std::fs;
use std::ops::Range;
use std::path::Path;
use tracegate_reader::{Record, Trace};

const PAGE: usize = 4096;
const CLOCKS: [&str; 2] = ["ctf:trace", "ctf:trace[clock=cycle]"];

fn outline(record: &Record<'_>) -> (Option<u64>, u64, u64) {
    (record.stamp.as_ref().map(|stamp| stamp.tid), number(record, "seq"), number(record, "check"))
}

/// Fills each of these ranges of a file with zeros in turn, and checks that no record is invented
/// and that none is missing without a loss. Returns how often there was a loss.
fn zero_in_turn(folder: &Path, file: &str, ranges: impl Iterator<Item = Range<usize>>) -> usize {
    let path = process_folder(folder).join(file);
    let original = fs::read(&path).unwrap();
    let whole = BTreeSet::from_iter(read_whole(Trace::open(folder).unwrap().query(), outline));
    let mut reported = 0;
    for range in ranges.take_while(|range| range.end <= original.len()) {
        let mut bytes = original.clone();
        bytes[range.clone()].fill(0);
        fs::write(&path, bytes).unwrap();
        let (records, losses) = read(Trace::open(folder).unwrap().query(), outline);
        let invented = records.iter().find(|record| !whole.contains(record));
        assert_eq!(invented, None, "{range:?}");
        assert_eq!(records.len() == whole.len(), losses.is_empty(), "{range:?}");
        reported += usize::from(!losses.is_empty());
    }
    fs::write(&path, original).unwrap();
    reported
}

fn blocks(size: usize, numbers: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    numbers.map(move |number| number * size..(number + 1) * size)
}

#[test]
fn no_record_is_invented_wherever_the_zeros_lie() {
    for outputs in CLOCKS {
        for scenario in ["steps 1200", "without-cycles 1200", "short-threads 120"] {
            let folder = record(outputs, scenario);
            assert_eq!(zero_in_turn(folder.path(), "stream0-0", blocks(PAGE, 0..7)), 7);
            assert_eq!(zero_in_turn(folder.path(), "stream0-0", blocks(3 * PAGE, 1..2)), 1);
        }
        let folder = record(outputs, "steps 1000");
        assert_eq!(zero_in_turn(folder.path(), "stream0-0", blocks(512, 1..20)), 19);
    }
}

#[test]
fn zeros_are_found_where_one_read_ends_and_the_next_begins() {
    for outputs in CLOCKS {
        let folder = record(outputs, "steps 22000");
        assert_eq!(zero_in_turn(folder.path(), "stream0-4", blocks(PAGE, 63..66)), 3);
    }
}

#[test]
fn the_records_before_the_zeros_are_kept() {
    let folder = record("ctf:trace", "steps 800");
    let path = process_folder(&folder).join("stream0-0");
    let mut bytes = fs::read(&path).unwrap();
    bytes[2 * PAGE..].fill(0);
    fs::write(&path, bytes).unwrap();
    let (numbers, losses) =
        read(Trace::open(&folder).unwrap().query(), |record| number(record, "seq"));
    // The header takes 152 bytes, and a record 36.
    assert!(numbers.into_iter().eq(0..(2 * PAGE as u64 - 152) / 36));
    assert!(losses.len() == 1 && losses[0].to_string().contains("zeros"), "{losses:?}");
}

#[test]
fn records_that_really_hold_zeros_are_read() {
    for outputs in CLOCKS {
        let folder = record(outputs, "zero-pages 200");
        let sizes = read_whole(Trace::open(&folder).unwrap().query(), |record| {
            record.message().matches('0').count()
        });
        assert!(sizes.len() == 200 && sizes.iter().all(|size| *size >= 8000));

        let folder = record(outputs, "zero-records 40500");
        let numbers =
            read_whole(Trace::open(&folder).unwrap().query(), |record| number(record, "seq"));
        assert!(numbers.into_iter().eq((0..40_500).map(|seq| seq / 1000 % 2)));
    }
}

#[test]
fn zeros_in_the_metadata_are_reported() {
    let folder = record("ctf:trace", "steps 10");
    let path = process_folder(&folder).join("metadata");
    let mut bytes = fs::read(&path).unwrap();
    bytes.extend([0; PAGE]);
    fs::write(&path, bytes).unwrap();
    let (records, losses) = read(Trace::open(&folder).unwrap().query(), |_| ());
    assert!(records.len() == 10 && losses[0].to_string().contains("zeros"), "{losses:?}");
}
