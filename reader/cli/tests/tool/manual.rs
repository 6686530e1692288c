//! The commands of `docs/reading.md`, in the order that they stand there.

use crate::support::{Folder, changed_l2sim, checkout};
use tracegate_tests::Runner;

/// The text of each block in that language.
fn blocks(language: &str) -> Vec<String> {
    let page = std::fs::read_to_string(checkout().join("docs/reading.md")).unwrap();
    let fenced = page.split("```").skip(1).step_by(2);
    let blocks =
        Vec::from_iter(fenced.filter_map(|it| Some(it.strip_prefix(language)?[1..].to_owned())));
    assert!(!blocks.is_empty());
    blocks
}

/// Whether `text` is `pattern`, in which `…` stands for anything and any spaces are alike.
fn fits(text: &str, pattern: &str) -> bool {
    let [text, pattern] = [text, pattern].map(|it| Vec::from_iter(it.split_whitespace()).join(" "));
    let mut parts = pattern.split('…').map(str::trim);
    let mut rest = text.strip_prefix(parts.next().unwrap());
    for part in parts {
        rest = rest.and_then(|rest| Some(rest.split_once(part)?.1));
    }
    rest.is_some_and(|rest| rest.is_empty() || pattern.ends_with('…'))
}

/// Runs each command after a `$`, and holds what it prints against the lines below it, if any.
fn run_sessions(folder: &Folder) {
    for block in blocks("console") {
        for step in format!("\n{block}").split("\n$ ").skip(1) {
            let (command, expected) = step.split_once('\n').unwrap_or((step, ""));
            let run = folder.shell(&command.replace("./l2sim", "l2sim")).run();
            let differs = command.starts_with("tracegate diff") && !expected.trim().is_empty();
            assert_eq!((run.status.code(), &*run.stderr), (Some(differs.into()), ""), "{command}");
            assert!(
                expected.trim().is_empty() || fits(&run.stdout, expected),
                "{command}\n{}",
                run.stdout
            );
        }
    }
}

/// A folder with the trace `bad`, of the bug that the page describes.
fn folder_with_a_bad_run(program: &str) -> Folder {
    let folder = Folder::new();
    let bug = ("cache.rs", "Op::Store | Op::Modify", "Op::Modify");
    folder.record(&mut changed_l2sim(program, &[bug]), "ctf:bad");
    folder
}

#[test]
fn the_commands_print_what_the_page_says() {
    assert!(fits("a  b\nc d", "a … d") && !fits("a b c", "a b") && !fits("a b c", "a … d"));
    run_sessions(&folder_with_a_bad_run("l2sim_of_the_manual"));
}

#[test]
#[ignore = "needs python3 with duckdb, pandas and pyarrow"]
fn the_python_recipe_prints_the_simulators_own_counts() {
    let folder = folder_with_a_bad_run("l2sim_of_the_recipe");
    run_sessions(&folder);
    let printed =
        folder.shell("python3 -c \"$0\"").arg(blocks("python").concat()).succeeds().stdout;
    let result = folder.shell("TRACEGATE=none l2sim").succeeds().stdout;
    let rows = result.lines().skip(1).take(4).map(|row| Vec::from_iter(row.split_whitespace()));
    let (misses, evictions): (Vec<_>, Vec<_>) = rows.map(|row| (row[2], row[3])).unzip();
    let misses =
        Vec::from_iter(misses.iter().enumerate().map(|(unit, it)| format!("({unit}, {it})")));
    assert_eq!(printed, format!("[{}]\n[{}]\n", misses.join(", "), evictions.join(", ")));
}

#[test]
fn the_suggestions_of_l2sim_record_and_then_read() {
    let folder = Folder::new();
    let suggestions = folder.shell("l2sim").succeeds().stderr;
    let line_with = |part: &str| suggestions.lines().find(|line| line.contains(part)).unwrap();
    let command_with = |part| line_with(part).trim().split("  ").next().unwrap();
    let script = format!("{} l2sim; {}", command_with("ctf:"), command_with("show"));
    let printed = folder.shell(&script).succeeds().stdout;
    assert!(printed.contains("l2:access["), "{printed}");
}
