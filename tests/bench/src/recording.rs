//! The rows for everyday sites: their times beside the floor and the peers, and their instructions.

use crate::cases::emulator::SITES_PER_STEP;
use crate::report::Report;
use crate::{measure, quill};

/// A site of `cases::record`, and its targets.
pub struct Site {
    pub name: &'static str,
    times_the_floor: f64,
    /// The most instructions with `[clock=cycle]`, where there is a target.
    instructions: Option<f64>,
    /// The instructions that it took when this table was written.
    recorded: f64,
}

const fn site(
    name: &'static str,
    times_the_floor: f64,
    instructions: Option<f64>,
    recorded: f64,
) -> Site {
    Site { name, times_the_floor, instructions, recorded }
}

#[rustfmt::skip]
pub const SITES: [Site; 12] = [
    site("event",                            2.0, Some(80.0),  108.0),
    site("event with a unit and a cycle",    2.0, Some(90.0),  131.0),
    site("event in a context",               2.0, Some(110.0), 185.0),
    site("event inside a span",              2.0, None,        173.0),
    site("event with an empty string",       2.0, None,        110.0),
    site("event with a string of 48 bytes",  2.5, None,        130.0),
    site("event with a slice of 64 bytes",   2.5, None,        123.0),
    site("message",                          2.0, Some(100.0), 105.0),
    site("message with a unit and a cycle",  2.0, Some(100.0), 129.0),
    site("function with two fields and ret", 4.5, None,        370.0),
    site("event that a filter rejects",      1.5, Some(100.0), 144.0),
    site("event that a filter passes",       3.0, Some(170.0), 283.0),
];

/// The event into two recorders.
const TWICE: Site = site("event", 3.5, Some(200.0), 349.0);

/// The cases of `cases::off`, with the instructions that each took when this table was written.
const OFF: [(&str, f64); 7] = [
    ("emit!", 8.0),
    ("trace!", 8.0),
    ("#[trace_event]", 19.0),
    ("#[trace_event] with fields and ret", 27.0),
    ("emit! with a unit", 22.0),
    ("trace! with a unit", 21.0),
    ("trace! in a context's unit", 52.0),
];

/// Every site with the outputs that it is measured in, which have these further options.
fn cases(options: &str) -> impl Iterator<Item = (&'static Site, [String; 2])> {
    let (ring, ctf) =
        (format!("ring[last=4M{options}]"), format!("ctf:out[last=4M, deferred{options}]"));
    let both = [format!("{ring}, {ctf}"), format!("{ctf}, {ring}")];
    SITES.iter().map(move |site| (site, [ring.clone(), ctf.clone()])).chain([(&TWICE, both)])
}

pub fn times(report: &mut Report) {
    const COUNT: u64 = 2_000_000;
    let quill = quill::build();
    for (site, outputs) in cases("") {
        let [floor, first, second, quill, ticklog] =
            measure::in_turns(measure::ROUNDS, |at| match at {
                0 => measure::figure("ring/counter read and 40-byte store", COUNT),
                1 | 2 => {
                    measure::figure(&format!("record/{}/{}", site.name, outputs[at - 1]), COUNT)
                }
                3 => measure::figure_of(&quill, site.name, COUNT / 10),
                _ if site.name == "message" => measure::figure("ring/ticklog", COUNT),
                _ => f64::INFINITY,
            });
        let figures = [
            ("counter read and 40-byte store", floor),
            (&outputs[0], first),
            (&outputs[1], second),
            ("Quill", quill),
            ("ticklog", ticklog),
        ];
        report.table(site.name, "ns", figures.into_iter().filter(|(_, it)| it.is_finite()));
        let what = format!("{}, the slower of ours, times the floor", site.name);
        report.at_most(&what, first.max(second) / floor, site.times_the_floor);
    }
}

/// The counts that repeat exactly, since no clock is read.
fn counts() -> impl Iterator<Item = (String, &'static Site, f64)> {
    cases(", clock=cycle").map(|(site, [outputs, _])| {
        let case = format!("record/{}/{outputs}", site.name);
        (case.clone(), site, measure::instructions(&case))
    })
}

pub fn instructions(report: &mut Report) {
    println!("\nInstructions with no clock read");
    for (case, site, count) in counts() {
        match site.instructions {
            Some(target) => report.at_most(&case, count, target),
            None => println!("         {case}: {count:.2}"),
        }
    }
}

/// Fails if a count has grown by a tenth, as it does when a site leaves the fast path.
pub fn regressions(report: &mut Report) {
    println!("\nInstructions, against the recorded counts and a tenth");
    let off = OFF.iter().map(|(case, recorded)| {
        let case = format!("off/{case}");
        (measure::instructions(&case), case, *recorded)
    });
    let on = counts().map(|(case, site, count)| (count, case, site.recorded));
    for (count, case, recorded) in off.chain(on) {
        report.at_most(&case, count, (recorded * 11.0).round() / 10.0);
    }
}

pub fn formats(report: &mut Report) {
    println!("\nInstructions for the event into other outputs");
    let outputs = [
        ("text:out[buffered]", 900.0),
        ("jsonl:out[buffered]", 2500.0),
        ("chrome:out", 2500.0),
        ("summary:out", 200.0),
        ("hist:out[by=op]", 250.0),
        ("hist:out[by=len]", 250.0),
    ];
    for (output, target) in outputs {
        report.at_most(output, measure::instructions(&format!("record/event/{output}")), target);
    }
}

pub fn emulator(report: &mut Report) {
    let cases = ["with no sites", "with sites that are off"];
    let [bare, traced] = cases.map(|case| measure::instructions(&format!("emulator/{case}")));
    report.table("An emulator's step", "instructions", cases.into_iter().zip([bare, traced]));
    report.at_most("each site that is off", (traced - bare) / SITES_PER_STEP, 5.0);
}
