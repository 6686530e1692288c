//! `tracegate diff`.

use crate::support::{Folder, assert_has, changed_l2sim, example, scene, squeezed};
use tracegate_tests::{Runner, command};

/// A folder with the traces `old` and `new`.
fn scenes(old: &str, new: &str) -> Folder {
    let folder = Folder::new();
    folder.record(&mut scene(old), "ctf:old");
    folder.record(&mut scene(new), "ctf:new[deferred]");
    folder
}

/// What `diff old new` prints. The status must say whether that is anything.
#[track_caller]
fn diff(folder: &Folder, options: &[&str]) -> String {
    let run = folder.tool(&["diff", "old", "new"]).args(options).run();
    assert_eq!((run.status.code(), &*run.stderr), (Some((!run.stdout.is_empty()).into()), ""));
    squeezed(&run.stdout)
}

#[test]
fn a_bug_planted_in_l2sim_is_found_and_its_field_named() {
    let folder = Folder::new();
    folder.record(&mut command(example("l2sim")), "ctf:old");
    // The new build forgets that stores make a line dirty. Its lines, types and formats differ too.
    let changes = [
        ("cache.rs", "Op::Store | Op::Modify", "Op::Modify"),
        ("cache.rs", "const PARTITIONS", "\n\n\nconst PARTITIONS"),
        ("cache.rs", "    Fetch,", "    Fetch = 10,"),
        ("cache.rs", "address, size, hit", "address, size: size.into(), hit"),
        ("events.rs", "pub size: u32", "pub size: u64"),
        ("events.rs", "size {size}", "bytes {size}"),
    ];
    folder.record(&mut changed_l2sim("l2sim_with_a_bug", &changes), "ctf:new");

    let all = folder.output(&["show", "old"]);
    let lines = Vec::from_iter(all.lines());
    let first = lines.iter().position(|line| line.ends_with("dirty true")).unwrap();
    let expected = format!(
        "record {} differs in dirty\n{}\n- {}\n+ {}\ndirty: true in old, false in new",
        first + 1,
        lines[first - 5..first].join("\n"),
        lines[first],
        lines[first].replace("true", "false"),
    );
    assert_eq!(diff(&folder, &[]), squeezed(&expected));
    assert_eq!(diff(&folder, &["--ignore", "dirty"]), "");
    assert_eq!(diff(&folder, &["-s", "-evict"]), "");
    assert_eq!(diff(&folder, &["--per", "unit"]).matches("differs in dirty").count(), 4);
}

#[test]
fn two_runs_of_one_build_are_the_same() {
    for name in ["calls 100", "state 1 2", "note 1"] {
        assert_eq!(diff(&scenes(name, name), &[]), "");
    }
}

#[test]
fn the_spec_may_name_what_only_one_build_has() {
    let folder = scenes("steps 2", "steps 2");
    folder.record(&mut command(example("l2sim")), "ctf:new");
    let differs = folder.tool(&["diff", "old", "new", "--run", "all"]).run();
    assert_has(&differs.stdout, "old ends after 2 records");
    let same = folder.tool(&["diff", "old", "new", "--run", "all", "-s", "-l2"]).succeeds();
    assert_eq!(same.stderr, "");
}

#[test]
fn it_says_so_if_nothing_was_compared() {
    let run = scenes("steps 2", "steps 3").tool(&["diff", "old", "new", "-s", "trap"]).succeeds();
    assert_has(&run.stderr, "nothing was compared");
}

#[test]
fn a_trace_that_ends_early_differs() {
    assert_eq!(diff(&scenes("steps 2", "steps 4"), &[]), "old ends after 2 records | 0 | 1 | + 2");
    assert_eq!(diff(&scenes("steps 4", "steps 1"), &["-B", "0"]), "new ends after 1 record | - 1");
}

#[test]
fn a_difference_is_found_wherever_the_packets_of_the_two_traces_end() {
    let folder = scenes("steps 30000", "steps 30000 29990");
    assert_eq!(diff(&folder, &["-s", "step"]), "");
    let found = diff(&folder, &["-B", "2"]);
    assert_has(&found, "record 29992 differs in name | 29989 | 29990 | - 29991 | + trap 38 |");

    // Here one side's records are longer, so its buffers end at other records.
    let folder = scenes("steps 30000", "plain 30001");
    assert_eq!(
        diff(&folder, &["--ignore", "cycle", "-B", "1"]),
        "old ends after 30000 records | 29999 | + 30000"
    );
    let run = folder.tool(&["diff", "new", "old", "--ignore", "cycle", "-B", "1"]).run();
    assert_eq!(squeezed(&run.stdout), "old ends after 30000 records | 29999 | - 30000");
}

#[test]
fn another_event_differs_by_its_name() {
    assert_eq!(
        diff(&scenes("steps 9 6", "steps 9"), &["-B", "2"]),
        "record 8 differs in name | 5 | 6 | - trap 6 | + 7 | \
         name: event cpu:trap in old, event cpu:step in new"
    );
}

#[test]
fn items_and_the_fields_of_groups_are_named_and_can_be_ignored() {
    let folder = scenes("state 1 2", "state 5 6");
    let found = diff(&folder, &[]);
    assert_has(&found, "record 1 differs in regs[1], port.lanes[1] |");
    assert_has(&found, "| regs[1]: 1 in old, 5 in new | port.lanes[1]: 2 in old, 6 in new");
    assert_has(&diff(&folder, &["--ignore", "port"]), "differs in regs[1] |");
    assert_eq!(diff(&folder, &["--ignore", "regs,port.lanes"]), "");
    assert_has(&folder.refusal(&["diff", "old", "new", "--ignore", "rgs"]), "did you mean `regs`");
}

#[test]
fn cycles_and_units_count_unless_they_are_ignored() {
    let folder = scenes("steps 2", "units 0 1");
    assert_has(
        &diff(&folder, &[]),
        "cycle: 0 in old, missing in new | unit: missing in old, 0 in new",
    );
    assert_eq!(diff(&folder, &["--ignore", "cycle", "--ignore", "unit"]), "");
}

#[test]
fn messages_compare_by_their_text_which_is_escaped() {
    let found = diff(&scenes("note 1", "note 2"), &[]);
    assert_has(&found, r"message: note 1\u{1b}[2J\nforged in old, note 2\u{1b}[2J\nforged in new");
    assert!(!found.contains('\x1b'));
}

#[test]
fn units_can_be_compared_each_on_its_own() {
    let folder = scenes("units 0 1 10 11", "units 10 0 11 1");
    assert_has(&diff(&folder, &[]), "record 1 differs");
    assert_eq!(diff(&folder, &["--per", "unit"]), "");
    assert_eq!(
        diff(
            &scenes("units 0 1 2 10 11 20", "units 10 12 0 1 2 3 4"),
            &["--per", "unit", "-B", "1"]
        ),
        "unit 1: record 2 differs in n | 10 | - 11 | + 12 | n: 11 in old, 12 in new |  | \
         unit 0: old ends after 3 records | 2 | + 3 |  | unit 2: new ends after 0 records | - 20"
    );
}

#[test]
fn threads_with_no_name_are_paired_in_the_order_of_their_start() {
    let folder = scenes("threads 0 1 10 11", "threads 10 0 11 1");
    assert_has(&diff(&folder, &[]), "record 1 differs");
    assert_eq!(diff(&folder, &["--per", "thread"]), "");
    let found = diff(&scenes("threads 0 10 11", "threads 10 12 0"), &["--per", "thread"]);
    assert_has(&found, "unnamed thread 2: record 2 differs in cycle, n");
}

#[test]
fn ranks_can_be_compared_each_on_its_own() {
    let folder = Folder::new();
    for (trace, rank, steps) in [("old", "0", 2), ("old", "1", 3), ("new", "1", 3), ("new", "0", 2)]
    {
        folder.record(
            scene(&format!("steps {steps}")).env("PMI_RANK", rank),
            &format!("ctf:{trace}"),
        );
    }
    assert_has(&diff(&folder, &[]), "record 3 differs");
    assert_eq!(diff(&folder, &["--per", "rank"]), "");
    folder.record(scene("steps 1").env("PMI_RANK", "2"), "ctf:new");
    assert_eq!(diff(&folder, &["--per", "rank"]), "rank 2: old ends after 0 records | + 0");
}
