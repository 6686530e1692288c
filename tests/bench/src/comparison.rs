//! tracegate's own cases, today and at another commit. Peers, floors and builds are left out.

use crate::measure;
use crate::report::Report;
use std::path::PathBuf;

/// Today's figure may be this many times the other commit's.
const TOLERANCE: f64 = 1.1;

type Row = fn(&mut Comparison<'_>);

/// The rows have the names, cases and counts of those in `rows`.
pub const ALL: [(&str, Row); 11] = [
    ("off-site", |it| it.instructions(&["emit!", "trace!"], 1.0)),
    ("off-function", |it| {
        it.instructions(&["#[trace_event]", "#[trace_event] with fields and ret"], 1.0)
    }),
    // These sites are on, and their filter runs.
    ("off-filter", |it| {
        let cases = ["emit! with a unit", "trace! with a unit", "trace! in a context's unit"];
        it.instructions(&cases, TOLERANCE)
    }),
    ("text-buffered", |it| it.figures("text/buffered", &TEXT, 300_000, "ns")),
    ("text-each", |it| it.figures("text/one write each", &TEXT, 100_000, "ns")),
    ("ring", |it| it.figures("ring", &["ring", "ctf[last=4M]", "ctf[last=64M]"], 6_000_000, "ns")),
    ("recording-one-thread", |it| {
        for (site, _) in crate::recording::SITES {
            it.figures("record", &[&format!("{site}/ring")], 1_000_000, "ns");
        }
    }),
    ("span", |it| {
        it.figures("ring", &["span! into ring", "span! with two fields"], 6_000_000, "ns")
    }),
    ("recording-disk", |it| it.figures("disk", &["1/ctf", "2/ctf"], 10_000_000, "ns")),
    ("memory", |it| it.figures("memory", &crate::rows::OUTPUTS, 1_000_000, "MiB")),
    ("scale", |it| {
        for (case, count) in crate::rows::SCALED {
            it.figures("scale", &[case], 10 * count, "ms");
        }
    }),
];

const TEXT: [&str; 3] = ["trace!", "emit!", "emit! with a format"];

pub struct Comparison<'a> {
    /// The other commit's program, then today's.
    pub programs: [PathBuf; 2],
    pub report: &'a mut Report,
}

impl Comparison<'_> {
    fn instructions(&mut self, cases: &[&str], tolerance: f64) {
        for case in cases.iter().map(|case| format!("off/{case}")) {
            let counts = self.programs.each_ref().map(|it| measure::instructions_of(it, &case));
            self.judge(&case, counts, "instructions", tolerance);
        }
    }

    fn figures(&mut self, group: &str, cases: &[&str], count: u64, unit: &str) {
        for case in cases.iter().map(|case| format!("{group}/{case}")) {
            let best = measure::in_turns(measure::ROUNDS, |at| {
                measure::figure_of(&self.programs[at], &case, count)
            });
            self.judge(&case, best, unit, TOLERANCE);
        }
    }

    fn judge(&mut self, case: &str, [before, today]: [f64; 2], unit: &str, tolerance: f64) {
        let what = format!("{case}, from {before:.2} to {today:.2} {unit}, ratio");
        self.report.at_most(&what, today / before, tolerance);
    }
}
