use crate::recorded;
use serde_json::Value;
use std::collections::HashMap;
use tracegate_tests::Runner;

fn events(scenario: &str, status: i32) -> Vec<Value> {
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(recorded(&folder, "t.json", &[scenario]).run().status.code(), Some(status));
    let text = std::fs::read_to_string(folder.path().join("t.json")).unwrap();
    assert!(text.contains("größe"), "text is raw UTF-8");
    let mut trace: Value = serde_json::from_str(&text).unwrap();
    serde_json::from_value(trace["traceEvents"].take()).unwrap()
}

/// Checks that slices nest on each thread and that async events pair up. Returns those left open.
fn left_open(events: &[Value]) -> Vec<&str> {
    let mut open: HashMap<String, Vec<&str>> = HashMap::new();
    let mut latest = HashMap::new();
    for event in events.iter().filter(|event| event["ph"] != "M") {
        let (name, time) = (event["name"].as_str().unwrap(), event["ts"].as_f64().unwrap());
        assert!(time < 600e6, "times count from the start of the trace");
        let track = event.get("id2").unwrap_or(&event["tid"]).to_string();
        assert!(latest.insert(track.clone(), time).is_none_or(|before| before <= time));
        match event["ph"].as_str().unwrap() {
            "B" | "b" => open.entry(track).or_default().push(name),
            "E" | "e" => assert_eq!(open.get_mut(&track).unwrap().pop(), Some(name)),
            phase => assert_eq!(phase, "i"),
        }
    }
    open.into_values().flatten().collect()
}

#[test]
fn spans_are_slices_and_messages_instants() {
    let events = events("nesting", 0);
    assert_eq!(left_open(&events), [""; 0]);
    let with = |phase: &'static str| events.iter().filter(move |event| event["ph"] == phase);

    let ids: Vec<_> =
        with("b").map(|request| request["args"]["fields"]["id"].to_string()).collect();
    assert_eq!(ids, ["1", "\"18446744073709551615\""]);
    // `second` outlives `first`, so it is cut in two.
    let slices: Vec<_> = with("B").map(|slice| slice["name"].as_str().unwrap()).collect();
    assert_eq!(
        slices,
        ["inner", "inner", "inner", "inner", "first", "second", "second", "inner", "inner"]
    );
    assert_eq!(with("i").filter(|instant| instant["name"] == "größe \"1\"\n").count(), 6);
    assert!(with("M").any(|it| it["name"] == "thread_name" && it["args"]["name"] == "worker"));
}

#[test]
fn by_cycle_each_unit_has_a_track_and_spans_that_cross_have_their_own() {
    let folder = tempfile::tempdir().unwrap();
    recorded(&folder, "t.json[clock=cycle]", &["overlapping"]).succeeds();
    let text = std::fs::read_to_string(folder.path().join("t.json")).unwrap();
    let trace: Value = serde_json::from_str(&text).unwrap();
    let (mut tracks, mut found) = (HashMap::new(), String::new());
    for event in trace["traceEvents"].as_array().unwrap() {
        let text = |key: &str| event[key].as_str().unwrap();
        let cycles = |key: &str| (event[key].as_f64().unwrap_or(0.0) * 1000.0).round();
        if text("name") == "thread_name" {
            assert_eq!(tracks.insert(&event["tid"], event["args"]["name"].as_str().unwrap()), None);
        } else if text("ph") != "M" {
            let (track, phase, name) = (tracks[&event["tid"]], text("ph"), text("name"));
            found += &format!("{track}: {phase} {name} {}+{}\n", cycles("ts"), cycles("dur"));
        }
    }
    let expected = "\
unit 0: X compute 110+10
unit 1: i resp 130+0
unit 0: X send 100+50
unit 1: X compute 115+45
unit 0: b compute 130+0
unit 0: e compute 170+0
unit 0: b send 90+0
unit 0: e send 105+0
unit 0: X compute 200+5
unit 0: X send 200+10
unit 1: X send 250+0
unit -1: i resp 240+0
main: i resp 1001+0
unit 1: b compute 300+0
";
    assert_eq!(found, expected);
    assert_eq!(tracks[&Value::from(1)], "unit 1");
}

#[test]
fn an_instant_has_the_message_and_the_fields_of_its_json_line() {
    /// Numbers that a double cannot hold are strings.
    fn as_chrome(value: &Value) -> Value {
        match value {
            Value::Object(keys) => keys.iter().map(|(key, it)| (key, as_chrome(it))).collect(),
            Value::Array(items) => items.iter().map(as_chrome).collect(),
            Value::Number(number) => {
                match number.to_string().trim_start_matches('-').parse::<u128>() {
                    Ok(magnitude) if magnitude > 1 << 53 => number.to_string().into(),
                    _ => value.clone(),
                }
            }
            _ => value.clone(),
        }
    }
    for arguments in [&["types"][..], &["requests", "49"], &["random", "7"]] {
        let folder = tempfile::tempdir().unwrap();
        recorded(&folder, "t.json, t.jsonl[buffered]", arguments).succeeds();
        let read = |name| std::fs::read_to_string(folder.path().join(name)).unwrap();
        let both = |it: &Value| format!("{} {}", it["message"], as_chrome(&it["fields"]));
        let trace: Value = serde_json::from_str(&read("t.json")).unwrap();
        let instants = trace["traceEvents"].as_array().unwrap().iter().filter(|it| it["ph"] == "i");
        let lines = tracegate_tests::json_lines(&read("t.jsonl"));
        let others = lines.iter().filter(|it| it["kind"] != "enter" && it["kind"] != "exit");
        let mut found = Vec::from_iter(instants.map(|it| both(&it["args"])));
        let mut expected = Vec::from_iter(others.map(both));
        found.sort();
        expected.sort();
        assert!(!found.is_empty() && found.len() == expected.len());
        found.iter().zip(&expected).for_each(|(found, expected)| assert_eq!(found, expected));
    }
}

#[test]
fn the_file_is_whole_after_a_panic() {
    let events = events("nesting-panic", 101);
    assert_eq!(left_open(&events), [""; 0]);
    assert_eq!(events.last().unwrap()["args"]["outcome"], "panicked");
}

#[test]
fn the_file_is_whole_after_process_exit() {
    assert_eq!(left_open(&events("nesting-exit", 3)), ["nesting_then"]);
}
