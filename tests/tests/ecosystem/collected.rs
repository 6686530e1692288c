//! The records of dependencies that use `log` and `tracing`, in one stream with the program's own.

use serde_json::{Value, json};
use std::process::Command;
use tracegate_tests::{Runner, command, json_lines};

/// The ways to install the layer. With `init`, the records of `log` come through it too.
const SETUPS: [&str; 3] = ["global", "scoped", "init"];

fn collected(setup: &str, spec: &str, scenes: &[&str]) -> Command {
    let mut program = command(env!("CARGO_BIN_EXE_collected"));
    program.arg(setup).args(scenes).env("TRACEGATE", spec).env("TRACEGATE_OUT", "jsonl:-");
    program
}

/// The records of a run that prints nothing else.
#[track_caller]
fn records(program: &mut Command) -> Vec<Value> {
    let run = program.succeeds();
    assert_eq!(run.stderr, "");
    json_lines(&run.stdout)
}

fn column<'a>(records: &'a [Value], key: &str) -> Vec<&'a str> {
    records.iter().map(|record| record[key].as_str().unwrap()).collect()
}

#[track_caller]
fn find<'a>(records: &'a [Value], start: &str) -> &'a Value {
    let found = records.iter().find(|it| it["message"].as_str().unwrap().starts_with(start));
    found.unwrap_or_else(|| panic!("no record begins with {start:?}"))
}

/// The items, with each run of equal ones as one.
fn runs<'a>(items: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let mut items = Vec::from_iter(items);
    items.dedup();
    items
}

const ORDER: [&str; 5] = ["collected", "mio", "collected", "h2", "collected"];

#[test]
fn real_dependencies_and_the_program_make_one_ordered_stream() {
    for setup in SETUPS {
        let records = records(&mut collected(setup, "all", &["connect"]));
        assert_eq!(runs(column(&records, "subsystem")), ORDER, "{setup}");
        assert!(column(&records, "time").is_sorted());

        let (ours, of_mio) = (find(&records, "enter connect"), find(&records, "registering event"));
        assert!(of_mio["file"].as_str().unwrap().ends_with("poll.rs"), "{of_mio}");
        assert!(of_mio["line"].as_u64().unwrap() > 0);
        assert_eq!((&of_mio["category"], &of_mio["span"]), (&json!("trace"), &ours["span"]));

        assert_eq!(find(&records, "enter client_handshake")["parent"], ours["span"]);
        assert!(find(&records, "read_bytes=")["fields"]["read_bytes"].is_u64());
        let count = |kind: &str| column(&records, "kind").iter().filter(|it| **it == kind).count();
        assert_eq!(count("enter"), count("exit"));
    }
}

#[test]
fn a_ring_dumps_the_stream_that_was_live() {
    let mut program = collected("global", "all", &["connect", "panic"]);
    let run = program
        .env("TRACEGATE_OUT", "stdout, ring")
        .env("TRACEGATE_LINE", "{subsystem} {category} {filename}:{line} {message}")
        .run();
    assert_eq!(runs(run.stdout.lines().map(|line| line.split(' ').next().unwrap())), ORDER);
    assert!(run.stderr.contains(&run.stdout), "{}", run.stderr);

    let alone = program.env("TRACEGATE_OUT", "ring").run();
    assert!(alone.stderr.contains(&run.stdout), "{}", alone.stderr);
}

#[test]
fn a_spec_file_turns_dependencies_up_and_down() {
    for setup in SETUPS {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("spec");
        std::fs::write(&path, "collected=1").unwrap();
        let records = records(&mut collected(setup, &format!("@{}", path.display()), &["edits"]));
        let rounds = records.split(|record| record["message"] == "round").skip(1);
        let seen = rounds.map(|it| (runs(column(it, "subsystem")), runs(column(it, "category"))));
        let (none, both) = ((vec![], vec![]), (vec!["mio", "h2"], vec!["trace", "debug"]));
        assert_eq!(Vec::from_iter(seen), [none.clone(), both, none], "{setup}");
    }
}

#[test]
fn a_spec_selects_by_target_module_and_level() {
    const LEVELS: [&str; 5] = ["error", "warn", "info", "debug", "trace"];
    // With each spec, how many levels are on for the targets `dep::a` and `dep::b`.
    let specs = [
        ("", [2, 2]),
        ("none", [0, 0]),
        ("-dep", [0, 0]),
        ("dep", [5, 5]),
        ("dep=debug", [4, 4]),
        ("dep=3", [3, 3]),
        ("info", [3, 3]),
        ("dep, -debug", [3, 3]),
        ("dep::a", [5, 2]),
        ("dep::a=debug", [4, 2]),
        ("dep, dep::b=error", [5, 1]),
        ("dep, -dep::b=info", [5, 2]),
        ("dep::a=none", [0, 2]),
        ("dep::a, dep=info", [3, 3]),
        ("collected::*=info", [3, 3]),
        ("collected.rs", [5, 5]),
        ("unheard_of=trace, not:yet", [2, 2]),
    ];
    for (spec, counts) in specs {
        let mut expected = Vec::new();
        for (at, level) in LEVELS.iter().enumerate() {
            for origin in ["log", "tracing"] {
                let on = ["a", "b"].into_iter().zip(counts).filter(|(_, count)| at < *count);
                expected.extend(on.map(|(target, _)| format!("{origin} {target} {level}")));
            }
        }
        for setup in ["global", "init"] {
            let records = records(&mut collected(setup, spec, &["levels"]));
            assert_eq!(column(&records, "message"), expected, "{spec}, {setup}");
        }
        // The same holds after a call, at sites that have run already.
        let calls = ["levels", "all", "levels", "none, warn", spec, "lost", "levels"];
        let stdout = collected("global", "", &calls).succeeds().stdout;
        let last = json_lines(stdout.split_once("lost 0\n").unwrap().1);
        assert_eq!(column(&last, "message"), expected, "{spec}, by a call");
    }
}

#[test]
fn an_error_has_its_causes_through_log_as_through_tracing() {
    let records = records(&mut collected("global", "", &["causes"]));
    assert_eq!(records[0]["fields"]["error"], format!("outer: {}", std::fmt::Error));
}

#[test]
fn the_maximum_levels_follow_the_spec() {
    let scenes = ["maximum", "dep=debug", "maximum", "dep::a", "maximum", "none", "maximum"];
    let printed = collected("global", "", &scenes).succeeds().stdout;
    assert_eq!(printed, "WARN warn\nDEBUG debug\nTRACE trace\nOFF off\n");
}

#[test]
fn the_last_of_many_changes_at_once_is_followed() {
    let mut program = collected("global", "", &["races", "lost", "maximum", "levels"]);
    let stdout = program.env("TRACEGATE_OUT", "jsonl:-, log, tracing").succeeds().stdout;
    let last = json_lines(stdout.split_once("lost 0\nDEBUG debug\n").unwrap().1);
    assert_eq!(
        (runs(column(&last, "category")), last.len()),
        (vec!["error", "warn", "info", "debug"], 8)
    );
}

#[test]
fn a_misspelt_level_is_named() {
    let stderr = collected("global", "dep=dbg", &[]).succeeds().stderr;
    assert!(stderr.contains("dep=dbg") && stderr.contains("a level is"), "{stderr}");
}

#[test]
fn fields_keep_their_types() {
    let records = records(&mut collected("global", "", &["types"]));
    let typed = "typed len=5 by=-2 ok=true rate=0.5 dev=eth0 list=[1]";
    let fields = json!({
        "message": "typed", "len": 5, "by": -2, "ok": true, "rate": 0.5, "dev": "eth0", "list": "[1]",
    });
    for (pair, plain) in records.chunks(2).zip(["plain 1", "plain 2"]) {
        assert_eq!(column(pair, "message"), [plain, typed]);
        assert_eq!(column(pair, "kind"), ["message", "event"]);
        assert_eq!(pair[1]["fields"], fields);
    }
    let odd = json!({
        "http_method": "GET", "_a_b_": 1, "type": u128::MAX, "raw": [97, 98],
        "error": format!("outer: {}", std::fmt::Error),
    });
    assert_eq!((&records[4]["name"], &records[4]["fields"]), (&json!("odd"), &odd));
    assert_eq!(column(&records[5..], "message"), ["perhaps value=1", "perhaps", "perhaps value=3"]);
}

#[test]
fn a_filter_tests_their_fields() {
    let spec = "dep[dev == eth0 || value > 2]";
    let records = records(&mut collected("global", spec, &["types"]));
    let starts = column(&records, "message").into_iter().map(|it| it.split(" by").next().unwrap());
    assert_eq!(Vec::from_iter(starts), ["typed len=5", "typed len=5", "perhaps value=3"]);
}

#[test]
fn a_trigger_watches_a_dependency_that_is_off_and_turns_one_on_and_off() {
    let spec =
        "none, dep[severity == info] -> on(dep=debug), dep[severity == debug] -> off(dep)[skip=1]";
    let expected = ["log b info", "tracing a info", "tracing b info", "log a debug", "log b debug"];
    for setup in SETUPS {
        let records = records(&mut collected(setup, spec, &["levels"]));
        assert_eq!(column(&records, "message"), expected, "{setup}");
    }
}

#[test]
fn a_trigger_on_a_span_of_the_program_turns_dependencies_on() {
    let spec = "collected:connect -> on(mio, h2=debug)";
    for setup in SETUPS {
        let records = records(&mut collected(setup, spec, &["connect"]));
        assert_eq!(runs(column(&records, "subsystem")), ["mio", "h2"], "{setup}");
    }
}

#[test]
fn spans_of_both_nest_in_each_other() {
    let records = records(&mut collected("global", "all", &["spans"]));
    let [ours, request, inner] =
        ["ours", "request", "inner"].map(|name| find(&records, &format!("enter {name}")));
    assert_eq!((&request["parent"], &inner["parent"]), (&ours["span"], &request["span"]));
    for (message, span) in [
        ("before", &ours["span"]),
        ("within", &inner["span"]),
        ("adopted", &request["span"]),
        ("orphan", &Value::Null),
        ("resumed", &request["span"]),
        ("exit request", &request["span"]),
        ("after", &ours["span"]),
    ] {
        assert_eq!(&find(&records, message)["span"], span, "{message}");
    }
    assert_eq!(request["fields"], json!({ "id": 9 }));
    assert_eq!(find(&records, "exit request")["fields"], json!({ "size": 3, "status": 200 }));
}

#[test]
fn the_spec_leaves_other_layers_alone() {
    let run = collected("beside-fmt", "dep=error", &["levels"]).succeeds();
    assert_eq!((json_lines(&run.stdout).len(), json_lines(&run.stderr).len()), (4, 10));
}

#[test]
fn nothing_echoes_through_the_outputs_log_and_tracing() {
    let mut program = collected("beside-fmt", "all", &["connect", "error", "lost"]);
    let plain = program.succeeds();
    let run = program.env("TRACEGATE_OUT", "jsonl:-, log, tracing").succeeds();
    let [before, after] =
        [&plain, &run].map(|it| json_lines(it.stdout.strip_suffix("lost 0\n").unwrap()));
    assert_eq!(column(&after, "message"), column(&before, "message"));

    // The other layer prints the records of h2 once, and gains those of mio and the program.
    let printed = json_lines(&run.stderr);
    let count =
        |start| column(&printed, "target").iter().filter(|it| it.starts_with(start)).count();
    assert_eq!(count("h2"), plain.stderr.matches(r#""target":"h2"#).count());
    assert_eq!((count("mio"), count("collected")), (2, 4));
}

#[test]
fn an_error_still_prints_when_the_logger_and_the_subscriber_are_tracegate() {
    let mut program = collected("global", "", &["error", "lost"]);
    let run = program.env("TRACEGATE_OUT", "log, tracing").succeeds();
    assert_eq!((&*run.stderr, &*run.stdout), ("it failed\n", "lost 0\n"));
}

#[test]
fn what_a_sink_logs_counts_as_lost() {
    let mut program = collected("global", "", &["from-a-sink", "lost"]);
    let stdout = program.succeeds().stdout;
    assert_eq!(column(&json_lines(stdout.strip_suffix("lost 2\n").unwrap()), "message"), ["first"]);
}

#[test]
fn targets_past_the_limit_share_a_site_and_lose_nothing() {
    let records = records(&mut collected("global", "", &["targets"]));
    let seen = |at: usize| (records[at]["subsystem"].as_str(), records[at]["message"].as_str());
    assert_eq!(seen(4095), (Some("peer4095"), Some("hello number=4095")));
    assert_eq!(seen(4096), (Some("overflow"), Some("peer4096::io: hello number=4096")));
    assert_eq!(seen(5000), (Some("collected"), Some("still apart")));
}

#[test]
fn keys_past_the_limit_become_text() {
    let records = records(&mut collected("global", "", &["keys"]));
    assert_eq!(column(&records, "kind"), [&["event"; 32][..], &["message"; 8]].concat());
    assert_eq!(records[39]["message"], "hello key39=39");
}

#[test]
fn another_logger_is_an_error() {
    let stdout = collected("env_logger", "", &[]).succeeds().stdout;
    assert!(stdout.contains("already initialized"), "{stdout}");
}

#[test]
fn a_filter_that_suits_none_of_the_programs_own_sites_draws_a_warning() {
    let stderr = |spec| collected("global", spec, &[]).succeeds().stderr;
    assert!(stderr("connect[unti == 1]").contains("the nearest is `unit`"));
    assert_eq!(stderr("connect[unit == 1], dep[unti == 1], all[unti == 1]"), "");
}
