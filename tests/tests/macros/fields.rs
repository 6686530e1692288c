//! A field prints, from its stored bytes, as `format!` prints the value itself.

use crate::fixtures::messages;
use std::borrow::Cow;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, SocketAddrV4, SocketAddrV6};
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::ptr::NonNull;
use std::{rc::Rc, sync::Arc, time::Duration};
use tracegate::{TraceValue, emit, trace_event};

/// Compares an event of this format with `format!`, for each value of each type.
macro_rules! like_format {
    ($format:tt, $($ty:ty: $values:expr),+ $(,)?) => {$({
        #[trace_event($format)]
        struct Probe<'a> {
            v: &'a $ty,
        }
        let values: &[$ty] = &$values;
        let expected: Vec<_> = values.iter().map(|v| format!($format, v = *v)).collect();
        let printed = messages("probe", || values.iter().for_each(|v| emit!(Probe { v })));
        assert_eq!(printed, expected, stringify!($ty));
    })+};
}

/// What each value prints with this format, where `format!` has no answer.
macro_rules! printed {
    ($format:tt, $(#[$option:meta])? $ty:ty: $values:expr) => {{
        #[trace_event($format)]
        struct Probe {
            $(#[$option])? v: $ty,
        }
        messages("probe", || $values.into_iter().for_each(|v| emit!(Probe { v })))
    }};
}

#[test]
fn integers() {
    macro_rules! of_types {
        ($($ty:ty),*) => {
            like_format!(
                "{v} {v:?} {v:+} {v:x} {v:#X} {v:#06x} {v:o} {v:#b} {v:e} {v:.1E} {v:*^9} {v:<7}| {v:08} {v:#x?}",
                $($ty: [0, 1, 100, !0, <$ty>::MIN, <$ty>::MAX]),*
            );
        };
    }
    of_types!(u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize);
    like_format!("{v} {v:#x}", NonZero<i16>: [NonZero::<i16>::MIN]);
}

#[test]
fn floats() {
    like_format!(
        "{v} {v:?} {v:e} {v:E} {v:+.2} {v:010.3} {v:>12.1e}",
        f32: [0.1, -0.0, 1.0, f32::MIN_POSITIVE, f32::MAX, f32::NAN, f32::NEG_INFINITY],
        f64: [0.1, -0.0, 1e21, 5e-324, f64::MAX, f64::NAN, f64::INFINITY],
    );
}

#[test]
fn truths_letters_and_strings() {
    let long = "é".repeat(1000);
    like_format!(
        "{v} {v:?} {v:>6} {v:-<4.2} {v:8?}",
        bool: [true, false],
        char: ['a', '\0', '\'', '\n', 'é', '\u{10ffff}'],
        &'static str: ["", "plain", "\"quoted\"\n\0", "ééé"],
        String: [long],
        Box<str>: ["boxed".into()],
        Rc<String>: [Rc::new("counted".into())],
        Arc<str>: ["shared".into()],
        Cow<'static, str>: ["borrowed".into(), String::from("owned").into()],
    );
}

#[test]
fn paths() {
    like_format!("{v:?}", PathBuf: ["/a b/\"c\"".into()], &'static Path: [Path::new("é")]);
    assert_eq!(printed!("{v:>5}", PathBuf: ["a/b".into()]), ["  a/b"]);
    #[cfg(unix)]
    {
        let name: &std::ffi::OsStr = std::os::unix::ffi::OsStrExt::from_bytes(b"a\xffb");
        assert_eq!(
            printed!("{v}", PathBuf: [name.into()]),
            [Path::new(name).display().to_string()]
        );
    }
}

#[test]
fn pointers() {
    let mut number = 1;
    like_format!(
        "{v:p} {v:?} {v:18p} {v:#p}",
        *const u8: [std::ptr::null(), &raw const number],
        *mut u8: [&raw mut number],
        NonNull<u64>: [NonNull::dangling()],
    );
    let address = std::ptr::without_provenance(0xbeef);
    assert_eq!(printed!("{v} {v:#010X} {v:o}", *const u8: [address]), ["0xbeef 0x0000BEEF 137357"]);
}

#[test]
fn durations() {
    let times = [Duration::ZERO, Duration::from_nanos(1500), Duration::MAX];
    like_format!("{v:?} {v:.1?} {v:>12?}", Duration: times);
    assert_eq!(printed!("{v}", Duration: [Duration::from_millis(3)]), ["3ms"]);
}

#[test]
fn addresses() {
    let (four, six) = (Ipv4Addr::new(192, 0, 2, 1), Ipv6Addr::new(0x2001, 0xdb8, 0, 0, 0, 0, 0, 1));
    like_format!(
        "{v} {v:?} {v:>30}",
        Ipv4Addr: [four],
        Ipv6Addr: [six, four.to_ipv6_mapped()],
        IpAddr: [four.into(), six.into()],
        SocketAddrV4: [SocketAddrV4::new(four, 65535)],
        SocketAddrV6: [SocketAddrV6::new(six, 80, 0, 7)],
        SocketAddr: [(four, 0).into(), (six, 443).into()],
    );
}

#[test]
fn lists() {
    like_format!(
        "{v:?} {v:02x?} {v:#?} {v:5.1?}",
        &'static [u8]: [&[], &[0xde, 0xad, 1]],
        [i16; 2]: [[-1, i16::MAX]],
        [u128; 0]: [[]],
        Vec<f64>: [vec![0.25, f64::NAN]],
        Vec<u64>: [(0..1000).collect()],
    );
    assert_eq!(printed!("{v}", Vec<u8>: [vec![0xde, 0xad, 1], vec![]]), ["de ad 01", ""]);
    assert_eq!(printed!("{v} {v:#x}", [u16; 2]: [[1, 255]]), ["[1, 255] [0x1, 0xff]"]);
}

#[test]
fn options() {
    like_format!(
        "{v:?} {v:#x?} {v:6?}",
        Option<u8>: [None, Some(200)],
        Option<&'static str>: [Some("text")],
        Option<Option<char>>: [None, Some(None), Some(Some('x'))],
        Option<Vec<i8>>: [Some(vec![-1])],
    );
    assert_eq!(printed!("{v:>4} {v:#x}", Option<u8>: [Some(16), None]), ["  16 0x10", "None None"]);
}

#[test]
fn widths_and_precisions_from_fields() {
    #[trace_event("{{{value:>width$.digits$}}} {type}")]
    struct Sized {
        value: f32,
        width: u8,
        digits: usize,
        r#type: char,
    }
    let printed =
        messages("sized", || emit!(Sized { value: 0.5, width: 7, digits: 2, r#type: 't' }));
    assert_eq!(printed, ["{   0.50} t"]);
}

#[test]
fn hex_debug_and_display() {
    assert_eq!(printed!("{v} {v:>6} {v:o}", #[trace(hex)] i8: [-1]), ["0xff   0xff 377"]);
    assert_eq!(printed!("{v}", #[trace(hex)] Option<u32>: [Some(26), None]), ["0x1a", "None"]);
    assert_eq!(printed!("{v}", #[trace(hex)] [u16; 2]: [[26, 1]]), ["[0x1a, 0x1]"]);
    assert_eq!(
        printed!("{v} {v:?}", #[trace(debug)] (u8, &'static str): [(1, "a")]),
        [r#"(1, "a") (1, "a")"#]
    );
    assert_eq!(
        printed!("{v:>12}", #[trace(display)] std::io::ErrorKind: [std::io::ErrorKind::TimedOut]),
        ["   timed out"]
    );
}

#[derive(TraceValue)]
enum Opcode {
    RdmaWrite = 0,
    #[trace(name = "SEND")]
    Send = 2,
    Invalid = -1,
    Far = 0x1_0000,
}

#[test]
fn enums_and_symbolic_numbers() {
    let opcodes = [Opcode::RdmaWrite, Opcode::Send, Opcode::Invalid, Opcode::Far];
    assert_eq!(printed!("{v}", Opcode: opcodes), ["RdmaWrite", "SEND", "Invalid", "Far"]);
    assert_eq!(
        printed!("{v:#04x},{v:<5}|", #[trace(symbolic = Opcode)] u8: [2, 0x20, 0xff]),
        ["0x02,SEND |", "0x20,0x20 |", "0xff,0xff |"]
    );
    assert_eq!(
        printed!("{v}", #[trace(symbolic = Opcode)] i64: [-1, 0x1_0000]),
        ["Invalid", "Far"]
    );
}

#[test]
fn flags() {
    #[derive(TraceValue)]
    #[repr(u64)]
    enum Flag {
        Nothing = 0,
        #[trace(name = "SIGNALED")]
        Signaled = 0x1,
        Inline = 0x8,
        Top = 1 << 63,
    }

    assert_eq!(
        printed!("{v} {v:x}", #[trace(flags = Flag)] u32: [0, 1, 0x109, 0x100]),
        ["0x0 0", "SIGNALED 1", "SIGNALED|Inline|0x100 109", "0x100 100"]
    );
    assert_eq!(printed!("{v}", #[trace(flags = Flag)] u64: [1 << 63 | 8]), ["Inline|Top"]);
    assert_eq!(printed!("{v}", #[trace(flags = Flag)] i8: [-128 | 1]), ["SIGNALED|0x80"]);
}

#[test]
fn bitflags() {
    bitflags::bitflags! {
        #[derive(Clone, Copy)]
        struct Access: u16 {
            const READ = 1;
            const WRITE = 2;
            const BOTH = 3;
            const _ = !0;
        }
    }

    #[trace_event(fields(access))]
    fn open(access: Access) {}

    let values = [0, 3, 0x102].map(Access::from_bits_retain);
    assert_eq!(
        printed!("{v} {v:#x}", Access: values),
        ["0x0 0x0", "READ|WRITE 0x3", "WRITE|0x100 0x102"]
    );
    assert_eq!(
        messages("open[access & WRITE]", || values.into_iter().take(2).for_each(open))[0],
        "enter open access=READ|WRITE"
    );
}
