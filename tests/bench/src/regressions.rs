//! Instruction counts that repeat exactly, against the baselines in `instructions.txt`.

use crate::measure;
use crate::report::Report;
use std::fs;

const BASELINES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/instructions.txt");

/// Returns the count and the case on a line of the file, or `None` for a comment.
fn parse(line: &str) -> Option<(f64, &str)> {
    if line.is_empty() || line.starts_with('#') {
        return None;
    }
    let parts = line.trim_start().split_once(' ');
    let baseline = parts.and_then(|(count, case)| Some((count.parse().ok()?, case)));
    Some(baseline.unwrap_or_else(|| panic!("{BASELINES}: `{line}` is not a count and a case")))
}

/// Fails if a count has grown by a tenth, as it does when a site leaves the fast path.
pub fn row(report: &mut Report) {
    println!("\nInstructions, against the baselines and a tenth");
    let text = fs::read_to_string(BASELINES).unwrap();
    for (baseline, case) in text.lines().filter_map(parse) {
        report.at_most(case, measure::instructions(case), (baseline * 11.0).round() / 10.0);
    }
}

/// Measures each case of the file, and stores its count as the new baseline.
pub fn set_baselines() {
    let remeasure = |line: &str| match parse(line) {
        Some((baseline, case)) => {
            let count = measure::instructions(case);
            println!("{case}: from {baseline} to {count:.0}");
            format!("{count:4.0} {case}\n")
        }
        None => format!("{line}\n"),
    };
    let text: String = fs::read_to_string(BASELINES).unwrap().lines().map(remeasure).collect();
    fs::write(BASELINES, text).unwrap();
}
