//! What `report!` and `error!` print for people, and what they give to files.

use serde_json::{Value, json};
use std::fs;
use std::process::Command;
use tracegate_tests::{Runner, babeltrace, command, json_lines};

const FORGERY: &str = "a\nerror[APP0001]: b\r\n  help: c\n\n\td\re\x1b[2J\u{2028}f\n";

fn reported(arguments: &[&str]) -> Command {
    let mut program = command(env!("CARGO_BIN_EXE_reported"));
    program.args(arguments);
    program
}

/// What the program writes to a file of this kind.
fn written(kind: &str, arguments: &[&str]) -> String {
    let folder = tempfile::tempdir().unwrap();
    reported(arguments).current_dir(&folder).env("TRACEGATE_OUT", format!("{kind}:out")).succeeds();
    fs::read_to_string(folder.path().join("out")).unwrap()
}

#[test]
fn a_parsers_error_is_what_eprintln_prints_moved_to_the_right() {
    let inputs =
        [("regex", "a(b[c-"), ("regex", "(?x)\n\ta(b\n"), ("toml", "a = 1\n\tb = [1 2]\n")];
    for (parser, text) in inputs {
        let stderr = |how| reported(&[how, parser, text]).succeeds().stderr;
        let plain = stderr("eprintln");
        assert!(plain.lines().count() > 3 && plain.contains('^'), "{plain}");
        let after = |label: &str| {
            let line_break = format!("\n{}", " ".repeat(label.len()));
            format!("{label}{}\n", plain.trim_end().replace('\n', &line_break))
        };
        assert_eq!(stderr("report"), after("error: "));
        let see = "  see: https://example.com/errors/APP0001\n";
        let cause = after("  caused by: ");
        assert_eq!(stderr("cause"), format!("error[APP0001]: cannot start\n{cause}{see}"));
    }
}

#[test]
fn a_cause_shows_its_code_and_its_help_if_the_error_has_none() {
    let expected = "\
error[APP0001]: cannot start
  caused by [CFG0001]: x is wrong
  caused by: x?
  help: mend x
  see: https://example.com/errors/APP0001
error[APP0002]: cannot reload
  caused by [CFG0001]: x is wrong
  caused by: x?
  help: restart
  see: https://example.com/reload
error: x
x
";
    for output in ["stderr", "test", "ring"] {
        assert_eq!(
            reported(&["all", "x"]).env("TRACEGATE_OUT", output).succeeds().stderr,
            expected
        );
    }
}

#[test]
fn no_text_can_pass_for_a_record_or_for_a_part_of_a_report() {
    for layout in ["", "{message}", "{severity} {message} ({line})", "default", "sim"] {
        let stderr =
            |text| reported(&["all", text]).env("TRACEGATE_LINE", layout).succeeds().stderr;
        let indent = |line: &str| line.len() - line.trim_start_matches(' ').len();
        let (honest, forged) = (stderr("a"), stderr(FORGERY));
        let deepest = honest.lines().map(indent).max().unwrap();
        let records = forged.lines().filter(|line| indent(line) <= deepest);
        assert_eq!(records.count(), honest.lines().count(), "{forged}");
        assert!(forged.contains(" \td\\re\\u{1b}[2J\\u{2028}f"), "{forged}");
    }
}

#[test]
fn a_text_file_has_the_message_with_its_line_breaks_escaped() {
    let text = written("text", &["all", "a\n\tb"]);
    let messages = Vec::from_iter(text.lines().map(|it| it.split_once(" reported ").unwrap().1));
    let (wrong, why) = ("  caused by [CFG0001]: a\\n\\tb is wrong", "  caused by: a\\n\\tb?");
    let (start, reload) = ("error[APP0001]: cannot start", "error[APP0002]: cannot reload");
    let rest = ["  help: restart", "error: a\\n\\tb", "a\\n\\tb"];
    assert_eq!(messages, [&[start, wrong, why, reload, wrong, why][..], &rest].concat());
}

#[test]
fn json_lines_have_the_parts_beside_the_message() {
    let records = json_lines(&written("jsonl", &["all", "a\n  help: b"]));
    let parts = |record: &Value| {
        json!(["causes", "help", "url", "exit_code"].map(|key| record.get(key).unwrap().clone()))
    };
    let causes = json!(["a\n  help: b is wrong", "a\n  help: b?"]);
    let expected = [
        json!([causes, "mend a\n  help: b", "https://example.com/errors/APP0001", 78]),
        json!([causes, "restart", "https://example.com/reload", 1]),
        json!([[], null, null, 1]),
        json!([[], null, null, null]),
    ];
    assert_eq!(Vec::from_iter(records.iter().map(parts)), expected);
    let message = "error[APP0001]: cannot start\n  caused by [CFG0001]: a\n  help: b is wrong\n  \
                   caused by: a\n  help: b?";
    assert_eq!(records[0]["message"], message);
    assert_eq!(records[0]["cause_codes"], json!(["CFG0001", null]));
}

#[test]
fn json_lines_have_the_origins_live_and_stored() {
    let folder = tempfile::tempdir().unwrap();
    reported(&["origins"])
        .current_dir(&folder)
        .env("TRACEGATE_OUT", "live.jsonl, ctf:run")
        .succeeds();
    let live = json_lines(&fs::read_to_string(folder.path().join("live.jsonl")).unwrap()).remove(0);
    let [origin, inner] =
        [&live["origin"], &live["cause_origins"][0]].map(|it| it.as_str().unwrap());
    assert!(origin.contains("reported.rs:") && inner.contains("reported.rs:") && origin != inner);
    assert_eq!(
        (&live["causes"], &live["cause_origins"][1]),
        (&json!(["it failed", "x"]), &json!(null))
    );

    let (trace, mut stored) =
        (tracegate_reader::Trace::open(folder.path().join("run")).unwrap(), Vec::new());
    trace.query().for_each(|record| stored.push(record.message().to_string())).unwrap();
    assert_eq!(json!(stored), json!([live["message"]]));
}

#[test]
fn past_the_limit_the_help_of_a_cause_is_kept_as_a_line() {
    let records = json_lines(&written("jsonl", &["many"]));
    assert_eq!(records.len(), 1100);
    for (n, record) in records.iter().enumerate() {
        assert_eq!(record["help"], format!("mend {n}"));
        assert_eq!(record["message"].as_str().unwrap().contains("help: "), n >= 1024);
    }
}

#[test]
fn the_url_is_in_explain_and_in_the_index() {
    let printed = reported(&["index"]).succeeds().stdout;
    let [explained, page, snapshot] = printed.split('\0').collect::<Vec<_>>()[..] else { panic!() };
    let url = "https://example.com/errors/APP0001";
    assert!(explained.ends_with(&format!("set up.\n\nsee: {url}")), "{explained}");
    assert!(page.contains(&format!("set up.\n\nSee <{url}>.\n")), "{page}");
    let entries = &serde_json::from_str::<Value>(snapshot).unwrap()["entries"];
    let urls = [0, 1, 2].map(|at| entries[at]["url"].as_str());
    assert_eq!(urls, [Some(url), Some("https://example.com/reload"), None]);
}

#[test]
#[ignore = "needs babeltrace2"]
fn babeltrace_prints_only_the_lines_of_the_message() {
    let folder = tempfile::tempdir().unwrap();
    reported(&["all", "x"]).current_dir(&folder).env("TRACEGATE_OUT", "ctf:run").succeeds();
    let events = babeltrace::read(&folder.path().join("run"));
    let end = r#"{ code = "APP0001" }, { _message_len = 3, message = [ [0] = { _value_len = 28, value = "error[APP0001]: cannot start" }, [1] = { _value_len = 33, value = "  caused by [CFG0001]: x is wrong" }, [2] = { _value_len = 15, value = "  caused by: x\?" } ] }"#;
    assert!(events.lines().next().unwrap().ends_with(end), "{events}");
}
