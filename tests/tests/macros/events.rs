//! `#[trace_event]` on a struct, and `#[derive(TraceValue)]`.

use crate::fixtures::{Nic, messages, records};
use std::fmt::Debug;
use tracegate::{Kind, TraceValue, emit, enabled, trace_event};

#[derive(TraceValue, Clone, Copy)]
#[trace("[{dev}] qpn {qpn:#x}")]
struct Qp<'a> {
    dev: &'a str,
    qpn: u32,
}

const QP: Qp<'static> = Qp { dev: "hfi1", qpn: 26 };

#[test]
fn an_event_is_an_ordinary_struct_with_typed_fields() {
    #[derive(Clone, Debug, Default, PartialEq)]
    #[trace_event(Nic::Pkt)]
    struct PacketSent {
        bytes: u64,
        delta: i8,
        r#type: String,
        #[cfg(not(test))]
        absent: NoSuchType,
        #[trace(skip)]
        secret: Vec<String>,
    }

    let event =
        PacketSent { bytes: u64::MAX, delta: -1, r#type: "ack".into(), ..Default::default() };
    let seen = records("nic:packet_sent", || {
        emit!(event);
        emit!(&event);
    });
    assert_eq!(event, event.clone());
    assert_eq!(seen.len(), 2);
    let record = &seen[1];
    assert_eq!(
        (record.kind(), record.name(), record.category()),
        (Kind::Event, Some("packet_sent"), Some("pkt"))
    );
    assert_eq!(record.message(), "bytes=18446744073709551615 delta=-1 type=ack");
    assert_eq!(record.field("bytes").unwrap().as_u64(), Some(u64::MAX));
    assert_eq!(record.field("delta").unwrap().as_i64(), Some(-1));
    assert!(record.field("secret").is_none());
}

#[test]
fn unit_tuple_and_packed_structs() {
    #[trace_event(name = "link-reset")]
    struct Reset;

    #[trace_event("{1} then {0:#x}")]
    struct Pair(u8, char);

    #[trace_event("{length} {kind} {flag}")]
    #[repr(C, packed)]
    struct Header {
        flag: bool,
        length: u32,
        #[trace(debug)]
        kind: (u16, u16),
    }

    let seen = messages("link_reset, pair, header", || {
        emit!(Reset);
        emit!(Pair(16, 'x'));
        emit!(Header { flag: true, length: 1500, kind: (1, 2) });
    });
    assert_eq!(seen, ["", "x then 0x10", "1500 (1, 2) true"]);
}

#[test]
fn groups_nest_and_formats_reach_into_them() {
    #[derive(TraceValue)]
    struct Route<'a> {
        from: Qp<'a>,
        to: Option<Qp<'a>>,
    }

    #[trace_event]
    struct Routed<'a> {
        route: &'a Route<'a>,
        hops: u8,
    }

    #[trace_event("{route.from.dev} to {route.to.qpn:x}, {route.from:>17}")]
    struct Reached<'a> {
        route: &'a Route<'a>,
    }

    let (whole, half) = (Route { from: QP, to: Some(QP) }, Route { from: QP, to: None });
    let seen = records("routed, reached", || {
        emit!(Routed { route: &half, hops: 2 });
        emit!(Reached { route: &whole });
        emit!(Reached { route: &half });
    });
    assert_eq!(seen[0].message(), "route={from={[hfi1] qpn 0x1a} to=None} hops=2");
    assert_eq!(seen[1].message(), "hfi1 to 1a,   [hfi1] qpn 0x1a");
    assert_eq!(seen[2].message(), "hfi1 to -,   [hfi1] qpn 0x1a");
    assert_eq!(seen[1].field("route.to.qpn").unwrap().as_u64(), Some(26));
}

#[test]
fn a_newtype_stands_for_what_it_holds() {
    #[derive(TraceValue)]
    struct Lid(u16);

    #[derive(TraceValue)]
    #[trace("port {0:02}")]
    struct Port(u8);

    #[derive(TraceValue)]
    struct Address(#[trace(hex)] u64);

    #[derive(TraceValue)]
    struct Span(u8, f32);

    #[derive(TraceValue)]
    #[trace("{0.1:e}")]
    struct End(Span);

    #[trace_event("{lid:#x} {port} {address} {end}")]
    struct Probed {
        lid: Lid,
        port: Port,
        address: Address,
        end: End,
    }

    #[trace_event("{0:b} credits")]
    struct Credits(u8);

    let seen = messages("probed[lid == 17], credits", || {
        for lid in [16, 17] {
            emit!(Probed {
                lid: Lid(lid),
                port: Port(1),
                address: Address(255),
                end: End(Span(1, 20.0))
            });
        }
        emit!(Credits(5));
    });
    assert_eq!(seen, ["0x11 port 01 0xff 2e1", "101 credits"]);
}

#[test]
fn events_of_a_class_share_fields_and_format_but_not_a_switch() {
    #[trace_event(Nic::Dbg)]
    struct QpInsert<'a>(Qp<'a>);

    #[trace_event(Nic::Dbg)]
    struct QpRemove<'a>(Qp<'a>);

    #[trace_event(Nic::Dbg, "lost {qpn} on {dev}")]
    struct QpLost<'a>(Qp<'a>);

    let sites = || {
        emit!(QpInsert(QP));
        emit!(QpRemove(Qp { qpn: 1, ..QP }));
        emit!(QpLost(QP));
    };
    assert_eq!(messages("nic:qp_*, -nic:qp_insert", sites), ["[hfi1] qpn 0x1", "lost 26 on hfi1"]);
    assert_eq!(messages("nic:qp_*[qpn == 26]", sites), ["[hfi1] qpn 0x1a", "lost 26 on hfi1"]);
}

#[test]
fn a_generic_event_records_each_type_at_one_site() {
    #[trace_event("{value:?} {note} {lanes}")]
    struct Stored<'a, T: ?Sized, D, const N: usize = 1>
    where
        D: Clone,
    {
        value: &'a T,
        #[trace(debug)]
        note: D,
        lanes: [u16; N],
    }

    #[trace_event]
    struct Wrapped<T>(T);

    fn store<T: TraceValue + ?Sized>(value: &T, note: impl Debug + Clone) {
        emit!(Stored { value, note, lanes: [7] });
    }

    let seen = messages("stored, wrapped", || {
        store(&1.5, ());
        store("text", Some(1));
        emit!(Wrapped(QP));
        assert!(
            enabled!(Wrapped<u8>)
                && enabled!(Stored::<u8, u8, 2>)
                && enabled!(Stored::<u8, u8>, unit = 1)
        );
    });
    assert_eq!(seen, ["1.5 () [7]", "\"text\" Some(1) [7]", "[hfi1] qpn 0x1a"]);
}

#[test]
fn enabled_follows_the_event() {
    #[trace_event(Nic::Info | Nic::Pkt)]
    struct Dropped(u8);

    let asked = |spec| {
        let mut answers = (false, false);
        records(spec, || answers = (enabled!(Dropped), enabled!(Nic::Pkt)));
        answers
    };
    assert_eq!(asked("nic:pkt"), (true, true));
    assert_eq!(asked("nic:dropped"), (true, false));
    assert_eq!(asked("nic:pkt, -nic:dropped"), (false, true));
    assert_eq!(asked("nic:dbg"), (false, false));
}
