//! The rows for everyday sites into recorders with default options, and their targets.

use crate::report::Report;
use crate::{measure, quill};

/// The sites of `cases::record`, each with the most that it may take, as a multiple of the floor.
pub const SITES: [(&str, f64); 15] = [
    ("event", 1.8),
    ("event with a unit and a cycle", 1.8),
    ("event with an empty string", 1.8),
    ("message", 1.8),
    ("message with a unit and a cycle", 1.8),
    ("event in a context", 2.5),
    ("event inside a span", 2.5),
    ("event with a string of 48 bytes", 2.5),
    ("event with a slice of 64 bytes", 2.5),
    ("message in a context", 2.5),
    ("message inside a span", 2.5),
    ("message with a string of 48 bytes", 2.5),
    ("function with two fields and ret", 4.5),
    ("event that a filter rejects", 1.5),
    ("event that a filter passes", 3.0),
];

const RECORDERS: [&str; 2] = ["ring", "ctf:out[last=4M]"];
const FLOOR: &str = "counter read and 40-byte store";
const ORDERED_FLOOR: &str = "ordered counter read and 40-byte store";
const COUNT: u64 = 2_000_000;

/// Prints the times of a floor and of a site into each of two lists of outputs. Returns the slower
/// of those two as a multiple of the floor. `site` is `GROUP/SITE`.
fn compare(report: &Report, title: &str, floor: &str, site: &str, outputs: [&str; 2]) -> f64 {
    let floor_case = format!("ring/{floor}");
    let [first_case, second_case] = outputs.map(|outputs| format!("{site}/{outputs}"));
    let times = measure::best([&floor_case, &first_case, &second_case], COUNT);
    report.table(title, "ns", [floor, outputs[0], outputs[1]].into_iter().zip(times));
    times[1].max(times[2]) / times[0]
}

/// A process with no rank, in which only one thread records.
pub fn one_thread(report: &mut Report) {
    for (site, target) in SITES {
        let ratio = compare(report, site, FLOOR, &format!("record/{site}"), RECORDERS);
        report.at_most(&format!("{site}, times the floor"), ratio, target);
    }
    let title = "event into two recorders";
    let both = ["ring, ctf:out[last=4M]", "ctf:out[last=4M], ring"];
    let ratio = compare(report, title, FLOOR, "record/event", both);
    report.at_most(&format!("{title}, times the floor"), ratio, 3.5);
}

/// The processes whose records must be ordered with those of other threads or ranks.
pub fn ordered(report: &mut Report) {
    for site in ["event", "message"] {
        let threaded = format!("threaded/{site}");
        let title = format!("{site} after a second thread has recorded");
        let ratio = compare(report, &title, ORDERED_FLOOR, &threaded, RECORDERS);
        report.at_most(&format!("{title}, times the ordered floor"), ratio, 1.6);

        let title = format!("{title}, with [clock=fast]");
        let fast = ["ring[clock=fast]", "ctf:out[last=4M, clock=fast]"];
        let ratio = compare(report, &title, ORDERED_FLOOR, &threaded, fast);
        report.note("times the ordered floor", ratio);

        let title = format!("{site} with a rank");
        let ratio = compare(report, &title, ORDERED_FLOOR, &format!("ranked/{site}"), RECORDERS);
        report.note("times the ordered floor", ratio);
    }
}

/// Prints the rates at which these cases of `cases::disk` write events, and returns them.
pub fn disk_rates<const N: usize>(report: &Report, threads: u64, names: [&str; N]) -> [f64; N] {
    let times = measure::best_in(&format!("disk/{threads}"), names, 10_000_000);
    let rates = times.map(|nanoseconds| 1000.0 / nanoseconds);
    let title = format!("To disk with nothing lost, threads: {threads}");
    report.table(&title, "M events/s", names.into_iter().zip(rates));
    rates
}

pub fn disk(report: &mut Report) {
    for (threads, target) in [(1, 3.0), (2, 2.5)] {
        let [event, message, peer] =
            disk_rates(report, threads, ["ctf", "ctf, a message", "dial9-core"]);
        for (site, rate) in [("event", event), ("message", message)] {
            let what = format!("{site} to disk, times dial9-core's rate, threads: {threads}");
            report.at_least(&what, rate / peer, target);
        }
    }
}

pub fn totals(report: &mut Report) {
    println!("\nInstructions for the event into an output that counts");
    for output in ["summary:out", "hist:out[by=op]", "hist:out[by=len]"] {
        report.at_most(output, measure::instructions(&format!("record/event/{output}")), 600.0);
    }
}

/// Each site beside Quill's nearest equal, with no target.
pub fn beside_quill(report: &mut Report) {
    let quill = quill::build();
    for (site, _) in SITES {
        let times: [f64; 4] = measure::in_turns(measure::ROUNDS, |case| match case {
            0 => measure::figure(&format!("ring/{FLOOR}"), COUNT),
            1 => measure::figure_of(&quill, site, COUNT / 10),
            _ => measure::figure(&format!("record/{site}/{}", RECORDERS[case - 2]), COUNT),
        });
        let names = [FLOOR, "Quill", RECORDERS[0], RECORDERS[1]];
        report.table(site, "ns", names.into_iter().zip(times));
    }
}
