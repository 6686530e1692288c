//! Filters on each type of field.

use crate::support::{capture, dissect, joined, run, selected, try_capture};
use std::cell::Cell;
use std::net::{IpAddr, SocketAddr};
use std::time::Duration;
use tracegate::{TraceValue, context, emit, span, trace, trace_event};

#[derive(TraceValue, Clone, Copy)]
enum Opcode {
    RdmaWrite = 1,
    Send = 2,
    Read = 4,
}

#[derive(TraceValue)]
struct Device<'a> {
    name: &'a str,
    port: Option<u8>,
    lane: Option<u8>,
}

#[trace_event]
struct Sample<'a> {
    dev: Device<'a>,
    opcode: Opcode,
    #[trace(symbolic = Opcode)]
    raw: u8,
    #[trace(flags = Opcode)]
    flags: u32,
    wide: u128,
    load: f32,
    hit: bool,
    grade: char,
    wait: Duration,
    ip: IpAddr,
    peer: SocketAddr,
    data: &'a [u8],
    #[trace(debug)]
    pair: (u8, u8),
}

fn passes(filter: &str) -> bool {
    let capture = capture(&format!("sample[{filter}]"));
    emit!(Sample {
        dev: Device { name: "eth0 \"a\"],#", port: Some(2), lane: None },
        opcode: Opcode::RdmaWrite,
        raw: Opcode::Read as u8,
        flags: Opcode::Send as u32 | Opcode::Read as u32,
        wide: u128::MAX,
        load: 0.1,
        hit: true,
        grade: 'é',
        wait: Duration::from_micros(250),
        ip: "2001:db8::1".parse().unwrap(),
        peer: "192.0.2.1:80".parse().unwrap(),
        data: &[0xde, 0xad],
        pair: (1, 2),
    });
    !capture.records().is_empty()
}

#[test]
fn each_type_compares_with_its_own_constants() {
    for truth in [
        r#"dev.name == "eth0 \"a\"],#""#,
        r#"dev.name == 'eth0 "a"],#'"#,
        "dev.name ~ eth?*",
        "dev.name > eth",
        "dev.name < |eth",
        "Dev.Port == 2",
        "dev.port in 2..",
        "dev.port in ..256",
        "has(dev.port) && !has(dev.lane)",
        "opcode == rdma_write",
        "opcode == 1",
        "raw == Read",
        "raw ~ R*d",
        "flags & send",
        "flags == send | read",
        "flags & 0x4",
        "wide == 0xffffffff_ffffffff_ffffffff_ffffffff",
        "load == 0.1",
        "load in -1..1.5",
        "hit == true",
        "grade == é",
        "wait == 0.25ms",
        "wait in 1us..1s",
        "ip == 2001:DB8:0::1",
        "peer == 192.0.2.1:80",
        "peer == 192.0.2.1",
        "data ~ 'de *'",
        "pair == '(1, 2)'",
        "hit",
        "(flags & 0xfe) == 6",
        "flags & 3 == 2",
        "(flags & read) == read",
        "flags >> 1 & 1",
        "dev.port % 2 == 0",
        "wide >> 127 == 1",
        "wide % 0xffffffff_ffffffff_ffffffff_fffffffe == 1",
        "opcode in Send|RdmaWrite",
        "opcode in rdma_write",
        "dev.port in 1 | 2 | 3",
        "grade in 'e'|é",
        "data[1] == 0xad",
        "data[0] >> 4 in 0xd..",
        "has(data[1]) && !has(data[2])",
        "severity == debug",
        "severity < INFO",
    ] {
        assert!(passes(truth) && !passes(&format!("!({truth})")), "{truth}");
    }
}

#[test]
fn a_test_of_none_is_false_and_one_of_an_absent_unit_is_unknown() {
    for test in [
        "dev.lane == 1",
        "dev.lane != 1",
        "dev.lane ~ *",
        "dev.lane % 2 == 1",
        "dev.lane in 1|2",
        "data[2] == 1",
    ] {
        assert!(!passes(test) && passes(&format!("!({test})")), "{test}");
    }
    assert!(passes("unit == 1") && passes("!(unit == 1)"));
}

#[test]
fn a_constant_of_the_wrong_kind_is_refused() {
    for (filter, culprit, cause) in [
        ("opcode == Sned", "Sned", "the nearest is `Send`"),
        ("dev.nmae == x", "dev.nmae", "the nearest is `dev.name`"),
        ("load == high", "high", "write a number"),
        ("load & 1", "1", "`&` is for integers"),
        ("hit == 2", "2", "`true` or `false`"),
        ("grade == ab", "ab", "one character"),
        ("wait > 5", "5", "write a time"),
        ("ip < 192.0.2.1", "192.0.2.1", "use `==` or `!=`"),
        ("data == 1", "1", "use `~`"),
        ("raw % 0 == 1", "0", "above zero"),
        ("raw % -2 == 1", "-2", "above zero"),
        ("raw % 2", "2", "needs a comparison"),
        ("raw >> 128 == 0", "128", "from 0 to 127"),
        ("raw << 1 == 0", "<", "the arithmetic of a filter"),
        ("raw + 1 == 0", "+", "the arithmetic of a filter"),
        ("raw & 6 >> 1 == 0", ">> 1", "put that in parentheses"),
        ("raw%2%2%2%2%2%2%2%2%3 == 0", "%3", "at most 8 steps"),
        ("load % 2 == 0", "2", "are for integers"),
        ("load", "load", "only a `bool` stands alone"),
        ("opcode in Send|Raed", "Raed", "the nearest is `Read`"),
        ("opcode in (Send, Read)", "(", "a choice such as"),
        ("opcode in Send, Read", ",", "a choice such as"),
        ("data[-1] == 0", "-1", "an index is a number from 0"),
        ("data[0] == 256", "256", "does not fit"),
        ("load[0] == 1", "load[0]", "and so no items"),
        ("severity >= warning", "warning", "a severity is"),
        ("severity > 2", "2", "a severity is"),
        ("severity", "severity", "as in `severity >= warn`"),
    ] {
        let error = try_capture(&format!("sample[{filter}]")).expect_err(filter).to_string();
        let (said, _, marked) = dissect(&error);
        assert!(said.contains(cause) && marked == culprit, "{error}");
    }
}

#[test]
fn a_constant_need_fit_only_one_selected_event() {
    assert_eq!(selected("rvt:qp[qpn == 300]"), "remove 300");
}

#[test]
fn a_span_is_kept_or_dropped_whole() {
    assert_eq!(selected("post[len == 64]"), "enter post len=64,exit post returned");
    assert_eq!(selected("post[len != 64]"), "");
}

#[test]
fn a_field_hides_the_builtin_of_its_name() {
    let capture = capture("shadowed[unit == 1]");
    for (field, option) in [(1, 2), (2, 1)] {
        let _span = span!(name = "shadowed", fields(unit = field), unit = option);
    }
    assert_eq!(capture.messages(), ["enter shadowed unit=1", "exit shadowed returned"]);
}

#[test]
fn severity_goes_by_the_category_or_the_report() {
    assert_eq!(selected("nic[severity >= info]"), "info");
    assert_eq!(selected("nic[severity < info]"), "dbg,pkt");
    let printed = |spec: &str| {
        let file = tempfile::NamedTempFile::new().unwrap();
        let outputs = format!("set-output=jsonl:{}[only='{spec}']", file.path().display());
        run("sim", &[&outputs, "every-key"]);
        let records = tracegate_tests::json_lines(&std::fs::read_to_string(file).unwrap());
        std::collections::BTreeSet::from_iter(records.iter().map(|it| it["severity"].to_string()))
    };
    assert_eq!(Vec::from_iter(printed("[severity >= warn]")), ["\"error\"", "\"warn\""]);
    assert_eq!(Vec::from_iter(printed("[severity == error]")), ["\"error\""]);
}

/// This is what such a filter meant before `severity` had another meaning.
#[test]
fn a_field_called_severity_hides_the_builtin_at_every_selected_site() {
    let capture = capture("graded_*[severity > 2]");
    for severity in [2, 3] {
        let _span = span!(name = "graded_fault", fields(severity));
    }
    drop(span!(name = "graded_other"));
    let entered = capture.messages().into_iter().filter(|it| it.starts_with("enter"));
    assert!(entered.eq(["enter graded_fault severity=3"]));
}

#[test]
fn a_record_that_its_unit_rules_out_evaluates_no_argument() {
    let (capture, evaluated) = (capture("filters.rs[unit == 3]"), Cell::new(0));
    for unit in 0..5 {
        trace!(unit = unit, "{}", evaluated.replace(evaluated.get() + 1));
        let _context = context().unit(unit);
        trace!("{}", evaluated.replace(evaluated.get() + 1));
    }
    assert_eq!((capture.messages().join(","), evaluated.get()), ("0,1".into(), 2));
}

#[test]
fn threads_go_by_name_and_ranks_by_number() {
    let traced = |spec, rank| joined(&run(spec, &[rank, "sites"]).stderr);
    assert_eq!(traced("btl=1 [thread == main]", "rank=0"), "info,low");
    assert_eq!(traced("btl=1 [thread ~ worker*]", "rank=0"), "");
    assert_eq!(traced("btl=1[rank == 2]", "rank=2"), "info,low");
    assert_eq!(traced("btl=1[rank == 2]", "rank=3"), "info");
}
