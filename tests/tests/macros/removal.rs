//! What is left of `crates/callers/removal` in a release binary. That crate denies warnings.

use crate::fixtures::cargo;
use std::sync::Mutex;
use tracegate_tests::{Run, Runner, command, json_lines};

/// The strings of the sites that have a category, and of those that have none.
const WITH_A_CATEGORY: [&str; 25] = [
    "zq plain message",
    "zq argument",
    "zq limited message",
    "zq timed message",
    "zq event format",
    "zq event help",
    "zq group format",
    "zq text",
    "zq branch on a category",
    "zq branch on two",
    "zq branch on an event",
    "ZqVariant",
    "zq_event",
    "zq_number",
    "zq_group_field",
    "zq_class_event",
    "zq_generic_field",
    "zq_span_field",
    "zq_sum",
    "zq_plain_function",
    "zq_watched_function",
    "zq_parameter",
    "zq_async_function",
    "zq_async_field",
    "zq_method",
];
const WITH_NONE: [&str; 6] =
    ["zx message", "zx_event", "zx_span", "zx_field", "zx_function", "zx_file"];

struct Built {
    binary: String,
    /// With everything on.
    run: Run,
}

fn build(features: &str, rustflags: &str) -> Built {
    // Every build writes the same file.
    static BUILDING: Mutex<()> = Mutex::new(());
    let _alone = BUILDING.lock();

    // With a target named, the flags leave the macros' own build alone.
    let version = cargo("-vV").succeeds().stdout;
    let host = version.lines().find_map(|line| line.strip_prefix("host: ")).unwrap();
    let built = cargo(&format!("build -p removal --release --message-format json --target {host}"))
        .args(["--features", features])
        .env("RUSTFLAGS", rustflags)
        .env_remove("CARGO_ENCODED_RUSTFLAGS")
        .succeeds();
    let lines = json_lines(&built.stdout);
    let path = lines.iter().find_map(|line| line["executable"].as_str()).unwrap();
    let binary = String::from_utf8_lossy(&std::fs::read(path).unwrap()).into_owned();
    let run = command(path).env("TRACEGATE", "all").run();

    assert!(binary.contains("subsystem_stays") && binary.contains("category_stays"));
    assert_eq!(run.status.code(), Some(3), "{run:?}");
    assert!(
        run.stderr.ends_with(
            "error stays\nerror[NIC0001]: catalog stays\nerror[NIC0001]: catalog stays\n"
        )
    );
    Built { binary, run }
}

impl Built {
    fn found<'a>(&self, strings: &[&'a str]) -> Vec<&'a str> {
        strings.iter().copied().filter(|text| self.binary.contains(text)).collect()
    }

    #[track_caller]
    fn has_no_tracing(&self) {
        assert_eq!(self.found(&WITH_A_CATEGORY), [""; 0]);
        assert_eq!(self.found(&WITH_NONE), [""; 0]);
        assert_eq!(self.run.stdout, summary(0, 0, false));
        assert!(self.run.stderr.contains("compiled out"), "{}", self.run.stderr);
        assert!(!self.run.stderr.contains("either"), "{}", self.run.stderr);
    }
}

fn summary(with_a_category: u8, with_none: u8, sibling_is_on: bool) -> String {
    format!(
        "output stays: {with_a_category} evaluations\nwith no category: {with_none} evaluations\n\
         sibling: {sibling_is_on}\n"
    )
}

#[test]
fn a_normal_build_has_every_string() {
    let built = build("trace", "");
    assert_eq!(built.found(&WITH_A_CATEGORY), WITH_A_CATEGORY);
    assert_eq!(built.found(&WITH_NONE), WITH_NONE);
    assert!(built.run.stdout.ends_with(&summary(15, 3, true)), "{}", built.run.stdout);
}

#[test]
fn without_the_feature_nothing_is_left() {
    build("", "").has_no_tracing();
}

#[test]
fn the_cfg_overrules_the_feature() {
    build("trace", "--cfg tracegate_off").has_no_tracing();
}

#[test]
fn keep_removes_those_sites_and_no_others() {
    for (features, sibling_stays) in [("trace drop-enum", false), ("trace drop-variant", true)] {
        let built = build(features, "");
        assert_eq!(built.found(&WITH_A_CATEGORY), [""; 0], "{features}");
        assert_eq!(built.found(&WITH_NONE), WITH_NONE, "{features}");
        assert_eq!(built.run.stdout, summary(0, 3, sibling_stays), "{features}");
        assert_eq!(built.run.stderr.contains("subsystem_stays:sibling[1] either"), sibling_stays);
    }
}
