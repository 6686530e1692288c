//! Events with fields of every type.

use crate::Dev;
use std::net::{IpAddr, SocketAddr};
use std::path::Path;
use std::time::Duration;
use tracegate::{ErrorCatalog, TraceValue, emit, trace, trace_event};

#[derive(TraceValue, Clone, Copy)]
enum Opcode {
    Read = -1,
    #[trace(name = "SEND \"now\"")]
    Send = 2,
}

#[derive(TraceValue)]
enum Flag {
    Signaled = 1,
    Inline = 8,
}

#[derive(TraceValue)]
#[trace("{name}:{port}")]
struct Device<'a> {
    name: &'a str,
    port: Option<u8>,
}

#[trace_event(
    Dev::Data,
    "{a:#04x} {b:>7} {c:b} {d:e} {e:#X} {f:x?} {g:+} {h:o} {i:x} {j:x} {k} {l}"
)]
struct Integers {
    a: u8,
    b: u16,
    c: u32,
    d: u64,
    e: u128,
    f: i8,
    g: i16,
    h: i32,
    i: i64,
    j: i128,
    k: usize,
    #[trace(hex)]
    l: u32,
}

#[trace_event(
    Dev::Data,
    "{single:.3} {double:e} {truth:^7} {letter:?} {text:?} {path:>20} {pointer:016x} {time:.1?}"
)]
struct Scalars<'a> {
    single: f32,
    double: f64,
    truth: bool,
    letter: char,
    text: &'a str,
    path: &'a Path,
    pointer: *const u8,
    time: Duration,
}

#[trace_event(Dev::Data)]
struct Compounds<'a> {
    ip: IpAddr,
    socket: SocketAddr,
    bytes: &'a [u8],
    array: [i16; 2],
    vector: Vec<f32>,
    some: Option<&'a str>,
    none: Option<u64>,
    dev: Device<'a>,
    #[trace(debug)]
    range: std::ops::Range<u8>,
}

#[trace_event(Dev::Data, "{opcode} {opcode:x} {raw:#04x},{raw} {flags:<30} {flags:b}")]
struct Named {
    opcode: Opcode,
    #[trace(symbolic = Opcode)]
    raw: u8,
    #[trace(flags = Flag)]
    flags: u16,
}

/// Names that TSDL keeps for itself, or that tracegate might.
#[allow(non_snake_case)]
#[trace_event(Dev::Data)]
struct Keywords<'a> {
    r#struct: u8,
    event: u8,
    integer: u8,
    Bool: u8,
    größe: u8,
    string: &'a str,
    _string_len: u8,
}

#[trace_event(Dev::Data)]
struct Bare;

#[derive(Debug, ErrorCatalog)]
#[catalog(prefix = "DEV", code = 7, help = "plug it in")]
#[error("no link")]
struct NoLink;

#[trace_event(Dev::Send, fields(len), unit = 2, ret)]
fn send(len: u32) -> Result<u32, NoLink> {
    if len == 0 { Err(NoLink) } else { Ok(len + 1) }
}

/// Each twice, for a class's first record takes the long way into a recorder.
pub fn of_every_type() {
    for _ in 0..2 {
        let (e, j) = (u128::MAX - 1, i128::MIN + 5);
        emit!(Integers {
            a: 255,
            b: 65535,
            c: u32::MAX,
            d: u64::MAX,
            e,
            f: -128,
            g: -2,
            h: i32::MIN,
            i: i64::MIN,
            j,
            k: 7,
            l: 255
        });
        let (path, pointer, time) =
            (Path::new("/a b"), std::ptr::without_provenance(0xbeef), Duration::new(3, 5));
        emit!(Scalars {
            single: 1.5,
            double: -0.25,
            truth: true,
            letter: 'é',
            text: "a \"b\"",
            path,
            pointer,
            time
        });
        emit!(Compounds {
            ip: [10, 0, 0, 1].into(),
            socket: "[::1]:80".parse().unwrap(),
            bytes: &[0xde, 0xad],
            array: [-1, 2],
            vector: vec![0.5],
            some: Some("yes"),
            none: None,
            dev: Device { name: "hfi1", port: Some(1) },
            range: 1..3,
        });
        emit!(unit = -1, cycle = u64::MAX, Named { opcode: Opcode::Read, raw: 0x20, flags: 0x109 });
        emit!(Keywords {
            r#struct: 1,
            event: 2,
            integer: 3,
            Bool: 4,
            größe: 5,
            string: "six",
            _string_len: 7
        });
        emit!(Bare);
    }
}

/// Every kind of record.
pub fn sample() {
    of_every_type();
    for round in 0..3 {
        trace!(Dev::Data, every = 2, cycle = 40, "round {round}");
    }
    assert!(send(4).is_ok() && send(4).is_ok());
    tracegate::report!(send(0).unwrap_err());
}

pub fn huge() {
    trace!(Dev::Data, "before");
    for _ in 0..2 {
        trace!(Dev::Data, "{}", "é".repeat(50_000));
        emit!(crate::Tick { worker: 0, seq: 0, pad: &"x".repeat(70_000) });
        emit!(crate::Tick { worker: 0, seq: 1, pad: &"y".repeat(60_000) });
    }
    trace!(Dev::Data, "after");
}

/// Numbers that favour the edges.
pub struct Random(pub u64);

impl Random {
    pub fn next(&mut self) -> u64 {
        self.0 =
            self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        let bits = (self.0 ^ self.0 >> 31).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        [0, u64::MAX, 1 << (bits >> 58), bits >> (bits >> 58), bits, bits]
            [(self.0 >> 40) as usize % 6]
    }

    pub fn text(&mut self) -> String {
        let letters = ['a', 'Z', ' ', '\n', '\0', '"', '\\', 'é', '\u{1b}', '🦀', '{'];
        (0..self.0 >> 59).map(|_| letters[self.next() as usize % letters.len()]).collect()
    }
}

pub fn at_random(seed: u64) {
    let mut random = Random(seed);
    for _ in 0..200 {
        let (text, path) = (random.text(), random.text());
        let mut n = || random.next();
        let wide = u128::from(n()) << 64 | u128::from(n());
        let _context = (n() % 2 == 0).then(|| tracegate::context().unit(n() as i64).cycle(n()));
        emit!(Integers {
            a: n() as _,
            b: n() as _,
            c: n() as _,
            d: n(),
            e: wide,
            f: n() as _,
            g: n() as _,
            h: n() as _,
            i: n() as _,
            j: wide as _,
            k: n() as _,
            l: n() as _,
        });
        emit!(Scalars {
            single: f32::from_bits(n() as _),
            double: f64::from_bits(n()),
            truth: n() % 2 == 0,
            letter: text.chars().next().unwrap_or(char::MAX),
            text: &text,
            path: path.as_ref(),
            pointer: std::ptr::without_provenance(n() as _),
            time: Duration::new(n() >> 1, n() as _),
        });
        let ip: IpAddr = if n() % 2 == 0 {
            (n() as u32).to_le_bytes().into()
        } else {
            wide.to_le_bytes().into()
        };
        emit!(
            every = 2,
            Compounds {
                ip,
                socket: (ip, n() as u16).into(),
                bytes: text.as_bytes(),
                array: [n() as _, n() as _],
                vector: (0..n() % 4).map(|_| f32::from_bits(n() as _)).collect(),
                some: (n() % 2 == 0).then_some(&path),
                none: Some(n()).filter(|it| it % 2 == 0),
                dev: Device { name: &text, port: u8::try_from(n()).ok() },
                range: n() as _..n() as _,
            }
        );
        emit!(Named {
            opcode: [Opcode::Read, Opcode::Send][n() as usize % 2],
            raw: n() as _,
            flags: n() as _
        });
        trace!(Dev::Data, "{text} {path:?}");
        let _result = send(n() as u32 / 2);
    }
}

#[derive(TraceValue)]
#[repr(u64)]
enum Region {
    Kernel = 0xffff_8000_0000_0000,
}

/// Ordinary fields that CTF readers refuse unless they are declared with care.
pub fn awkward() {
    #[trace_event(Dev::Data)]
    struct Awkward<'a> {
        data: &'a [u8],
        data_len: u32,
        region: Region,
    }
    emit!(Awkward { data: &[7], data_len: 9, region: Region::Kernel });
}
