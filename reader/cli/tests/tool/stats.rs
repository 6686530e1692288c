//! `tracegate stats`.

use crate::support::{Folder, assert_has, example, squeezed};
use serde_json::Value;
use std::collections::BTreeMap;
use tracegate_tests::{command, json_lines};

#[test]
fn each_flag_gives_what_its_option_gave_the_recorded_run() {
    let cases = [
        ("", ""),
        ("-s access --by op,hit", "only=access, by='op,hit'"),
        ("--by op", "by=op"),
        ("--by hit", "by=hit"),
        ("--by unit --by op --top 3", "by='unit,op', top=3"),
        ("-s access --by hit --value size --json", "only=access, by=hit, value=size, json"),
        ("--from request --to response --key id", "from=request, to=response, key=id"),
        (
            "--from request[op==Load] --to response --key id --by unit --clock cycle",
            "from=request[op==Load], to=response, key=id, by=unit, clock=cycle",
        ),
    ];
    let outputs = cases.iter().enumerate().map(|(at, (_, it))| format!("hist:live{at}[{it}],"));
    let folder = Folder::new();
    folder.record(&mut command(example("l2sim")), &(String::from_iter(outputs) + "ctf:run"));
    for (at, (flags, _)) in cases.iter().enumerate() {
        let arguments =
            Vec::from_iter(["stats", "run"].into_iter().chain(flags.split_whitespace()));
        let live = folder.read(&format!("live{at}"));
        assert!(live.lines().count() > 1);
        assert_eq!(folder.output(&arguments), live, "{flags}");
    }
}

#[test]
fn a_trace_with_no_times_is_measured_in_cycles_which_agree_with_its_json_lines() {
    let folder = Folder::new();
    folder.record(&mut command(example("l2sim")), "ctf:run[clock=cycle], live.jsonl[only=port]");
    let (mut sent, mut latencies) = (BTreeMap::new(), BTreeMap::<_, Vec<_>>::new());
    for record in json_lines(&folder.read("live.jsonl")) {
        let [id, cycle, unit] = [&record["fields"]["id"], &record["cycle"], &record["unit"]]
            .map(|number| number.as_u64().unwrap());
        if let Some(start) = sent.insert(id, cycle) {
            latencies.entry(unit).or_default().push(cycle - start);
        }
    }
    let flags = "stats run --from request --to response --key id --by unit --json";
    let stats: Value = folder.output(&Vec::from_iter(flags.split(' '))).parse().unwrap();
    let rows = stats["rows"].as_array().unwrap();
    assert_eq!((rows.len(), stats["unpaired"].as_u64()), (4, Some(0)));
    for row in rows {
        let all = &latencies[&row["by"]["unit"].as_u64().unwrap()];
        let expected = [all.len() as u64, 1, 20, all.iter().sum()];
        assert_eq!(["count", "min", "max", "sum"].map(|it| row[it].as_u64().unwrap()), expected);
    }
}

#[test]
fn processes_are_counted_together() {
    let folder = Folder::with_scene("steps 3 1");
    folder.record(&mut crate::support::scene("steps 2"), "ctf:run");
    let table = squeezed(&folder.output(&["stats", "run", "--run=all"]));
    assert_has(&table, "| cpu step 5 83.3 ");
    assert_has(&table, "| cpu trap 1 16.7 ");
}

#[test]
fn a_mistake_is_shown_in_its_flag() {
    let folder = Folder::with_scene("steps 3");
    for (flags, message) in [
        (&["--by", "cuase"][..], "`cause`"),
        (&["--by", ""], "write a value"),
        (&["--top", "0"], "--top 0"),
        (&["--value", "port"], "not a number"),
        (&["--from", "step"], "--to <SPEC>"),
        (&["--from", "stpe", "--to", "trap"], "`step`"),
        (&["--from", "step", "--to", "trap", "--key", "n"], "no site of `to`"),
    ] {
        assert_has(&folder.refusal(&[&["stats", "run"], flags].concat()), message);
    }
}
