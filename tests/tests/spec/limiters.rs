//! `once`, `every` and `per_second`. The passing of a second is tested beside the limiter.

use crate::sites::{Nic, QpInsert};
use crate::support::{capture, run};
use tracegate::{Capture, emit, trace};

fn with_counts(capture: &Capture) -> Vec<(String, Option<u64>)> {
    capture.records().iter().map(|it| (it.message().into(), it.suppressed())).collect()
}

#[test]
fn the_first_record_passes_and_the_next_says_how_many_were_held_back() {
    let capture = capture("nic");
    for round in 0..7 {
        trace!(Nic::Dbg, every = 3, "{round}");
        trace!(Nic::Dbg, once, "once {round}");
    }
    let expected = [("0", None), ("once 0", None), ("3", Some(2)), ("6", Some(2))];
    assert_eq!(with_counts(&capture), expected.map(|(text, count)| (text.into(), count)));
}

#[test]
fn only_records_that_pass_the_filter_count() {
    let capture = capture("qp_insert[qpn & 1]");
    (0..8).for_each(|qpn| emit!(every = 2, QpInsert { qpn }));
    assert_eq!(with_counts(&capture), [("insert 1".into(), None), ("insert 5".into(), Some(1))]);
}

#[test]
fn a_count_below_one_means_one() {
    let (capture, zero) = (capture("nic"), 0);
    (0..2).for_each(|_| trace!(Nic::Dbg, every = zero, "every"));
    trace!(Nic::Dbg, per_second = zero - 1, "rate");
    assert_eq!(capture.messages(), ["every", "every", "rate"]);
}

#[test]
fn per_second_accounts_for_every_record() {
    let capture = capture("nic");
    let mut round = 0;
    // Until a later second reports on an earlier one.
    while capture.records().last().is_none_or(|record| record.suppressed().is_none()) {
        trace!(Nic::Dbg, per_second = 2, "{round}");
        round += 1;
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    assert_eq!(capture.messages()[..2], ["0", "1"]);
    assert_eq!(
        capture.records().iter().map(|it| 1 + it.suppressed().unwrap_or(0)).sum::<u64>(),
        round
    );
}

#[test]
fn threads_share_a_sites_counters() {
    let capture = capture("nic");
    let handle = capture.handle();
    let work = || {
        let _joined = handle.enter();
        (0..250).for_each(|_| trace!(Nic::Dbg, every = 10, "tick"));
    };
    std::thread::scope(|scope| (0..4).for_each(|_| _ = scope.spawn(work)));
    assert_eq!(capture.records().len(), 100);
}

#[test]
fn text_has_the_count_as_a_suffix_and_nothing_is_lost() {
    let run = run("", &["limited-console", "lost"]);
    assert_eq!(run.stdout, "once 0\n0\n");
    let expected =
        "every 0\nerror: report 0\nevery 3 (2 suppressed)\nerror: report 4 (3 suppressed)\n";
    assert_eq!(run.stderr, expected);
}
