//! The times that `--since` and `--until` take.

use crate::support::{Folder, assert_has, squeezed};
use jiff::Timestamp;
use jiff::tz::Offset;

/// A trace of eight steps that are at least 2 ms apart, and their times as they print.
fn slow_steps() -> (Folder, Vec<Timestamp>) {
    let folder = Folder::with_scene("slow 8");
    let printed = folder.output(&["show", "run", "-l", "{time}"]);
    let times = printed.lines().map(|line| line.parse().unwrap()).collect();
    (folder, times)
}

fn shown(folder: &Folder, options: &[&str]) -> String {
    squeezed(&folder.output(&[&["show", "run"], options].concat()))
}

#[test]
fn an_offset_applies_and_both_ends_are_included() {
    let (folder, times) = slow_steps();
    for minutes in [0, 9 * 60, -210] {
        let offset = Offset::from_seconds(60 * minutes).unwrap();
        let [since, until] =
            [times[2], times[4]].map(|time| format!("{:.6}", time.display_with_offset(offset)));
        assert_eq!(shown(&folder, &["--since", &since, "--until", &until]), "2 | 3 | 4", "{since}");
    }
    let with_zone = format!("{}[Asia/Tokyo]", Offset::UTC.to_datetime(times[2]));
    assert_has(&folder.refusal(&["show", "run", "--since", &with_zone]), "+09:00");
}

#[test]
fn a_negative_duration_counts_from_the_last_record() {
    let (folder, times) = slow_steps();
    let between_4_and_5 = format!("-{}us", times[7].duration_since(times[5]).as_micros() + 1000);
    assert_eq!(shown(&folder, &[&format!("--since={between_4_and_5}")]), "5 | 6 | 7");
    assert_eq!(
        shown(&folder, &["--since", "-1h", "--until", &between_4_and_5]),
        "0 | 1 | 2 | 3 | 4"
    );
    assert_eq!(shown(&folder, &["--since", "-0s"]), "7");
}
