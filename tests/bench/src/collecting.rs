//! The rows for sites of `log` and `tracing`: collected by tracegate, and under their usual receivers.

use crate::measure;
use crate::report::Report;

const RECEIVERS: [&str; 2] = ["tracegate", "peer"];

/// Prints the figures of both receivers for each site, and returns the worst ratio of ours to theirs.
fn table(
    report: &Report,
    [title, unit]: [&str; 2],
    (state, sites): (&str, &[&str]),
    measure: impl Fn([&str; 2]) -> [f64; 2],
) -> f64 {
    let (mut figures, mut worst) = (Vec::new(), 0.0_f64);
    for site in sites {
        let cases = RECEIVERS.map(|receiver| format!("collected/{receiver}/{state}/{site}"));
        let [ours, theirs] = measure(cases.each_ref().map(String::as_str));
        let peer = if site.starts_with("log") { "env_logger" } else { "tracing-subscriber" };
        figures.extend([(format!("{site}, tracegate"), ours), (format!("{site}, {peer}"), theirs)]);
        worst = worst.max(ours / theirs);
    }
    report.table(title, unit, figures);
    worst
}

fn instructions(cases: [&str; 2]) -> [f64; 2] {
    cases.map(measure::instructions)
}

pub fn off(report: &mut Report) {
    let sites = ["log", "log with a target", "tracing", "tracing span"];
    for (title, state) in [
        ("A dependency's site that is off, as its level is everywhere", "off"),
        ("The same, with its level on for another crate", "another on"),
    ] {
        let worst = table(report, [title, "instructions"], (state, &sites), instructions);
        report.note("the worst, times its peer", worst);
    }
}

pub fn on(report: &mut Report) {
    let title = "A dependency's site into ring, and into its peer's buffered text";
    let cases = ("on", &["log", "tracing", "tracing span"][..]);
    let worst = table(report, [title, "instructions"], cases, instructions);
    report.note("the worst, times its peer", worst);
    let worst = table(report, [title, "ns"], cases, |cases| measure::best(cases, 100_000));
    report.at_most("the worst, times its peer's time", worst, 1.0);
}

pub fn memory(report: &mut Report) {
    let counts = [100_000, 1_000_000];
    let peaks = counts.map(|count| measure::figure("collected/tracegate/on/new targets", count));
    let names = counts.map(|count| format!("{count} records"));
    report.table(
        "Peak memory when each record has a new target",
        "MiB",
        names.into_iter().zip(peaks),
    );
    report.at_most("the growth, in MiB", peaks[1] - peaks[0], 0.5);
}
