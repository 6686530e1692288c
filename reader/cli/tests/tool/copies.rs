//! `show -o ctf:copy`, and outputs that would damage a trace.

use crate::support::{Folder, assert_has, assert_same_text, scene};
use tracegate_tests::Runner;

/// The total length of the streams under a folder.
fn length(folder: &Folder, trace: &str) -> u64 {
    let files = folder.entries(&folder.entries(trace)[0]).into_iter();
    let streams = files.filter(|file| file.file_name().unwrap() != "metadata");
    streams.map(|file| file.metadata().unwrap().len()).sum()
}

#[test]
fn a_copy_of_many_threads_is_faithful_and_no_larger() {
    for threads in ["crowd 65 50", "crowd 200 1000", "relay 200 20"] {
        for output in ["ctf:run", "ctf:run[clock=cycle]"] {
            let folder = Folder::new();
            folder.record(&mut scene(threads), output);
            folder.output(&["show", "run", "-o", "ctf:copy"]);
            let shown = |trace| {
                let layout = "{time} {tid} {thread} {cycle} {message}";
                let text = folder.output(&["show", trace, "-l", layout]);
                // Two threads may have records at one time, and those come in either order.
                let mut lines = Vec::from_iter(text.lines());
                let is_tie = |a: &&str, b: &&str| !a.starts_with('-') && a[..27] == b[..27];
                lines.chunk_by_mut(is_tie).for_each(<[_]>::sort);
                lines.join("\n")
            };
            assert_same_text(&shown("copy"), &shown("run"), &format!("{threads} in {output}"));
            let [run, copy] = ["run", "copy"].map(|trace| length(&folder, trace));
            assert!(copy <= run + run / 8, "{threads} in {output}: {run} became {copy}");
        }
    }
}

#[test]
fn a_second_copy_into_one_folder_is_refused_unless_it_is_of_another_run() {
    let folder = Folder::with_scene("steps 2");
    folder.output(&["show", "run", "-o", "ctf:copy"]);
    assert_has(&folder.refusal(&["show", "run", "-o", "ctf:copy"]), "holds this run already");
    folder.record(&mut scene("steps 1"), "ctf:later");
    folder.output(&["show", "later", "-o", "ctf:copy"]);
    assert_eq!(folder.output(&["show", "copy", "--run=all"]), "0\n1\n0\n");
}

#[test]
#[cfg(unix)]
fn no_output_touches_another_trace() {
    let folder = Folder::with_scene("steps 2");
    folder.record(&mut scene("steps 3"), "ctf:other");
    let prepare = "mv other/* other/p0; cp -R other before; mkdir tables
        ln other/p0/stream0-0 hard; ln -s other/p0/metadata soft; ln -s other/p0/stream0-1 dangling
        ln -s ../other/p0 tables/cpu.step";
    folder.shell(prepare).succeeds();
    for output in [
        "text:other/p0/metadata",
        "jsonl:other/p0/stream0-0[append]",
        "summary:other/p0/.status",
        "text:other/p{rank}/metadata",
        "text:missing/../other/p0/metadata",
        "ctf:other/p0",
        "text:hard",
        "text:soft",
        "text:dangling",
    ] {
        assert_has(&folder.refusal(&["show", "run", "-o", output]), "write it somewhere else");
    }
    assert_has(&folder.refusal(&["show", "run", "-o", "ctf:other[keep=0]"]), "keep");
    for tables in ["other/p0", "tables"] {
        assert_has(&folder.refusal(&["export", "run", "-o", tables]), "inside the trace");
    }
    folder.shell("diff -r before other").succeeds();
}
