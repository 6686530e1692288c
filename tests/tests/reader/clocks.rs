//! Traces in which the wall clock steps. The steps are added to what real processes stored.

use crate::ordered::{Rounds, record};
use crate::support::{number, process_folder, read_whole};
use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::Path;
use std::time::Duration;
use tempfile::tempdir;
use tracegate_reader::{Cursor, Item, Record, Trace};

const HOUR: i64 = 3_600_000_000_000;

/// A record's monotonic time and its offset to the wall clock.
fn stamp(record: &Record<'_>) -> (u64, i64) {
    record.stamp.as_ref().map(|stamp| (stamp.uptime, stamp.boot as i64)).unwrap()
}

fn wall_time((uptime, offset): (u64, i64)) -> Duration {
    Duration::from_nanos(uptime.wrapping_add_signed(offset))
}

fn stamps(path: impl AsRef<Path>) -> Vec<(u64, i64)> {
    read_whole(Trace::open(path).unwrap().query(), stamp)
}

fn add_step(path: impl AsRef<Path>, from: u64, offset: i64) {
    let metadata = process_folder(path).join("metadata");
    let mut file = OpenOptions::new().append(true).open(metadata).unwrap();
    writeln!(file, "/* tracegate: {{\"wall_clock\":[{from},{offset}]}} */").unwrap();
}

#[test]
fn times_follow_the_steps_and_so_do_ranges_and_tails() {
    for hours in [[1, 2], [-1, -2], [1, 0], [-1, 1]] {
        let folder = record("ctf:trace", "steps 30000");
        let mut expected = stamps(&folder);
        let initial = expected[0].1;
        let steps = [(expected[5000].0, hours[0]), (expected[20_000].0, hours[1])];
        for (from, hours) in steps {
            let later = expected.iter_mut().filter(|(uptime, _)| *uptime >= from);
            later.for_each(|(_, offset)| *offset = initial + hours * HOUR);
        }
        for (from, hours) in steps.into_iter().rev() {
            add_step(&folder, from, initial + hours * HOUR);
        }
        assert!(stamps(&folder) == expected);

        let trace = Trace::open(&folder).unwrap();
        for count in [1, 12_000] {
            assert!(read_whole(trace.query().last(count), stamp) == expected[30_000 - count..]);
        }
        for ends in [[100, 6000], [6000, 25_000], [100, 25_000], [21_000, 22_000]] {
            let mut ends = ends.map(|position| wall_time(expected[position]));
            ends.sort();
            let is_within = |stamp: &(u64, i64)| (ends[0]..=ends[1]).contains(&wall_time(*stamp));
            let within = Vec::from_iter(expected.iter().copied().filter(is_within));
            let query = trace.query().since(ends[0]).until(ends[1]);
            assert!(read_whole(query.clone(), stamp) == within);
            assert_eq!(read_whole(query.last(3), stamp), within[within.len() - 3..]);
        }
    }
}

#[test]
fn a_follower_sees_a_step_that_comes_later() {
    fn catch_up(cursor: &mut Cursor, count: usize) -> Vec<(u64, i64)> {
        let mut stamps = Vec::new();
        while stamps.len() < count {
            match cursor.next().unwrap() {
                Item::Record(record) => stamps.push(stamp(&record)),
                Item::Loss(loss) => panic!("{loss}"),
                _ => {}
            }
        }
        stamps
    }
    let folder = tempdir().unwrap();
    let mut rounds = Rounds::start(&folder, "ctf:trace", 10);
    let mut cursor = Trace::open(&folder).unwrap().query().follow().unwrap();
    let (last, offset) = catch_up(&mut cursor, 10)[9];
    add_step(&folder, last + 1, offset + HOUR);
    rounds.play_another();
    assert!(catch_up(&mut cursor, 10).iter().all(|stamp| stamp.1 == offset + HOUR));
}

/// Two processes take turns for three rounds. Only the second sees the clock step back an hour, from
/// its second round on. Returns the process and the round of each merged record.
fn merged_turns(change_second: impl FnOnce(&Path)) -> Vec<(usize, u64)> {
    let folder = tempdir().unwrap();
    let mut processes = ["ctf:a", "ctf:b"].map(|outputs| Rounds::start(&folder, outputs, 3));
    for _ in 1..3 {
        processes.iter_mut().for_each(Rounds::play_another);
    }
    drop(processes);
    let second = folder.path().join("b");
    let (from, offset) = stamps(&second)[3];
    add_step(&second, from, offset - HOUR);
    change_second(&process_folder(&second).join("metadata"));
    let trace = Trace::open_all([folder.path().join("a"), second]).unwrap();
    let mut cursor = trace.query().cursor().unwrap();
    let mut turns = Vec::new();
    while let Some(Item::Record(record)) = cursor.next() {
        let round = number(&record, "seq") / 3;
        drop(record);
        turns.push((cursor.process_index(), round));
    }
    let all = read_whole(trace.query(), stamp);
    assert_eq!(read_whole(trace.query().last(4), stamp), all[14..]);
    turns.dedup();
    turns
}

#[test]
#[cfg(target_os = "linux")]
fn processes_of_one_boot_merge_by_the_monotonic_clock() {
    assert_eq!(merged_turns(|_| {}), [(0, 0), (1, 0), (0, 1), (1, 1), (0, 2), (1, 2)]);
}

#[test]
fn processes_of_different_boots_merge_by_the_wall_clock() {
    let change_boot = |metadata: &Path| {
        let text = fs::read_to_string(metadata).unwrap();
        fs::write(metadata, text.replace("tracegate_boot_id = \"", "tracegate_boot_id = \"0"))
            .unwrap();
    };
    assert_eq!(merged_turns(change_boot), [(0, 0), (1, 0), (1, 1), (1, 2), (0, 1), (0, 2)]);
}
