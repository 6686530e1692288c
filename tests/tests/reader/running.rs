//! Traces that are read while they are written, and after a kill.

use crate::support::{number, read, read_whole, recorded};
use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::Child;
use std::time::Duration;
use tempfile::tempdir;
use tracegate_reader::{Cursor, Item, Record, Trace};
use tracegate_tests::Runner;

/// The scenario `race`, which is killed when this is dropped.
struct Race(Child);

impl Race {
    fn start(folder: &Path, last: &str) -> Self {
        let mut program = recorded(folder, &format!("ctf:trace[last={last}]"), "race");
        let mut race = Self(program.spawn().unwrap());
        assert_eq!(BufReader::new(race.0.stdout.as_mut().unwrap()).lines().take(2).count(), 2);
        race
    }
}

impl Race {
    /// Waits until each thread has made `more` records than it has now.
    fn wait_for(&mut self, folder: &Path, more: u64) {
        let trace = Trace::open(folder).unwrap();
        for thread in ["first", "second"] {
            let query = trace.query().spec(&format!("[thread == {thread}]")).last(1);
            let newest = || read(query.clone(), |record| number(record, "seq")).0.pop();
            let mut goal = None;
            while newest().is_none_or(|seq| seq < *goal.get_or_insert(seq + more)) {
                assert!(self.0.try_wait().unwrap().is_none());
            }
        }
    }
}

impl Drop for Race {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

/// Checks that each thread's records are whole and follow each other, but for the reported gaps.
#[derive(Default)]
struct Laps {
    /// Each thread's last number, and whether a gap has been reported since.
    threads: BTreeMap<String, (u64, bool)>,
    records: usize,
    gaps: usize,
}

impl Laps {
    /// Reads up to `most` records, or until the cursor ends or is idle.
    fn read(&mut self, cursor: &mut Cursor, most: usize) {
        let end = self.records.saturating_add(most);
        while self.records < end {
            match cursor.next() {
                Some(Item::Record(record)) => self.check(&record),
                Some(Item::Loss(loss)) => {
                    assert!(!loss.is_damage(), "{loss}");
                    let text = loss.to_string();
                    let thread = text.split('`').nth(1).and_then(|it| self.threads.get_mut(it));
                    thread.into_iter().for_each(|(_, is_in_gap)| *is_in_gap = true);
                    self.gaps += 1;
                }
                _ => return,
            }
        }
    }

    fn check(&mut self, record: &Record<'_>) {
        let (seq, digits) = (number(record, "seq"), record.field("digits").unwrap().as_str());
        assert_eq!(number(record, "inverse"), !seq);
        assert_eq!(digits, Some(&"0123456789"[seq as usize % 11..]));
        let thread = record.thread().unwrap().into();
        if let Some((before, is_in_gap)) = self.threads.insert(thread, (seq, false)) {
            assert!(seq > before, "{seq} repeats");
            assert!(seq == before + 1 || is_in_gap, "from {before} to {seq}, in silence");
        }
        self.records += 1;
    }

    fn of(mut cursor: Cursor) -> Self {
        let mut laps = Self::default();
        laps.read(&mut cursor, usize::MAX);
        laps
    }
}

#[test]
fn a_ring_is_followed_to_its_last_record_and_each_gap_is_reported() {
    for (last, laps_in_ring) in [("4M", 120_000), ("16K", 500)] {
        let folder = tempdir().unwrap();
        let mut race = Race::start(folder.path(), last);
        let trace = Trace::open(&folder).unwrap();
        let (mut cursor, mut laps) = (trace.query().follow().unwrap(), Laps::default());
        for _ in 0..40 {
            laps.read(&mut cursor, 2000);
        }
        // The writers overtake the reader.
        race.wait_for(folder.path(), 2 * laps_in_ring);
        laps.read(&mut cursor, 2000);
        drop(race);
        // The first end may have been seen before the kill.
        (0..2).for_each(|_| laps.read(&mut cursor, usize::MAX));
        assert!(laps.gaps >= 2);
        let killed = Laps::of(Trace::open(&folder).unwrap().query().cursor().unwrap());
        assert_eq!((killed.gaps, killed.threads.len()), (0, 2));
        assert_eq!(laps.threads, killed.threads);
    }
}

#[test]
fn the_last_records_of_a_ring_are_read_while_it_turns_and_after_a_kill() {
    let folder = tempdir().unwrap();
    let mut race = Race::start(folder.path(), "4M");
    let last =
        |count| Laps::of(Trace::open(&folder).unwrap().query().last(count).cursor().unwrap());
    race.wait_for(folder.path(), 120_000);
    for _ in 0..5 {
        let laps = last(200);
        assert_eq!((laps.records, laps.gaps), (200, 0));
    }
    drop(race);
    let trace = Trace::open(&folder).unwrap();
    let take = |record: &Record<'_>| (record.time(), number(record, "seq"));
    let all = read_whole(trace.query(), take);
    for count in [0, 1, 200, 60_000] {
        assert!(read_whole(trace.query().last(count), take) == all[all.len() - count..]);
    }
}

#[test]
fn a_trace_reads_whole_after_a_kill_at_any_moment() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..30 {
        let folder = tempdir().unwrap();
        let race = Race::start(folder.path(), "4K");
        std::thread::sleep(Duration::from_micros(rng.u64(..5000)));
        drop(race);
        let laps = Laps::of(Trace::open(&folder).unwrap().query().cursor().unwrap());
        assert_eq!((laps.gaps, laps.threads.len()), (0, 2));
    }
}

#[test]
fn following_finds_new_processes_with_their_threads_and_events() {
    let folder = tempdir().unwrap();
    recorded(&folder, "ctf:trace", "ticks 1").succeeds();
    let mut cursor = Trace::open(&folder).unwrap().query().follow().unwrap();
    let mut followed = Vec::new();
    for scenario in ["ticks 5000", "sample", "stages"] {
        let mut program = recorded(&folder, "ctf:trace", scenario).spawn().unwrap();
        // Of two ends after its exit, the second has seen all that it wrote.
        let mut ends = 0;
        while ends < 2 {
            match cursor.next().unwrap() {
                Item::Record(record) => followed.push((record.time(), record.message().into())),
                Item::Loss(loss) => panic!("{loss}"),
                _ => ends += usize::from(program.try_wait().unwrap().is_some()),
            }
        }
        assert!(program.wait().unwrap().success());
    }
    let trace = Trace::open_run([&folder], tracegate_reader::Run::All).unwrap();
    let (mut all, _) = read(trace.query(), |it| (it.time(), it.message().into_owned()));
    all.sort();
    followed.sort();
    assert!(all.len() > 15_000 && followed == all);
}
