//! The answers about the example `service`, against figures that are worked out from its JSON Lines.

use crate::support::{Folder, assert_has, example};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};
use tracegate_tests::{command, json_lines};

/// A folder with the trace `run`, and the records that the same run wrote live.
fn recorded() -> (Folder, Vec<Value>) {
    let folder = Folder::new();
    folder.record(&mut command(example("service")), "ctf:run, live.jsonl");
    let live = json_lines(&folder.read("live.jsonl"));
    (folder, live)
}

fn requests<'a>(records: &'a [Value], kind: &'a str) -> impl Iterator<Item = &'a Value> {
    records.iter().filter(move |it| it["name"] == "request" && it["kind"] == kind)
}

fn number(record: &Value, key: &str) -> u64 {
    record[key].as_u64().unwrap_or(0)
}

fn shown(folder: &Folder, arguments: &[&str]) -> Vec<Value> {
    json_lines(&folder.output(&[&["show", "run", "-o", "jsonl:-"], arguments].concat()))
}

fn rows(folder: &Folder, arguments: &str) -> Vec<Value> {
    let printed = folder.words(&format!("stats run --json {arguments}")).replace(" | ", "");
    json_lines(&printed)[0]["rows"].as_array().unwrap().clone()
}

#[test]
fn the_slowest_requests_and_all_that_one_of_them_did() {
    let (folder, live) = recorded();
    let durations =
        |records| Vec::from_iter(requests(records, "exit").map(|it| number(it, "elapsed_ns")));
    let mut expected = durations(&live);
    expected.sort_by(|a, b| b.cmp(a));
    let slowest = shown(&folder, &["-s", "request", "--slowest", "10"]);
    assert_eq!((slowest.len(), &durations(&slowest)[..]), (20, &expected[..10]));

    let root = requests(&live, "enter").find(|it| it["fields"]["id"] == 601).unwrap();
    let mut family = BTreeSet::from([number(root, "span")]);
    let children = live.iter().filter(|it| it["parent"] == root["span"]);
    family.extend(children.map(|it| number(it, "span")));
    let expected = live.iter().filter(|it| family.contains(&number(it, "span")));
    let inside = shown(&folder, &["-s", "request[id == 601]", "--inside"]);
    assert_eq!(inside, Vec::from_iter(expected.cloned()));
    assert!(inside.iter().any(|it| it["name"] == "compact" && it["thread"] == "blocking"));

    let compaction = inside.iter().find(|it| it["name"] == "compact").unwrap();
    let stacks =
        folder.words(&format!("stacks run --until {}", compaction["time"].as_str().unwrap()));
    assert_has(&stacks, "thread blocking | request id=601 op=Put");
}

#[test]
fn the_tail_of_each_interval_and_the_failures_by_code() {
    let (folder, live) = recorded();
    let (mut by_second, mut by_code) = (BTreeMap::<_, Vec<u64>>::new(), BTreeMap::new());
    for exit in requests(&live, "exit") {
        let second = &exit["time"].as_str().unwrap()[..19];
        by_second.entry(second).or_default().push(number(exit, "elapsed_ns"));
        exit["code"].as_str().inspect(|code| *by_code.entry(*code).or_insert(0) += 1);
    }
    let intervals = rows(&folder, "-s request --value elapsed --every 1s");
    assert_eq!(intervals.len(), by_second.len());
    for (row, mut durations) in intervals.iter().zip(by_second.into_values()) {
        durations.sort();
        let exact = durations[(durations.len() * 999).div_ceil(1000) - 1];
        assert_eq!(number(row, "sum"), durations.iter().sum::<u64>());
        assert!(number(row, "p999").abs_diff(exact) <= exact / 32, "{row} {exact}");
    }

    let failures = rows(&folder, "-s request[outcome==failed] --by code");
    let counts =
        failures.iter().map(|it| (it["by"]["code"].as_str().unwrap(), number(it, "count")));
    assert_eq!((BTreeMap::from_iter(counts), by_code.len()), (by_code, 2));
}
