//! Times and slices that a reader must be able to place.

use crate::harness::{CTF, Trial};
use serde_json::Value;
use std::time::{SystemTime, UNIX_EPOCH};
use tracegate_tests::{Runner, command, json_lines};

fn events(trial: &Trial, name: &str) -> Vec<Value> {
    let text = std::fs::read_to_string(trial.folder().join(name)).unwrap();
    serde_json::from_value(serde_json::from_str::<Value>(&text).unwrap()["traceEvents"].take())
        .unwrap()
}

fn now() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_nanos() as u64
}

#[test]
fn both_ends_of_a_slice_that_is_cut_in_two_have_its_category() {
    let mut trial = Trial::new("chrome:t.json", "spans-out-of-order", 0);
    trial.command.succeeds();
    let events = events(&trial, "t.json");
    let ends = Vec::from_iter(events.iter().filter(|event| event["ph"] != "M"));
    assert!(ends.len() == 6 && ends.iter().all(|event| event["cat"] == "job"), "{ends:?}");
}

#[test]
fn a_chrome_file_gives_the_wall_clock_of_each_event_also_across_an_exec() {
    let mut trial = Trial::new("chrome:t.json, jsonl:t.jsonl", "exec", 2);
    let before = now();
    trial.command.env("PMI_RANK", "3").succeeds();
    let events = events(&trial, "t.json.3");
    let start: u64 = events[0]["args"]["start_unix_ns"].as_str().unwrap().parse().unwrap();
    assert!((before..now()).contains(&start));

    let records = json_lines(&std::fs::read_to_string(trial.folder().join("t.jsonl.3")).unwrap());
    let instants = Vec::from_iter(events.iter().filter(|event| event["ph"] == "i"));
    assert_eq!((instants.len(), records.len()), (4, 4));
    for (instant, record) in instants.into_iter().zip(records) {
        let since_start: u64 = instant["ts"].to_string().replace('.', "").parse().unwrap();
        let fraction = format!(".{:09}Z", (start + since_start) % 1_000_000_000);
        assert!(record["time"].as_str().unwrap().ends_with(&fraction), "{instant} {record}");
    }
}

#[test]
#[ignore = "needs babeltrace2 and time namespaces"]
fn a_wall_clock_that_is_behind_the_uptime_gives_a_trace_that_opens() {
    let (before, ahead) = (now(), (now() / 1_000_000_000 + 1000).to_string());
    let launcher = ["unshare", "--map-root-user", "--time", "--fork", "--monotonic", &ahead];
    let mut trial = Trial::under(&launcher, CTF, "steps", 3);
    assert_eq!(trial.balanced().1.unbroken(), [3]);
    let read = command("babeltrace2").arg("--clock-seconds").arg(trial.folder()).succeeds();
    let time: u64 = read.stdout[1..].split(']').next().unwrap().replace('.', "").parse().unwrap();
    assert!((before..now()).contains(&time), "{}", read.stdout);
}

#[test]
fn a_chrome_file_that_is_begun_again_names_its_threads() {
    for output in ["t.json", "t.json[clock=cycle]"] {
        for meddle in ["rm t.json", ": > t.json"] {
            let mut trial = Trial::new(output, "meddle", 10);
            trial.command.env("MEDDLE", meddle).succeeds();
            let events = events(&trial, "t.json");
            let names = events.iter().filter(|event| event["name"] == "thread_name");
            assert_eq!(Vec::from_iter(names.map(|event| &event["args"]["name"])), ["main"]);
        }
    }
}
