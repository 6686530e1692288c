//! `tracegate list`.

use crate::support::{Folder, assert_has, scene, squeezed};

#[test]
fn it_has_the_processes_with_their_ranges_and_the_events_with_their_counts() {
    let folder = Folder::new();
    folder.record(scene("steps 10 3 4").env("PMI_RANK", "0"), "ctf:run");
    folder.record(scene("threads 2 13").env("PMI_RANK", "1"), "ctf:run");
    let listed = squeezed(&folder.output(&["list", "run"]));
    assert_has(
        &listed,
        "process rank host pid threads records lost first last cycles size ended |",
    );
    for (rank, counts, cycles) in [(0, "1 12 0", "0..=9"), (1, "2 2 0", "2..=3")] {
        let show = |layout| {
            folder.output(&["show", "run", "-s", &format!("[rank == {rank}]"), "-l", layout])
        };
        let (process, times) = (show("{process} {rank} {host} {pid}"), show("{time}"));
        let (process, times) = (process.lines().next().unwrap(), Vec::from_iter(times.lines()));
        let (first, last) = (times[0], times[times.len() - 1]);
        assert_has(&listed, &format!("| {process} {counts} {first} {last} {cycles} "));
    }
    assert_has(&listed, "| cpu:step event 12 n: u64 | cpu:task 0 | cpu:trap event 2 cause: u8");
    assert_has(&listed, "| cpu:state 0 regs: [u32], port: { id: u8, lanes: [u16] }, load: f64 |");
}

#[test]
fn a_spec_narrows_it_and_a_span_counts_once() {
    let folder = Folder::with_scene("calls 5");
    folder.record(&mut scene("note 1"), "ctf:notes");
    let listed = squeezed(&folder.output(&["list", "run", "notes", "-s", "core[!(n >= 2)]"]));
    let rows = "name kind count fields | cpu:core message 1 | cpu:double span 2 n: u64 | cpu:step event 2 n: u64";
    assert!(listed.ends_with(rows), "{listed}");
}
