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
    ] {
        assert!(passes(truth) && !passes(&format!("!({truth})")), "{truth}");
    }
}

#[test]
fn an_absent_value_is_unknown_and_keeps_the_record() {
    assert!(passes("dev.lane == 1") && passes("!(dev.lane == 1)") && passes("unit == 1"));
    assert!(!passes("dev.lane == 1 && hit == false"));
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
