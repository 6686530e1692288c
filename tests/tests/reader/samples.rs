//! The traces that each version of the format has stored.

use crate::support::{messages, printed, read_whole, sample};
use std::fs;
use tracegate_reader::{Record, Run, Trace};
use tracegate_tests::json_lines;

fn open(name: &str) -> Trace {
    Trace::open(sample(name)).unwrap()
}

#[test]
fn version_2_reads_as_its_run_wrote_json_lines() {
    let live = json_lines(&fs::read_to_string(sample("ctf-v2/live.jsonl")).unwrap());
    let timeless = ["time", "elapsed_ns"];
    for (name, lacking) in [("ctf-v2/plain", &[][..]), ("ctf-v2/deferred", &timeless)] {
        let read = json_lines(&printed(open(name).query(), "jsonl"));
        assert_eq!((read.len(), live.len()), (21, 21));
        for (read, live) in read.iter().zip(&live) {
            // JSON Lines may gain keys.
            for (key, value) in live.as_object().unwrap() {
                let is_lacking = lacking.contains(&key.as_str());
                assert_eq!(read[key], if is_lacking { ().into() } else { value.clone() }, "{key}");
            }
        }
    }
}

#[test]
fn runs_that_stored_no_lives_are_told_apart_by_their_records() {
    let inputs = |trace: &Trace| messages(trace.query().spec("simulate")).join(" ");
    let names = |trace: &Trace| {
        Vec::from_iter(inputs(trace).split(' ').filter_map(|word| word.strip_prefix("input=")))
            .join(" ")
    };
    let run = |run| Trace::open_run([sample("ctf-v2-runs")], run);
    let newest = open("ctf-v2-runs");
    assert_eq!((newest.run_count(), &*names(&newest)), (3, "third"));
    assert_eq!(names(&run(Run::Number(2)).unwrap()), "second second");
    let all = run(Run::All).unwrap();
    assert_eq!(names(&all), "first second second third");
    assert_eq!(messages(all.query()).len(), 4 * 7);
    assert!(run(Run::Number(4)).unwrap_err().to_string().ends_with("its runs are 1 to 3"));
}

#[test]
fn version_1_opens_whole_in_its_own_formats() {
    let (old, new) = (open("ctf-v1"), open("ctf-v2/plain"));
    assert_eq!([&old, &new].map(|it| it.processes()[0].format_version()), [1, 2]);
    // It has no formats of nested groups.
    let expected = messages(new.query()).join("\n").replace("{hfi1:1}", "{name=hfi1 port=1}");
    assert_eq!(messages(old.query()).join("\n"), expected);

    let head = |it: &Record<'_>| {
        let numbers = (it.unit(), it.cycle(), it.suppressed(), it.span(), it.parent());
        let names = Vec::from_iter(it.fields().map(|(name, _)| name));
        (
            it.kind(),
            it.subsystem(),
            it.name(),
            it.severity(),
            it.outcome(),
            it.code(),
            numbers,
            names,
        )
    };
    assert_eq!(read_whole(old.query(), head), read_whole(new.query(), head));
    let fields = |trace: &Trace| {
        let records = json_lines(&printed(trace.query(), "jsonl"));
        Vec::from_iter(records.iter().map(|record| record["fields"].clone()))
    };
    assert_eq!(fields(&old), fields(&new));
}

#[test]
fn version_1_is_filtered_by_names_and_says_what_it_lacks() {
    let trace = open("ctf-v1");
    assert_eq!(messages(trace.query().spec("send[len == 4]")).len(), 4);
    assert_eq!(messages(trace.query().spec("named[opcode == Read], bare")).len(), 4);
    assert!(read_whole(trace.query(), |record| record.file()) == [""; 21]);
    for spec in ["values.rs", "recorded::values", "dev=0x1", "tick"] {
        let error = trace.query().spec(spec).cursor().unwrap_err().to_string();
        assert!(error.contains("version 1"), "{error}");
    }
}
