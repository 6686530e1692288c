//! The rows for what tracegate adds to a build and to a program, and their targets.

use crate::generated::{self, Crate, EVENT, Sites, TRACE};
use crate::report::Report;
use crate::{baseline, measure};

/// The release that the build time of an event type is compared with.
const RELEASE: &str = "0b55ca5";

const RUNTIME: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../runtime");

/// A program has this many sites before more are added, so that it has all that sites share.
const FEW: usize = 10;

/// A dependency on the working tree's tracegate with only these features.
fn with_features(features: &[&str]) -> String {
    format!(
        "tracegate = {{ path = '{RUNTIME}', default-features = false, features = {features:?} }}"
    )
}

/// Clean debug builds of a library's and of an application's dependencies.
pub fn clean_builds(report: &mut Report) {
    let features = &["trace", "std-types"];
    let library = format!("tracegate with {features:?}");
    let names = [
        library.as_str(),
        "tracing with its attribute",
        "tracegate with the default features",
        "tracing with its subscriber and env-filter",
        "thiserror",
    ];
    let crates = [
        &with_features(features),
        "tracing = '0.1'",
        generated::TRACEGATE,
        generated::TRACING,
        "thiserror = '2'",
    ]
    .map(Crate::new);
    let mut processor_seconds = [f64::INFINITY; 5];
    let seconds: [f64; 5] = measure::in_turns(5, |case| {
        let [elapsed, processor] = crates[case].clean_build();
        processor_seconds[case] = processor_seconds[case].min(processor);
        elapsed
    });
    report.table("A clean debug build", "s", names.into_iter().zip(seconds));
    report.at_most("a library's build, times tracing's", seconds[0] / seconds[1], 1.15);
    report.at_most("an application's build, times tracing's", seconds[2] / seconds[3], 1.2);
    report.table("Its processor time", "s", names.into_iter().zip(processor_seconds));
}

/// What each event type adds to a debug build, today and in the release.
pub fn event_builds(report: &mut Report) {
    const MORE: usize = 200;
    let released = format!("tracegate.path = {:?}", baseline::extract(RELEASE).join("runtime"));
    let crates = [generated::TRACEGATE, &released].map(Crate::new);
    for subject in &crates {
        subject.build("fn main() {}");
    }
    let programs = [FEW, FEW + MORE].map(|count| EVENT.program(count));
    let [few, many, released_few, released_many] =
        measure::in_turns(5, |case| crates[case / 2].build(&programs[case % 2]));
    let milliseconds =
        [many - few, released_many - released_few].map(|added| added * 1000.0 / MORE as f64);
    let title = "Debug build time of each event type with one emit!";
    report.table(title, "ms", ["today", RELEASE].into_iter().zip(milliseconds));
    let what = format!("an event type's build, times that of {RELEASE}");
    report.at_most(&what, milliseconds[0] / milliseconds[1], 0.4);
}

/// The size of `.text` in release builds. It times nothing, so a busy machine gives the same figures.
pub fn sizes(report: &mut Report) {
    println!("\nThe size of .text, over an empty program");
    // One crate serves every build, so that the dependencies of the macros are compiled once.
    let subject = Crate::new("");
    let empty = subject.text_size("fn main() {}");

    subject.depend_on(&with_features(&["trace", "std"]));
    let added = subject.text_size(&TRACE.program(FEW)) - empty;
    report.approaching("KB with trace and std", added / 1000.0, 700.0, 840.0);

    subject.depend_on(generated::TRACEGATE);
    let added = subject.text_size(&TRACE.program(FEW)) - empty;
    report.approaching("KB with the default features", added / 1000.0, 1000.0, 1220.0);

    let bytes_each = |sites: &Sites, more: usize| {
        let [few, many] = [FEW, FEW + more].map(|count| subject.text_size(&sites.program(count)));
        (many - few) / more as f64
    };
    report.at_most("bytes for each trace!", bytes_each(&TRACE, 200), 200.0);
    report.at_most("bytes for each event type", bytes_each(&EVENT, 60), 2200.0);
}
