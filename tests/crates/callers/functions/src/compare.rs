//! Running a case, and judging it by its bare twin.

use crate::journal;
use tracegate::{Capture, Kind};

pub fn journal_of(case: fn()) -> Vec<String> {
    case();
    let journal = journal::take();
    assert!(!journal.is_empty(), "the case notes nothing");
    journal
}

pub fn check(form: &str, case: fn(), expected: &[String], outcomes: &str) {
    assert_eq!(journal_of(case), expected, "{form}, off");

    let capture = Capture::start("all").unwrap();
    assert_eq!(journal_of(case), expected, "{form}, on");
    let records = capture.records();
    if !cfg!(feature = "trace") {
        return assert!(records.is_empty(), "{form}, removed: {records:?}");
    }
    let seen: Vec<_> = records.iter().filter_map(|it| Some(it.outcome()?.to_string())).collect();
    assert_eq!(seen.join(" "), outcomes, "{form}");
    let spans = |kind| {
        let mut ids: Vec<_> =
            records.iter().filter(|it| it.kind() == kind).map(|it| it.span().unwrap()).collect();
        ids.sort_unstable();
        ids
    };
    assert_eq!(spans(Kind::Enter), spans(Kind::Exit), "{form}: one exit for each enter");

    tracegate::trace!("afterwards");
    assert_eq!(capture.records().last().unwrap().span(), None, "{form}: a span was left open");
}
