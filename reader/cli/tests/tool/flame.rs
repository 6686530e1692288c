//! `tracegate flame`.

use crate::support::{Folder, assert_has};
use std::fs;

#[test]
fn the_widths_are_the_self_times_of_the_summary() {
    for (scene, folded) in [("joined", "parent 200 | parent;child 400"), ("late", "work 50")] {
        let folder = Folder::with_spans(scene);
        assert_eq!(folder.words("flame run --clock cycle -o -"), folded);
        let summary = folder.words("summary run --clock cycle");
        let rows = summary.split(" | ").skip(1).take_while(|row| !row.is_empty());
        let total: u64 =
            rows.map(|row| row.split(' ').nth(4).unwrap().parse::<u64>().unwrap()).sum();
        folder.words("flame run --clock cycle -o flame.svg");
        assert_has(&folder.read("flame.svg"), &format!("total_samples=\"{total}\""));
    }
}

/// Our macros refuse such a name, but a span of `tracing` can have it.
#[test]
fn a_name_with_markup_stays_text() {
    let folder = Folder::with_spans("markup");
    let metadata = folder.entries("run")[0].join("metadata");
    let text = fs::read_to_string(&metadata).unwrap().replace("a_b__c_d", "a<b>&c;d");
    fs::write(metadata, text).unwrap();
    let folded = folder.words("flame run --clock cycle -o -");
    assert_eq!(folded, "a<b>&c\u{ff1b}d 30 | a<b>&c\u{ff1b}d;work 70");
    folder.words("flame run --clock cycle -o flame.svg");
    assert_has(&folder.read("flame.svg"), "<title>a&lt;b&gt;&amp;c");
}

#[test]
fn show_names_the_command_that_writes_such_a_file() {
    let folder = Folder::with_spans("late");
    for (file, command) in
        [("a.svg", "flame"), ("a.pftrace", "timeline"), ("a.parquet", "export"), ("a.pack", "pack")]
    {
        assert_has(
            &folder.refusal(&["show", "run", "-o", file]),
            &format!("`tracegate {command} "),
        );
    }
}
