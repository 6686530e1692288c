//! Checking, after the clock has stopped, that the records are there.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::{BufRead, BufReader};
use std::ops::Range;
use std::path::Path;

pub fn lines(path: &Path, expected: u64) {
    let lines = BufReader::new(fs::File::open(path).unwrap()).lines();
    assert_eq!(
        lines.filter(|line| line.as_ref().unwrap().contains("hfi1_0")).count() as u64,
        expected
    );
}

/// The lines that `ring` prints.
pub fn dump(folder: &Path) -> String {
    tracegate::dump();
    assert_eq!(tracegate::lost(), 0);
    fs::read_to_string(folder.join("stderr")).unwrap()
}

/// The numbers, which must follow each other.
pub fn unbroken(mut numbers: impl Iterator<Item = u64>) -> Range<u64> {
    let first = numbers.next().expect("no record arrived");
    let last = numbers.fold(first, |before, number| {
        assert_eq!(number, before + 1, "a record is missing");
        number
    });
    first..last + 1
}

/// The contents of each stream file of the only process in a CTF trace.
fn stream_files(trace: &Path) -> impl Iterator<Item = Vec<u8>> + use<> {
    let entries = |folder: &Path| fs::read_dir(folder).unwrap().map(Result::unwrap);
    let process = entries(trace).find(|entry| entry.path().is_dir()).unwrap();
    entries(&process.path())
        .filter(|entry| entry.file_name().to_string_lossy().starts_with("stream"))
        .map(|entry| fs::read(entry.path()).unwrap())
}

/// Checks that each of `outputs` has the records with these addresses, or the newest if it is bounded.
/// A file is called `out`.
pub fn addresses(outputs: &str, folder: &Path, all: Range<u64>) {
    const NEWEST: u64 = 10_000;
    let newest = all.end.saturating_sub(NEWEST).max(all.start)..all.end;
    let in_text = |text: &str| {
        let words = text.split([' ', '"', '=']);
        let numbers = words.filter_map(|word| match word.strip_prefix("0x") {
            Some(digits) => u64::from_str_radix(digits, 16).ok(),
            None => word.parse().ok(),
        });
        Vec::from_iter(numbers.filter(|number| *number >= all.start))
    };
    if outputs.contains("ring") {
        let found = in_text(&dump(folder));
        assert!(
            found.ends_with(&Vec::from_iter(newest.clone())) && found.is_empty() == all.is_empty()
        );
    }
    tracegate::set_output("").unwrap();
    let out = folder.join("out");
    if outputs.contains("ctf:") {
        let mut found = BTreeSet::new();
        for bytes in stream_files(&out) {
            let words = bytes.windows(8).map(|it| u64::from_le_bytes(it.try_into().unwrap()));
            found.extend(words.filter(|word| newest.contains(word) || *word == all.start));
        }
        assert!(newest.clone().all(|it| found.contains(&it)) && found.is_empty() == all.is_empty());
    } else if outputs.starts_with("summary") {
        let table = fs::read_to_string(out).unwrap().replace(',', "");
        assert!(table.contains(&(all.end - all.start).to_string()), "{table}");
    } else if outputs.starts_with("hist") {
        let table = fs::read_to_string(out).unwrap();
        let count = |row: &str| row.split_whitespace().rev().nth(2)?.parse::<u64>().ok();
        assert_eq!(table.lines().filter_map(count).sum::<u64>(), all.end - all.start, "{table}");
    } else if !outputs.contains("ring") {
        lines(&out, all.end - all.start);
    }
    assert_eq!(tracegate::lost(), 0);
}

/// For each stream of a CTF trace of `Access` events, the run of sequence numbers in it.
/// babeltrace2, which the tests use, would take minutes over these.
pub fn ctf(trace: &Path) -> Vec<Range<u64>> {
    const HEADER: usize = 152;
    const EVENT: usize = 12 + 8 + 8 + 4 + 4 + 6;
    let word = |bytes: &[u8], at: usize| u64::from_le_bytes(bytes[at..at + 8].try_into().unwrap());

    assert_eq!(tracegate::lost(), 0);
    let mut runs: BTreeMap<u64, BTreeMap<u64, Range<u64>>> = BTreeMap::new();
    for bytes in stream_files(trace) {
        let mut packet = bytes.as_slice();
        while !packet.is_empty() {
            let (content, size) = (word(packet, 48) as usize / 8, word(packet, 56) as usize / 8);
            let run = unbroken(packet[HEADER..content].chunks(EVENT).map(|event| word(event, 12)));
            runs.entry(word(packet, 80)).or_default().insert(word(packet, 64), run);
            packet = &packet[size..];
        }
    }
    runs.into_values().map(|packets| unbroken(packets.into_values().flatten())).collect()
}
