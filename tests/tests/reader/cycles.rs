//! The merge by cycle, of threads that took over each other's streams.

use crate::ordered::{ordered, record};
use crate::support::{number, process_folder, read, read_whole};
use std::fs;
use tempfile::tempdir;
use tracegate_reader::{Order, Record, Trace};
use tracegate_tests::Runner;

const BOTH_CLOCKS: &str = "ctf:cycles[clock=cycle], ctf:times";

fn thread_and_seq(record: &Record<'_>) -> (String, u64) {
    (record.thread().unwrap().into(), number(record, "seq"))
}

#[test]
fn threads_that_share_a_stream_stay_apart_and_ties_go_by_rank_unit_and_name() {
    // The larger count takes several files.
    for count in [3, 10_000] {
        let folder = tempdir().unwrap();
        for rank in ["1", "0"] {
            let mut program = ordered(&folder, BOTH_CLOCKS, &format!("turns {count}"));
            program.env("RANK", rank).env("WORLD_SIZE", "2").succeeds();
        }
        let ties = [(0, "d"), (0, "b"), (0, "c"), (1, "d"), (1, "b"), (1, "c")];
        let in_cycle = |seq| ties.map(|(rank, thread)| (rank, (thread.to_owned(), seq)));
        let expected = Vec::from_iter((0..count).flat_map(in_cycle));
        for name in ["cycles", "times"] {
            let trace = Trace::open(folder.path().join(name)).unwrap();
            let query = trace.query().order(Order::Cycle);
            let take = |record: &Record<'_>| (record.rank().unwrap(), thread_and_seq(record));
            assert!(read_whole(query.clone(), take) == expected, "{name}");
            assert_eq!(read_whole(query.last(8), take), expected[expected.len() - 8..]);
        }
    }
}

#[test]
fn each_of_many_short_threads_goes_by_its_own_highest_cycle() {
    let folder = record(BOTH_CLOCKS, "short-threads 1000");
    let mut expected = Vec::new();
    for number in 0..1000 {
        for (highest, seq) in [0, 5, 5, 5, 9].into_iter().zip(0..) {
            expected.push((number * 37 % 101 + highest, (format!("{number:05}"), seq)));
        }
    }
    expected.sort();
    let expected = Vec::from_iter(expected.into_iter().map(|(_, record)| record));
    for name in ["cycles", "times"] {
        let trace = Trace::open(folder.path().join(name)).unwrap();
        let query = trace.query().order(Order::Cycle);
        assert!(read_whole(query.clone(), thread_and_seq) == expected, "{name}");
        assert!(read_whole(query.last(700), thread_and_seq) == expected[4300..], "{name}");
    }
}

#[test]
fn a_missing_file_is_reported_once_however_the_threads_divide_it() {
    let folder = record("ctf:trace", "short-threads 3000");
    fs::remove_file(process_folder(&folder).join("stream0-1")).unwrap();
    let trace = Trace::open(&folder).unwrap();
    let [by_time, by_cycle] = [Order::Time, Order::Cycle].map(|order| {
        let (mut records, losses) = read(trace.query().order(order), thread_and_seq);
        records.sort();
        (records, Vec::from_iter(losses.iter().map(ToString::to_string)))
    });
    assert_eq!(by_cycle.1.len(), 1, "{:?}", by_cycle.1);
    assert!(by_cycle == by_time);
}

#[test]
fn a_wrapped_ring_tells_from_which_time_or_cycle_it_is_complete() {
    let outputs = "ctf:cycles[clock=cycle, last=64K], ctf:times[last=64K]";
    let folder = record(outputs, "steps 20000");
    let [cycles, times] =
        ["cycles", "times"].map(|name| Trace::open(folder.path().join(name)).unwrap());
    let first_cycle = read_whole(cycles.query(), |record| number(record, "seq"))[0];
    assert_eq!(cycles.processes()[0].complete_since_cycle(), Some(first_cycle + 1));
    assert_eq!(cycles.processes()[0].complete_since(), None);
    let all = read_whole(times.query(), |record| record.time().unwrap());
    assert_eq!(times.processes()[0].complete_since(), Some(all[0]));
    assert_eq!(times.processes()[0].record_times(), Some(all[0]..=all[all.len() - 1]));

    let unwrapped = record("ctf:times[last=64K]", "steps 20");
    assert_eq!(Trace::open(&unwrapped).unwrap().processes()[0].complete_since(), None);
}
