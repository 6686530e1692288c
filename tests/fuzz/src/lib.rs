//! What the fuzz targets share: a program with every kind of site, and the shape of an error.

use std::net::{IpAddr, SocketAddr};
use std::time::Duration;
use tracegate::{Categories, SpecError, TraceValue, emit, span, trace, trace_event};

#[derive(Categories)]
#[repr(u64)]
pub enum Nic {
    Info = 0x1,
    #[trace(alias = "debug")]
    Dbg = 0x2,
    #[trace(keep = false)]
    Gone = 0x4,
    Pkt = 0x8000_0000_0000,
}

#[derive(Categories)]
#[trace(verbosity)]
pub enum Btl {
    Low = 1,
    High = 10,
}

#[derive(TraceValue, Clone, Copy)]
enum Op {
    Read = 1,
    Write = 2,
}

#[derive(TraceValue)]
struct Device<'a> {
    name: &'a str,
    port: Option<u8>,
}

#[trace_event(Nic::Pkt)]
struct Numbers {
    u: u64,
    i: i8,
    wide: i128,
    f: f32,
    ok: bool,
    #[trace(symbolic = Op)]
    op: u8,
    #[trace(flags = Op)]
    flags: i32,
    took: Duration,
}

#[trace_event(Nic::Pkt | Nic::Dbg)]
struct Texts<'a> {
    dev: Device<'a>,
    c: char,
    data: &'a [u8],
    ip: IpAddr,
    peer: SocketAddr,
    kind: Op,
}

/// Runs each site once.
pub fn run_sites() {
    let _span = span!(Btl::Low, fields(len = 7_u16), unit = 1);
    trace!(Nic::Info, unit = -3, cycle = u64::MAX, "a line\n");
    trace!(Btl::High, every = 2, "é");
    trace!("no category");
    let took = Duration::from_micros(250);
    let (u, i, wide, f) = (u64::MAX, i8::MIN, i128::MIN, f32::NAN);
    emit!(unit = 3, cycle = 40, Numbers { u, i, wide, f, ok: true, op: 9, flags: -1, took });
    let (dev, peer) = (Device { name: "eth0", port: None }, SocketAddr::from(([192, 0, 2, 1], 80)));
    emit!(Texts { dev, c: 'é', data: &[1, 2], ip: peer.ip(), peer, kind: Op::Write });
}

/// An error is a cause, then perhaps a quotation with marks under it. It drives no terminal.
pub fn check_error(error: &SpecError) {
    let text = error.to_string();
    assert!(!text.contains(|letter: char| letter.is_control() && letter != '\n'), "{text:?}");
    match text.split('\n').collect::<Vec<_>>()[..] {
        [_cause] => {}
        [_cause, quoted, marks] => {
            assert!(marks.trim_start().bytes().all(|mark| mark == b'^'), "{text}");
            // One mark may stand just past the end, where something is missing.
            assert!(marks.ends_with('^') && marks.len() <= quoted.chars().count() + 1, "{text}");
        }
        _ => panic!("{text}"),
    }
}
