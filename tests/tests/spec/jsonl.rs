//! JSON Lines.

use crate::support::child;
use serde_json::Value;
use std::collections::BTreeSet;
use tracegate_tests::{Runner, json_lines};

fn written(steps: &[&str]) -> String {
    let folder = tempfile::tempdir().unwrap();
    let mut child = child(steps);
    child.env("TRACEGATE", "all").env("TRACEGATE_OUT", "jsonl:t{rank}").env("PMI_RANK", "1");
    child.current_dir(folder.path()).succeeds();
    std::fs::read_to_string(folder.path().join("t1")).unwrap()
}

/// The keys that an error has gained since the sample was written.
const OF_ERRORS: [&str; 7] =
    ["causes", "help", "url", "exit_code", "origin", "cause_codes", "cause_origins"];

/// The records, less the keys that only errors have.
fn without_error_keys(text: &str) -> Vec<Value> {
    let mut records = json_lines(text);
    for record in records.iter_mut().filter(|record| record["kind"] == "error") {
        record.as_object_mut().unwrap().retain(|key, _| !OF_ERRORS.contains(&key.as_str()));
    }
    records
}

/// The records, with only the form of what differs between runs or moves with the source.
fn steady(text: &str) -> Vec<Value> {
    let mut records = without_error_keys(text);
    for record in &mut records {
        let time = record["time"].as_str().unwrap();
        record["time"] = time.replace(|letter: char| letter.is_ascii_digit(), "0").into();
        record["line"] = record["line"].is_u64().into();
        if record["name"] != "refill"
            && let Some(elapsed) = record.get_mut("elapsed_ns")
        {
            *elapsed = elapsed.is_u64().into();
        }
    }
    records
}

/// Users' scripts read this format. The sample must never be edited to make this pass.
#[test]
fn records_are_written_as_in_the_first_version_of_the_format() {
    let sample = include_str!("../../samples/jsonl-v1.jsonl");
    // The text of `err` has gained its causes, as the changelog says.
    let today = written(&["every-key"]).replace("no bank b9: b9 is busy", "no bank b9");
    assert_eq!(steady(&today), steady(sample));
}

#[test]
fn some_keys_are_always_there_and_the_others_where_present() {
    let always =
        "time kind subsystem category name severity message fields file line function thread";
    let sometimes = "rank unit cycle span parent elapsed_ns outcome code suppressed";
    let records = without_error_keys(&written(&["every-key"]));
    let keys = records.iter().flat_map(|record| record.as_object().unwrap().keys());
    let expected: BTreeSet<_> = always.split(' ').chain(sometimes.split(' ')).collect();
    assert_eq!(keys.map(String::as_str).collect::<BTreeSet<_>>(), expected);
    for record in &records {
        assert!(always.split(' ').all(|key| record.get(key).is_some()), "{record}");
        assert!(sometimes.split(' ').all(|key| record.get(key) != Some(&Value::Null)), "{record}");
    }
    assert!(records.is_sorted_by_key(|record| record["time"].as_str()));
}

#[test]
fn the_line_is_the_sites() {
    assert_eq!(json_lines(&written(&["sites"]))[0]["line"], crate::sites::FIRST_LINE);
}

#[test]
fn any_text_comes_back_whole_from_one_line() {
    let controls = ('\x01'..'\u{a1}').chain(['\u{2028}', '\u{2029}', '\u{feff}', '🦀']);
    let text = controls.collect::<String>() + "\"}\n{\"kind\":\"lost\"}" + &"x".repeat(70_000);
    let file = written(&[&format!("echo={text}")]);
    let is_raw = |letter: char| letter != '\n' && (letter.is_control() || letter == '\u{2028}');
    assert!(!file.contains(is_raw));
    let records = json_lines(&file);
    assert_eq!(records.len(), 6);
    for echoed in
        [&records[0]["message"], &records[1]["fields"]["text"], &records[2]["fields"]["name"]]
    {
        assert!(*echoed == text);
    }
}
