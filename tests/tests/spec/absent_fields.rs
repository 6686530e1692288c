//! A filter on a field selects the records that have it.

use crate::support::{capture, joined, run, selected};
use std::cell::Cell;
use std::fs;
use tracegate::{Categories, emit, enabled, span, trace, trace_event};
use tracegate_reader::Trace;
use tracegate_tests::{Runner, command, json_lines};

#[derive(Categories)]
enum Bus {
    Transfer,
}

#[trace_event(Bus::Transfer, "burst {beats}")]
struct Burst {
    beats: u8,
}

#[trace_event(Bus::Transfer, "idle")]
struct Idle;

#[test]
fn a_filter_on_an_address_gives_the_records_with_that_address() {
    const FILTER: &str = "[address == 0x20040]";
    let folder = tempfile::tempdir().unwrap();
    let l2sim = |spec: &str, outputs: &str| {
        let mut program = command(env!("CARGO_BIN_EXE_l2sim"));
        program.current_dir(&folder).env("TRACEGATE_LINE", "{message}");
        program.env("TRACEGATE", spec).env("TRACEGATE_OUT", outputs).succeeds();
    };
    let read = |name: &str| fs::read_to_string(folder.path().join(name)).unwrap();
    l2sim("all", &format!("ctf:all, all.jsonl, text:only[only=\"{FILTER}\"]"));
    l2sim(&format!("all, {FILTER}"), "text:live");
    l2sim(&format!("all, {FILTER}"), "ctf:filtered");

    let records = json_lines(&read("all.jsonl"));
    let wanted = records.iter().filter(|record| record["fields"]["address"] == 0x20040);
    let expected = Vec::from_iter(wanted.map(|record| record["message"].as_str().unwrap()));
    assert_eq!(expected.len(), 4);
    for name in ["only", "live"] {
        assert_eq!(Vec::from_iter(read(name).lines()), expected, "{name}");
    }
    for (name, spec) in [("all", FILTER), ("filtered", "all")] {
        let trace = Trace::open(folder.path().join(name)).unwrap();
        let mut messages = Vec::new();
        let query = trace.query().spec(spec);
        query.for_each(|record| messages.push(record.message().into_owned())).unwrap();
        assert_eq!(messages, expected, "{name}");
    }
}

#[test]
fn a_test_of_an_absent_field_is_false_under_every_operator() {
    let span = "enter post len=64,exit post returned";
    for (spec, expected) in [
        ("rvt[qpn == 7]", "insert 7".into()),
        ("rvt[qpn != 7]", "remove 300".into()),
        ("rvt[!(qpn == 7)]", format!("remove 300,{span}")),
        ("rvt[qpn == 7 || len == 64]", format!("insert 7,{span}")),
        ("rvt[qpn == 7 && len == 64]", String::new()),
        ("all[len > 0]", span.into()),
        ("all[len == many]", String::new()),
        ("all[qpn == 7 || has(unit) && unit == 2]", "pkt,insert 7".into()),
        // A record with no unit still passes a test of the unit.
        ("nic, rvt:qp, [qpn == 7 || unit == 2]", "info,pkt,insert 7,remove 300".into()),
    ] {
        assert_eq!(selected(spec), expected, "{spec}, in a capture");
        assert_eq!(joined(&run(&format!("none, {spec}"), &["sites"]).stderr), expected, "{spec}");
    }
}

#[test]
fn a_trigger_matches_the_negation_of_such_a_test() {
    assert_eq!(selected("rvt[!(len == 64)] -> on(rvt:qp)"), "remove 300");
}

#[test]
fn an_exit_whose_enter_is_not_read_has_no_fields() {
    let folder = tempfile::tempdir().unwrap();
    let mut program = crate::support::child(&["sites"]);
    program.current_dir(&folder).env("TRACEGATE", "none, post");
    program.env("TRACEGATE_OUT", "ctf:run").succeeds();
    let trace = Trace::open(&folder).unwrap();
    let mut times = Vec::new();
    trace.query().for_each(|record| times.extend(record.time())).unwrap();
    let exits = |spec| {
        let mut count = 0;
        trace.query().since(times[1]).spec(spec).for_each(|_| count += 1).unwrap();
        count
    };
    assert!(exits("post") > 0);
    assert_eq!(exits("post[len == 1]"), 0);
}

#[test]
fn a_site_that_cannot_have_the_field_evaluates_no_argument() {
    let capture = capture("bus[beats == 4]");
    let evaluated = Cell::new(false);
    trace!(Bus::Transfer, "{}", evaluated.replace(true));
    drop(span!(Bus::Transfer, fields(other = evaluated.replace(true))));
    emit!(Idle);
    emit!(Burst { beats: 4 });
    assert_eq!((capture.messages().join(","), evaluated.get()), ("burst 4".into(), false));
}

#[test]
fn enabled_is_true_if_a_record_that_it_guards_may_pass() {
    for spec in ["bus[beats == 4]", "bus[has(beats)]", "bus[beats == 4] -> on(bus)"] {
        let _capture = capture(spec);
        let answers = [enabled!(Bus::Transfer), enabled!(Burst), enabled!(Idle)];
        assert_eq!(answers, [true, true, false], "{spec}");
    }
    let _capture = capture("bus[beats == 4 && unit == 1]");
    assert!(enabled!(Bus::Transfer, unit = 1) && !enabled!(Bus::Transfer, unit = 2));
}
