//! The ends of spans, their tree, and the tables that are made of both.

use crate::support::{Folder, assert_has, spans, squeezed};
use tracegate_tests::{Runner, json_lines};

#[test]
fn a_test_of_the_end_selects_what_the_live_program_prints() {
    let specs = [
        ("work[elapsed > 50]", 1),
        ("work[start > 0 && elapsed < 50]", 1),
        ("work[outcome == returned], sample[v == 10]", 4),
        ("all[elapsed_ns >= 0]", 3),
        ("work[outcome != returned]", 0),
        ("none, work[elapsed == 10] -> on(sample)", 2),
    ];
    for (spec, count) in specs {
        let folder = Folder::with_spans("work 10 110 130");
        let live = spans("work 10 110 130").env("TRACEGATE", spec).succeeds().stderr;
        assert_eq!(live.lines().count(), count, "{spec}: {live}");
        assert_eq!(folder.output(&["show", "run", "-s", spec]), live, "{spec}");
    }
}

#[test]
fn a_slow_span_fires_a_trigger_in_a_live_program() {
    let spec = "all, work[elapsed > 50] -> dump[before=2]";
    let run =
        spans("work 10 110 130").env("TRACEGATE", spec).env("TRACEGATE_OUT", "ring").succeeds();
    assert_eq!(run.stderr, "enter work start=10\n10\nexit work returned\n");
}

#[test]
fn the_slowest_come_first_with_both_their_records() {
    let shown = Folder::with_spans("sleeps 0 400 0 200").words("show run --slowest 2");
    assert_eq!(
        shown,
        "enter sleep n=400 | exit sleep returned | enter sleep n=200 | exit sleep returned"
    );
}

#[test]
fn likely_mistakes_get_a_message_that_says_what_to_write() {
    let folder = Folder::with_spans("work 10");
    for (spec, advice) in [
        ("work[elapsed > 50 || start == 0]", "only by `&&`"),
        ("work[elapsed > 5min]", "as in `elapsed > 100ms`"),
        ("work[outcome == fialed]", "the nearest is `failed`"),
        ("work[elapsd > 5]", "the nearest is `elapsed`"),
        ("sample[elapsed > 5]", "only a span has this"),
        ("spans::disk::read", "write only the module, or only the name"),
    ] {
        assert_has(&folder.refusal(&["show", "run", "-s", spec]), advice);
    }
    assert_has(&folder.refusal(&["stats", "run", "--every", "1x"]), "as in 1s");
}

#[test]
fn children_that_overlap_count_once_in_self_time() {
    let table = Folder::with_spans("joined").words("summary run --clock cycle");
    assert_has(&table, "parent 1 0 300 200 300 300 300 300 | child 4 0 400 400 100");
}

#[test]
fn a_span_that_begins_after_its_parent_is_a_root_and_is_inside_it() {
    let folder = Folder::with_spans("late");
    assert_has(&folder.output(&["summary", "run", "--clock", "cycle"]), "\nwork ");
    assert_has(&folder.words("show run -s parent --inside"), "enter work start=0 | 0 | exit work");
}

#[test]
fn spans_of_one_name_in_two_modules_stay_apart() {
    let folder = Folder::with_spans("namesakes");
    let table = folder.words("summary run --clock cycle");
    assert!(
        table.contains("spans::disk::read 1 ") && table.contains("spans::net::read 2 "),
        "{table}"
    );
    assert_has(&folder.words("list run"), "spans::disk::read span 1 | spans::net::read span 2");
    folder.words("export run -o tables");
    assert_eq!(folder.entries("tables").len(), 2);
}

#[test]
fn each_interval_has_a_row_and_a_span_counts_at_its_exit() {
    let folder = Folder::with_spans("work 10 110 130 530");
    let table = folder.words("stats run -s work --value elapsed --clock cycle --every 100");
    let rows = ["0 1 25.0 10 ", "100 2 50.0 20 60.00 20 100 100 100 120", "500 1 25.0 400 "];
    assert!(
        table.split(" | ").skip(1).zip(rows).all(|(row, start)| row.starts_with(start)),
        "{table}"
    );
}

#[test]
fn requests_with_one_key_draw_a_notice_and_pair_in_order_in_a_queue() {
    let folder = Folder::with_spans("queue");
    let pairs = "stats run --from ask --to answer --key id --clock cycle";
    assert_has(&folder.words(pairs), "the option `queue`");
    assert_has(
        &folder.words(&format!("{pairs} --queue")),
        "job ask 2 100.0 100 110.00 100 120 120 220",
    );
}

#[test]
fn percentiles_and_extremes_of_large_integers_are_exact() {
    for values in [[5, (1 << 53) + 1, 1 << 60], [3, u128::MAX / 2 + 2, u128::MAX - 1]] {
        let [least, middle, most] = values;
        let folder = Folder::with_spans(&format!("samples {least} {middle} {most}"));
        let printed = folder.output(&["stats", "run", "--value", "v", "--json"]);
        let row = &json_lines(&printed.replace('\n', ""))[0]["rows"][0];
        assert_eq!(
            ["min", "p50", "max"].map(|key| row[key].to_string()),
            values.map(|it| it.to_string())
        );
    }
}

#[test]
fn a_summary_since_a_time_has_the_spans_that_began_before_it() {
    let folder = Folder::with_spans("sleeps 300");
    let table = squeezed(&folder.output(&["summary", "run", "--since=-100ms"]));
    assert_has(&table, "| sleep 1 0 100.000ms 100.000ms");
}

#[test]
fn colour_can_be_asked_for_and_the_last_of_two_flags_wins() {
    let folder = Folder::with_spans("work 10 20");
    let show = "show run -l default";
    assert!(!folder.words(show).contains('\x1b'));
    assert!(folder.words(&format!("{show} --color always")).contains('\x1b'));
    let forced = folder.shell(&format!("CLICOLOR_FORCE=1 tracegate {show}")).succeeds();
    assert!(forced.stdout.contains('\x1b'));
    assert_eq!(folder.words("show run -s sample[v==10] -B 2 -B 1"), "enter work start=10 | 10");
}

#[test]
fn stacks_tells_apart_threads_of_one_name() {
    let stacks = Folder::with_spans("workers").words("stacks run");
    assert_has(&stacks, "thread worker (2 of them)");
    assert_has(&stacks, "(n: 0 in thread worker (id ");
}
