//! Names in a spec, in a program that has its own enums and also collects from `log`.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use tracegate_reader::Trace;
use tracegate_tests::{Runner, command};

fn svc(spec: &str, calls: &[&str]) -> Command {
    let mut program = command(env!("CARGO_BIN_EXE_svc"));
    program.args(calls).env("TRACEGATE", spec);
    program.env("TRACEGATE_OUT", "stdout").env("TRACEGATE_LINE", "{message}");
    program
}

/// The messages of a run that reports no error, joined by commas.
#[track_caller]
fn messages(spec: &str, calls: &[&str]) -> String {
    let run = svc(spec, calls).succeeds();
    assert_eq!(run.stderr, "");
    Vec::from_iter(run.stdout.lines()).join(",")
}

const MISSPELT: [(&str, &str); 5] = [
    ("svc:reqeust", "the nearest is `request`"),
    ("svc:reqeust -> on(disk)", "the nearest is `request`"),
    ("disk:snyc", "the nearest is `sync`"),
    ("svc:request[idd == 3]", "the nearest is `id`"),
    ("disk[unti == 3]", "the nearest is `unit`"),
];

#[test]
fn a_misspelt_name_in_the_programs_own_enum_is_an_error() {
    for (spec, advice) in MISSPELT {
        assert!(svc(spec, &[]).succeeds().stderr.contains(advice), "{spec}");
        assert!(svc("", &[spec]).succeeds().stdout.contains(advice), "{spec}, by a call");
    }
}

#[test]
fn a_name_that_a_collected_site_may_yet_have_is_no_error() {
    assert_eq!(messages("", &["dep:poll, dep=debug, svc:debug"]), "error,debug attempt=2");
    let run = svc("", &["svc[attempt == 2]"]).succeeds();
    assert_eq!(run.stdout, "debug attempt=2\n");
}

#[test]
fn a_finished_trace_knows_all_its_names() {
    let folder = tempfile::tempdir().unwrap();
    svc("all", &[]).env("TRACEGATE_OUT", "ctf:run").current_dir(&folder).succeeds();
    let trace = Trace::open(&folder).unwrap();
    let selected = |spec: &str| {
        let mut messages = Vec::new();
        let query = trace.query().spec(spec);
        query.for_each(|record| messages.push(record.message().into_owned())).map(|_| messages)
    };
    let only_in_a_trace = [
        ("request[idd == 3]", "the nearest is `id`"),
        ("[atempt == 2]", "the nearest is `attempt`"),
        ("reqeust", "the nearest is `request`"),
        ("scv=debug", "the nearest is `svc`"),
    ];
    for (spec, advice) in MISSPELT.into_iter().chain(only_in_a_trace) {
        let error = selected(spec).expect_err(spec).to_string();
        assert!(error.contains(advice), "{error}");
    }
    assert_eq!(selected("request[id == 3]").unwrap(), ["request 3"]);
    assert_eq!(selected("[attempt == 2]").unwrap(), ["debug attempt=2"]);
    assert_eq!(selected("svc=error").unwrap(), ["error"]);
}

#[test]
fn a_running_programs_trace_may_yet_gain_collected_names() {
    let folder = tempfile::tempdir().unwrap();
    let mut program = svc("all", &[]);
    program.env("TRACEGATE_OUT", "ctf:run, stdout").current_dir(&folder).stdin(Stdio::piped());
    let mut child = program.spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().starts_with("debug")));
    let is_accepted = |spec| Trace::open(&folder).unwrap().query().spec(spec).cursor().is_ok();
    assert!(is_accepted("dep=debug") && !is_accepted("svc:reqeust"));
    assert!(child.wait().unwrap().success());
    assert!(!is_accepted("dep=debug"));
}

#[test]
fn a_mask_by_names_edits_only_the_subsystem_that_has_them() {
    for (spec, expected) in [
        ("svc=write", "write,error"),
        ("svc::*=write", "write,error"),
        ("svc=write,svc=debug", "write,error,debug attempt=2"),
        ("svc=debug,svc=write", "write,error,debug attempt=2"),
        ("svc=write|debug", "write,error,debug attempt=2"),
        ("svc,svc=write", "write,no category,error,debug attempt=2"),
        ("svc,svc=error", "request 2,request 3,write,no category,error"),
        ("svc,-svc=read", "write,no category,error,debug attempt=2"),
        ("svc=read,svc=write", "write,error"),
        ("svc=write,svc=none", ""),
    ] {
        assert_eq!(messages(spec, &[]), expected, "{spec}");
        assert_eq!(messages("", &Vec::from_iter(spec.split(','))), expected, "{spec}, by calls");
    }
}
