use crate::recorded;
use std::fs;
use tempfile::tempdir;
use tracegate_tests::Runner;

/// Every placeholder that does not depend on the moment or the process.
const STEADY: &str = "{cycle} {unit} {thread} {subsystem} {category} {name} {severity} {file}:{line} {function} {message}";

#[test]
fn text_made_later_equals_text_made_at_once() {
    let folder = tempdir().unwrap();
    for seed in (1..=20).map(|seed: u64| seed.to_string()) {
        // Beside another output, with the times; then alone, which is the fast path.
        let run = recorded(&folder, "ring, text:t.txt", &["random", &seed]).succeeds();
        assert_eq!(run.stderr, fs::read_to_string(folder.path().join("t.txt")).unwrap());
        assert_eq!(run.stderr.lines().count(), 1300);

        let steady = |output| {
            recorded(&folder, output, &["random", &seed]).env("TRACEGATE_LINE", STEADY).succeeds()
        };
        assert_eq!(steady("ring").stderr, steady("stderr").stderr);
    }
}

#[test]
fn a_filter_or_a_second_recorder_changes_no_record() {
    let (ring, ctf) = ("ring[last=3M]", "ctf:trace[last=256K, deferred]");
    let by_cycle = "ring[last=3M, clock=cycle]";
    let lists = [ring.into(), by_cycle.into(), format!("{ring}, {ctf}"), format!("{ctf}, {ring}")];
    for (spec, lines) in [("dev", 21_000), ("dev, -step, step[seq >= 1000]", 16_500)] {
        let printed = |outputs: &str| {
            let folder = tempdir().unwrap();
            let mut command = recorded(&folder, outputs, &["heads"]);
            command.env("TRACEGATE", spec).env("TRACEGATE_LINE", STEADY).succeeds().stderr
        };
        let expected = printed("stderr");
        assert_eq!(expected.lines().count(), lines);
        for outputs in &lists {
            assert!(printed(outputs) == expected, "{spec} into {outputs}");
        }
    }
}

#[test]
fn a_report_prints_what_led_up_to_it_and_nothing_twice() {
    let run = recorded(tempdir().unwrap().path(), "ring", &["sample"]).succeeds();
    assert!(
        run.stderr.ends_with("\nerror[DEV0007]: no link\n  help: plug it in\n"),
        "{}",
        run.stderr
    );
    assert_eq!(run.stderr.matches("exit send failed [DEV0007] err=no link").count(), 1);
}

#[test]
fn a_huge_record_is_cut_visibly_in_a_recorder_and_whole_in_text() {
    let folder = tempdir().unwrap();
    let lines = |output| -> Vec<String> {
        let run =
            recorded(&folder, output, &["huge"]).env("TRACEGATE_LINE", "{message}").succeeds();
        run.stderr.lines().map(String::from).collect()
    };
    let (whole, cut) = (lines("stderr"), lines("ring"));
    assert_eq!((whole[1].len(), whole.len(), cut.len()), (100_000, 8, 8));
    for (whole, cut) in whole.iter().zip(&cut) {
        match cut.split_once("… [cut: ") {
            None => assert!(cut == whole && cut.len() < 64 << 10),
            Some((start, rest)) => {
                assert!(whole.starts_with(start) && (65_000..64 << 10).contains(&start.len()));
                assert_eq!(rest, format!("{} bytes more]", whole.len() - start.len()));
            }
        }
    }
    assert_eq!(lines("ring[last=4K]").last().unwrap(), "after");
}

#[test]
fn a_bad_size_or_option_gives_one_message() {
    for (output, cause) in [
        ("ring[last=lots]", "a size is a whole number"),
        ("ring[last=1]", "from 4K to 64G"),
        ("ctf:t[last=99999999999999999999G]", "from 4K to 64G"),
        ("ring[append]", "`ring` takes the options `only`, `last`"),
        ("ctf", "needs a path"),
        ("ctf:/proc/trace", "cannot open /proc/trace"),
        ("chrome:no/such/t.json", "cannot open no/such/t.json"),
    ] {
        let run = recorded(tempdir().unwrap().path(), output, &["ticks", "2"]).succeeds();
        assert_eq!(run.stderr.matches("tracegate: ").count(), 1, "{}", run.stderr);
        assert!(run.stderr.contains(cause), "{}", run.stderr);
        assert_eq!(run.stderr.matches("tick: ").count(), 6);
    }
}
