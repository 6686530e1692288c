//! What is compared with what, and the targets.

use crate::cases::emulator::SITES_PER_STEP;
use crate::generated::{self, Crate};
use crate::report::Report;
use crate::{measure, reading, recording, regressions, storage, weight};

type Row = fn(&mut Report);

pub const ALL: &[(&str, Row)] = &[
    ("off-site", off_site),
    ("off-function", off_function),
    ("off-filter", off_filter),
    ("text-buffered", |report| text(report, "buffered", 300_000, 3.0)),
    ("text-each", |report| text(report, "one write each", 100_000, 1.5)),
    ("ring", ring),
    ("recording-one-thread", recording::one_thread),
    ("recording-ordered", recording::ordered),
    ("recording-disk", recording::disk),
    ("recording-totals", recording::totals),
    ("quill", recording::beside_quill),
    ("formats", formats),
    ("off-emulator", emulator),
    ("regressions", regressions::row),
    ("collected-off", crate::collecting::off),
    ("collected-on", crate::collecting::on),
    ("collected-memory", crate::collecting::memory),
    ("triggers", triggers),
    ("span", span),
    ("disk", disk),
    ("memory", memory),
    ("hist-memory", hist_memory),
    ("reading-one-thread", reading::one_thread),
    ("reading-threads", reading::threads),
    ("reading-memory", reading::memory),
    ("storage-packs", storage::packs),
    ("storage-timelines", storage::timelines),
    ("weight-clean-builds", weight::clean_builds),
    ("weight-event-builds", weight::event_builds),
    ("sizes", weight::sizes),
    ("sites", sites),
    ("scale", scale),
];

fn instructions<const N: usize>(report: &Report, title: &str, cases: [&str; N]) -> [f64; N] {
    let figures = cases.map(|case| measure::instructions(&format!("off/{case}")));
    report.table(title, "instructions", cases.into_iter().zip(figures));
    figures
}

fn times<const N: usize>(
    report: &Report,
    title: &str,
    group: &str,
    cases: [&str; N],
    count: u64,
) -> [f64; N] {
    let figures = measure::best_in(group, cases, count);
    report.table(title, "ns", cases.into_iter().zip(figures));
    figures
}

fn off_site(report: &mut Report) {
    let cases = [
        "byte load and branch",
        "emit!",
        "the same around format_args!",
        "trace!",
        "log",
        "env_logger, another module on",
        "tracing with EnvFilter",
    ];
    let [floor, emit, formatting_floor, trace, ..] =
        instructions(report, "A site that is off", cases);
    // `format_args!` borrows its arguments, which keeps them in memory whoever calls it.
    report.at_most("trace! above its floor", trace - formatting_floor, 1.0);
    report.at_most("emit! above its floor", emit - floor, 1.0);
}

fn off_function(report: &mut Report) {
    let cases = [
        "bare",
        "#[trace_event]",
        "#[trace_event] with fields and ret",
        "hand-written gate",
        "#[instrument]",
        "#[instrument] with EnvFilter",
        "fastrace",
    ];
    instructions(report, "A small function whose span is off", cases);
}

fn off_filter(report: &mut Report) {
    let cases = [
        "emit! with a unit",
        "trace! with a unit",
        "trace! in a context's unit",
        "tracing with a span filter",
    ];
    instructions(report, "A site rejected by [unit == N]", cases);
}

fn emulator(report: &mut Report) {
    let cases = ["with no sites", "with sites that are off"];
    let [bare, traced] = cases.map(|case| measure::instructions(&format!("emulator/{case}")));
    report.table("An emulator's step", "instructions", cases.into_iter().zip([bare, traced]));
    report.note("each site that is off", (traced - bare) / SITES_PER_STEP);
}

fn formats(report: &mut Report) {
    let outputs = ["text:out[buffered]", "jsonl:out[buffered]", "chrome:out"];
    let counts = outputs.map(|output| measure::instructions(&format!("record/event/{output}")));
    report.table("The event into a file", "instructions", outputs.into_iter().zip(counts));
}

/// What a trigger costs where it does not watch, and beside a filter where it does.
fn triggers(report: &mut Report) {
    let recorded = |site| format!("record/event{site}/ring[clock=cycle]");
    for cases in [
        ["off/emit!".into(), "off/emit! and a trigger".into()],
        ["", " beside a trigger"].map(recorded),
        ["off/emit! with a unit".into(), "off/emit! with a unit and a trigger".into()],
        [" that a filter rejects", " that a trigger rejects"].map(recorded),
        [" that a filter passes", " that is on and watched"].map(recorded),
    ] {
        let counts = cases.each_ref().map(|case| measure::instructions(case));
        report.table("Without a trigger and with one", "instructions", cases.iter().zip(counts));
    }
}

fn text(report: &mut Report, buffering: &str, count: u64, target: f64) {
    let cases = [
        "by hand, with no time",
        "trace!",
        "emit!",
        "tracing-subscriber",
        "env_logger",
        "emit! with a format",
    ];
    let (title, group) = (format!("A line of text, {buffering}"), format!("text/{buffering}"));
    let [_, trace, emit, peer, ..] = times(report, &title, &group, cases, count);
    report.at_least("trace!, times tracing-subscriber's rate", peer / trace, target);
    report.at_least("emit!, times tracing-subscriber's rate", peer / emit, target);
}

fn ring(report: &mut Report) {
    let cases = [
        "counter read and 40-byte store",
        "ring",
        "ctf[last=4M]",
        "ctf[last=64M]",
        "ticklog",
        "dial9-core",
    ];
    times(report, "An event into a ring", "ring", cases, 6_000_000);
}

fn span(report: &mut Report) {
    let cases = [
        "two counter reads",
        "span! into ring",
        "span! with two fields",
        "fastrace with no fields",
    ];
    let [floor, span, ..] = times(report, "A span that is on", "ring", cases, 6_000_000);
    report.at_most("span!, times the floor", span / floor, 1.5);
}

fn disk(report: &mut Report) {
    for threads in [1, 2] {
        let cases = [
            "plain writes of 64 KB",
            "ctf",
            "dial9-core",
            "tracing-appender",
            "ctf, unwarmed",
            "dial9-core, unwarmed",
        ];
        recording::disk_rates(report, threads, cases);
    }
}

/// Text goes to /dev/null, since 100 million lines would fill a small disk.
pub const OUTPUTS: [&str; 8] = [
    "text:/dev/null",
    "text:/dev/null[buffered]",
    "jsonl:/dev/null[buffered]",
    "chrome:/dev/null",
    "summary",
    "ring",
    "ctf:trace[last=4M]",
    "ctf:trace",
];

fn memory(report: &mut Report) {
    let peaks = |count| OUTPUTS.map(|output| measure::figure(&format!("memory/{output}"), count));
    let (few, many) = (peaks(10_000_000), peaks(100_000_000));
    report.table("Peak memory after 10 million events", "MiB", OUTPUTS.into_iter().zip(few));
    report.table("Peak memory after 100 million events", "MiB", OUTPUTS.into_iter().zip(many));
    let growth = few.into_iter().zip(many).map(|(few, many)| many - few).fold(0.0, f64::max);
    report.at_most("the most growth, in MiB", growth, 0.5);
}

/// The bounds are those that the manual states.
fn hist_memory(report: &mut Report) {
    println!("\nPeak memory of hist after 100 million distinct keys, in MB");
    for (options, bound) in [
        ("by=id", 32.0),
        ("by=name", 100.0),
        ("by=id, value=len", 100.0),
        ("by='group,name', value=len", 100.0),
        ("by=group, value=len", 100.0),
        ("from=distinct, to=distinct, key=id, by=name, clock=cycle", 100.0),
        ("from=distinct, to=distinct, key=group, by=group, clock=cycle", 100.0),
    ] {
        let peak = measure::figure(&format!("keys/{options}"), 100_000_000);
        report.at_most(options, peak * 1.048576, bound);
    }
}

fn sites(report: &mut Report) {
    use generated::*;
    const KINDS: [Sites; 8] = [
        BY_HAND,
        TRACE,
        LOG,
        TRACING_EVENT,
        TRACING_MESSAGE,
        FUNCTION,
        TRACED_FUNCTION,
        INSTRUMENTED_FUNCTION,
    ];
    let dependencies = ["", TRACEGATE, LOG.dependencies, TRACING];
    let crates = dependencies.map(Crate::new);
    let crate_of = |kind: &Sites| {
        &crates[dependencies.iter().position(|it| *it == kind.dependencies).unwrap()]
    };
    let names = KINDS.map(|kind| kind.name);

    const MORE: usize = 1000;
    let seconds = |count: usize| -> [f64; 8] {
        measure::in_turns(5, |at| crate_of(&KINDS[at]).build(&KINDS[at].program(count)))
    };
    let few = seconds(10);
    let many = seconds(10 + MORE);
    let milliseconds: [f64; 8] =
        std::array::from_fn(|at| (many[at] - few[at]) * 1000.0 / MORE as f64);
    report.table("Debug build time of each site", "ms", names.into_iter().zip(milliseconds));
    report.at_most(
        "trace!, times tracing's with the same format",
        milliseconds[1] / milliseconds[4],
        1.0,
    );

    let size = |kind: &Sites, count| crate_of(kind).text_size(&kind.program(count));
    let smallest = KINDS.map(|kind| size(&kind, 10));
    report.table(".text of a program with ten sites", "bytes", names.into_iter().zip(smallest));
    let bytes: [f64; 8] =
        std::array::from_fn(|at| (size(&KINDS[at], 10 + MORE) - smallest[at]) / MORE as f64);
    report.table(".text of each site", "bytes", names.into_iter().zip(bytes));
}

/// Each case with the smaller of its two counts.
pub const SCALED: [(&str, u64); 3] =
    [("directives", 400), ("threads at once, into ring", 100), ("threads in turn, into ctf", 300)];

fn scale(report: &mut Report) {
    let mut ratios = Vec::new();
    for (case, count) in SCALED {
        let [few, many] = measure::in_turns(5, |at| {
            measure::figure(&format!("scale/{case}"), [count, 10 * count][at])
        });
        ratios.push((format!("{} {case}", 10 * count), many / few));
    }
    let subject = Crate::new(generated::TRACEGATE);
    subject.build("fn main() {}");
    let programs: [(&str, &dyn Fn(usize) -> String); 2] = [
        ("sites", &|count| generated::TRACE.program(count)),
        ("catalog entries", &generated::catalog),
    ];
    for (what, program) in programs {
        let [few, many] = [300, 3000].map(|count| {
            let [compile] = measure::in_turns(2, |_| subject.build(&program(count)));
            let [run] = measure::in_turns(5, |_| subject.run().trim().parse().unwrap());
            (compile, run)
        });
        ratios.push((format!("3000 {what}, to compile"), many.0 / few.0));
        ratios.push((format!("3000 {what}, to run"), many.1 / few.1));
    }
    let worst = ratios.iter().map(|(_, ratio)| *ratio).fold(0.0, f64::max);
    report.table("The cost of ten times as many", "times", ratios);
    report.at_most("the worst, allowing for sorting and caches", worst, 15.0);
}
