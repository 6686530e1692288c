//! Runs the `console` blocks of a page of the manual, and holds what they print against the page.

use crate::support::{Folder, build, checkout};
use std::fs;
use tracegate_tests::Runner;

/// The text of each of the page's blocks in that language.
pub fn blocks(page: &str, language: &str) -> Vec<String> {
    let text = fs::read_to_string(checkout().join(page)).unwrap();
    let fenced = text.split("```").skip(1).step_by(2);
    let blocks =
        Vec::from_iter(fenced.filter_map(|it| it.strip_prefix(language)?.strip_prefix('\n')));
    assert!(!blocks.is_empty(), "{page} has no block of {language}");
    blocks.into_iter().map(String::from).collect()
}

/// Builds the page's first Rust program, which its commands then run as `cargo run -q`.
pub fn build_program(page: &str, name: &str, folder: &Folder) {
    let source = folder.path().join("main.rs");
    fs::write(&source, &blocks(page, "rust")[0]).unwrap();
    fs::copy(build(name, &source), folder.path().join("program")).unwrap();
}

/// Runs each command after a `$`, in the order of the page. What it prints on both streams must fit
/// the lines below it, if there are any. It must succeed, unless it ends in `# exits with N`.
pub fn run(page: &str, folder: &Folder) {
    run_blocks(&blocks(page, "console"), folder);
}

pub fn run_blocks(blocks: &[String], folder: &Folder) {
    for block in blocks {
        for step in format!("\n{}", block.replace("\\\n", "")).split("\n$ ").skip(1) {
            let (command, expected) = step.split_once('\n').unwrap_or((step, ""));
            let status = command.split_once("# exits with ").map_or(0, |it| it.1.parse().unwrap());
            let run = folder.shell(&format!("exec 2>&1; {}", without_cargo(command))).run();
            assert_eq!(run.status.code(), Some(status), "{command}\n{}", run.stdout);
            if expected.trim().is_empty() {
                assert!(!run.stdout.contains("tracegate:"), "{command}\n{}", run.stdout);
            } else {
                assert!(fits(&run.stdout, expected), "{command}\n{}", run.stdout);
            }
        }
    }
}

/// The command with its program named directly, since that is built already.
fn without_cargo(command: &str) -> String {
    let command = match command.contains("cargo run") {
        true => command.replacen(" -- ", " ", 1),
        false => command.to_owned(),
    };
    command
        .replace("cargo run --example ", "")
        .replace("./", "")
        .replace("cargo run -q", "./program")
}

/// Whether `text` is `pattern`, in which `…` stands for anything. Any spaces are alike, and so are any
/// two times.
pub fn fits(text: &str, pattern: &str) -> bool {
    let [text, pattern] = [text, pattern].map(|it| {
        let words = it.split_whitespace().map(|word| if is_a_time(word) { "TIME" } else { word });
        Vec::from_iter(words).join(" ")
    });
    let mut parts = pattern.split('…').map(str::trim);
    let mut rest = text.strip_prefix(parts.next().unwrap());
    let last = parts.next_back();
    for part in parts {
        rest = rest.and_then(|rest| Some(rest.split_once(part)?.1));
    }
    rest.is_some_and(|rest| last.map_or(rest.is_empty(), |last| rest.ends_with(last)))
}

/// Whether a word has three or more decimals, or counts nanoseconds.
fn is_a_time(word: &str) -> bool {
    let decimals = |rest: &str| rest.bytes().take_while(u8::is_ascii_digit).count();
    let count = word.trim_matches(['(', ')']).strip_suffix("ns");
    word.split('.').skip(1).any(|rest| decimals(rest) >= 3)
        || count.is_some_and(|count| count.parse::<u16>().is_ok())
}

#[test]
fn only_times_spaces_and_elisions_may_differ() {
    assert!(fits("a  b\nc d", "a … d") && fits("a b b", "a … b") && fits("(850ns)", "(1.250us)"));
    assert!(!fits("a b c", "a b") && !fits("a b c", "a … d") && !fits("84.1", "84.2"));
}
