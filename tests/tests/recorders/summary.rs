use crate::recorded;
use tracegate_tests::Runner;

fn summary(scenario: &str) -> String {
    recorded(tempfile::tempdir().unwrap().path(), "summary", &[scenario]).run().stderr
}

#[test]
fn known_times_add_up_across_threads_and_recursion() {
    // `compute` takes 10 to 1000 us, so its true p99 is 990 us.
    let expected = "\
span             count  failed      total       self       mean        p50        p99        max  sums
offload            200       0  400.000ms  199.000ms    2.000ms    2.000ms    2.000ms    2.000ms
  send pointers    200       0  100.000ms  100.000ms  500.000us  500.000us  500.000us  500.000us  bytes=819200 share=50
  compute          200       0  101.000ms  101.000ms  505.000us  500.000us  990.000us    1.000ms
descend              8       0    8.000ms    8.000ms    2.500ms    2.000ms    4.000ms    4.000ms

event     count
dev:data    200
";
    assert_eq!(summary("stages"), expected);
}

#[test]
fn by_cycle_a_span_lasts_from_the_cycle_of_its_enter_to_that_of_its_exit() {
    let folder = tempfile::tempdir().unwrap();
    let table = recorded(&folder, "summary[clock=cycle]", &["overlapping"]).succeeds().stderr;
    // The spans of `send` take 50, 15 and 10 cycles, and one steps back.
    let row = Vec::from_iter(table.lines().nth(1).unwrap().split_whitespace());
    assert_eq!(
        (&row[..5], &row[6..]),
        (&["send", "pointers", "4", "0", "75"][..], &["18", "10", "50", "50"][..])
    );
}

#[test]
fn past_ten_thousand_nodes_the_rest_share_a_row() {
    let summary = summary("wide");
    let rows: Vec<_> = summary.lines().skip(1).collect();
    assert_eq!(rows.len(), 10_001);
    let count =
        |row: &&str| row.split_whitespace().find_map(|word| word.parse::<u64>().ok()).unwrap();
    assert_eq!(rows.iter().map(count).sum::<u64>(), 109_600);
    assert!(rows[10_000].starts_with("(all others)"));
}

#[test]
fn a_span_that_never_ended_is_shown_as_such() {
    let summary = summary("nesting-exit");
    let row = summary.lines().find(|row| row.starts_with("nesting_then")).unwrap();
    assert!(row.ends_with("(1 unfinished)"), "{summary}");
    assert!(summary.contains("\n  request ") && summary.contains("\n    inner "), "{summary}");
}
