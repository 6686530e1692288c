//! `json` and `check`.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use tracegate::catalog;

/// Users keep such files, so every later version must read this one.
const STORED: &str = include_str!("../../samples/catalog-v1.json");

fn faults(snapshot: &str) -> String {
    catalog::check(snapshot).unwrap_err().to_string()
}

fn snapshot(entries: &[(&str, &str)], retired: &[&str]) -> String {
    let entries = entries.iter().map(|(code, name)| json!({"code": code, "name": name}));
    json!({"version": 1, "entries": Vec::from_iter(entries), "retired": retired}).to_string()
}

#[test]
fn json_is_the_stored_text() {
    assert_eq!(catalog::json(), STORED.replace("\r\n", "\n"));
    let parsed: Value = serde_json::from_str(STORED).unwrap();
    let explanation = catalog::lookup("OFF0038").unwrap().explanation().unwrap();
    assert_eq!(parsed["entries"][4]["explanation"], explanation);
}

#[test]
fn new_and_newly_retired_codes_pass() {
    catalog::check(STORED).unwrap();
    catalog::check(&snapshot(&[], &[])).unwrap();
    catalog::check(&snapshot(&[("OFF0006", "Timeout")], &[])).unwrap();
}

#[test]
fn every_broken_promise_is_named() {
    let earlier = snapshot(&[("OFF0007", "Gone"), ("OFF0038", "Spawn")], &["OFF0010", "OFF0005"]);
    let expected = [
        "OFF0007 (Gone) has vanished; restore it, or list it in `retired`",
        "OFF0038 was Spawn and is now catalog::fixtures::Offload::ProcessCreate; restore the name, \
         or retire the code",
        "OFF0010 was retired and is now catalog::fixtures::Offload::BadVariable; choose a new code",
        "OFF0005 has vanished from `retired`; list it again",
    ];
    assert_eq!(faults(&earlier), expected.join("\n"));
}

#[test]
fn a_snapshot_reads_the_same_however_it_was_saved() {
    let renamed = STORED.replace("ProcessCreate", "Spawn");
    assert!(faults(&renamed).starts_with("OFF0038 was Spawn"));
    let ways: [fn(&str) -> String; 7] = [
        |text| text.replace('\n', "\r\n"),
        |text| format!("\u{feff}{text}"),
        |text| text.replace("  ", "\t").replace("\t\tindented", "indented"),
        |text| format!("\n\n {}", text.trim_end()),
        |text| serde_json::from_str::<Value>(text).unwrap().to_string(),
        |text| text.replace("OFF", r"\u004fFF").replace('🦀', r"\ud83e\udd80"),
        |text| text.replacen('{', r#"{"later": [{"key": -1.5e3}, true, null],"#, 1),
    ];
    for save in ways {
        catalog::check(&save(STORED)).unwrap();
        assert_eq!(faults(&save(&renamed)), faults(&renamed));
    }
}

#[test]
fn damage_is_named_by_line_and_column() {
    let deep = "[".repeat(100_000);
    for (text, expected) in [
        ("", "line 1, column 1: value expected"),
        ("\u{feff}{\r\n\"é\" 1", "line 2, column 5: colon expected"),
        ("{\n<<<<<<< HEAD", "line 2, column 1: string expected"),
        ("[1,\n]", "line 2, column 1: value expected"),
        ("[1 2]", "line 1, column 4: comma or end of sequence expected"),
        ("[01]", "line 1, column 3: comma or end of sequence expected"),
        ("\"a\nb\"", "line 2, column 1: invalid string control character"),
        (r#""a\ud800""#, "line 1, column 9: expected low surrogate"),
        ("{} {}", "line 1, column 4: end of file expected"),
        (&deep, "line 1, column 34: nested more than 32 deep"),
        ("[]", "line 1, column 1: expected an object with the key `version`"),
        (
            r#"{"version":2}"#,
            "line 1, column 12: this tracegate reads only version 1 of the format",
        ),
        (r#"{"version":1,"version":1}"#, "line 1, column 24: `version` is given twice"),
        (r#"{"version":1,"entries":{}}"#, "line 1, column 24: expected an array"),
        (
            &STORED.replacen("\"code\"", "\"cod\"", 1),
            "line 4, column 5: this object lacks the key `code`",
        ),
        (&STORED.replace("\"GEN12345\"", "12345"), "line 5, column 15: expected a string"),
    ] {
        assert_eq!(faults(text), format!("cannot read the snapshot: {expected}"));
    }
}

#[test]
fn a_snapshot_cut_short_never_passes() {
    for (end, _) in STORED.trim_end().char_indices() {
        assert!(faults(&STORED[..end]).starts_with("cannot read the snapshot: line "), "{end}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 3000,
        rng_seed: RngSeed::Fixed(38),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_reader_accepts_what_serde_json_accepts(parts in prop::collection::vec(part(), 0..7)) {
        let text = format!(r#"{{"version":1,"entries":[],"retired":[],"x":[{}]}}"#, parts.concat());
        let is_json = serde_json::from_str::<Value>(&text).is_ok();
        prop_assert_eq!(catalog::check(&text).is_ok(), is_json, "{}", text);
    }

    #[test]
    fn any_name_is_read_back(name in any::<String>()) {
        let units: String = name.encode_utf16().map(|unit| format!("\\u{unit:04X}")).collect();
        let expected = format!("OFF0001 ({name}) has vanished");
        prop_assert!(faults(&snapshot(&[("OFF0001", &name)], &[])).starts_with(&expected));
        let escaped = snapshot(&[("OFF0001", "NAME")], &[]).replace("NAME", &units);
        prop_assert!(faults(&escaped).starts_with(&expected));
    }

    #[test]
    fn an_edit_that_breaks_the_json_never_passes(at in any::<prop::sample::Index>(), new in part()) {
        let mut letters: Vec<String> = STORED.chars().map(String::from).collect();
        *at.get_mut(&mut letters) = new.into();
        let text = letters.concat();
        let passes = catalog::check(&text).is_ok();
        prop_assert!(!passes || serde_json::from_str::<Value>(&text).is_ok(), "{}", text);
    }
}

fn part() -> impl Strategy<Value = &'static str> {
    let parts = [
        "", " ", "\n", ",", ",", ":", "[", "]", "{", "}", "{\"k\":", "\"", "\"é\"", "\\", "\\n",
        "\\u00e9", "\\ud83e", "\\udd80", "0", "1", "1", "-", "+", ".", "e", "true", "null", "inf",
    ];
    prop::sample::select(parts.to_vec())
}
