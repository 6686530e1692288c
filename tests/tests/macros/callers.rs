//! The macros in other crates: of each edition, without `std`, and under strict lints.

use crate::fixtures::cargo;
use tracegate_tests::{Runner, json_lines};

const FUNCTIONS: &str = "-p functions-2021 -p functions-2024";
const ON_AND_REMOVED: [&str; 2] = ["--features trace", ""];

#[test]
fn a_traced_function_means_what_the_bare_one_does() {
    for features in ON_AND_REMOVED {
        // One at a time, or one case's capture would keep another's sites from being quite off.
        let run = cargo(&format!("test {FUNCTIONS} {features} -- --test-threads 1")).succeeds();
        assert_eq!(run.stdout.matches("test drops::tail_temporaries ... ok").count(), 2);
    }
}

#[test]
#[ignore = "needs clippy"]
fn no_macro_adds_a_lint() {
    for features in ON_AND_REMOVED {
        cargo(&format!("clippy --tests {FUNCTIONS} {features}")).succeeds();
        cargo(&format!("clippy -p app -p board -p removal {features}")).succeeds();
    }
}

#[test]
fn no_macro_hides_unused_code() {
    for features in ON_AND_REMOVED {
        let run = cargo(&format!("build -p unused --message-format json {features}")).succeeds();
        let mut culprits: Vec<_> = json_lines(&run.stdout)
            .iter()
            .filter(|line| line["target"]["name"] == "unused")
            .filter_map(|line| {
                let spans = line["message"]["spans"].as_array()?;
                let place = &spans.iter().find(|span| span["is_primary"] == true)?["text"][0];
                let column = |key: &str| Some(place[key].as_u64()? as usize - 1);
                let underlined = column("highlight_start")?..column("highlight_end")?;
                Some(place["text"].as_str()?[underlined].to_owned())
            })
            .collect();
        culprits.sort();
        let expected = [
            "DeadGroup",
            "dead_callee",
            "dead_future",
            "dead_in_pattern",
            "dead_local",
            "dead_method",
            "dead_moved_parameter",
            "dead_parameter",
            "dead_plain",
            "dead_watched",
            "mut dead_mut",
        ];
        assert_eq!(culprits, expected);
    }
}

#[test]
fn the_macros_work_without_std_a_prelude_or_the_name_tracegate() {
    let traced = "\
firmware -1 5 no category
radio 0 9 round 0
radio 2 9 round 2
radio -1 5 enter frame channel=3
radio -1 5 ant/03 Retry Ack|Retry de 'x'
radio -1 5 ant/03
radio -1 5 exit frame returned
radio 1 5 enter tune
radio 1 5 exit tune failed [RAD0007] err=channel 1 is busy
";
    let always = "\
radio -1 5 error[RAD0007]: cannot tune
    at firmware/src/lib.rs:119
  caused by [RAD0007]: channel 1 is busy
  help: try again
radio -1 5 ready
firmware -1 5 no carrier
";
    let traced_later = "\
radio -1 5 enter listen band='a' low=1 width=2
radio -1 5 exit listen returned ret=4
radio -1 5 cores=2
board -1 5 enter shut_down
radio -1 5 of another crate's subsystem
board -1 5 exit shut_down returned
";
    let printed = |features| cargo(&format!("run -p board {features}")).succeeds().stdout;
    assert_eq!(printed("--features trace"), [traced, always, traced_later].concat());
    assert_eq!(printed(""), always);
}
