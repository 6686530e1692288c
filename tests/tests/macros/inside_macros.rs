//! The macros inside the user's own `macro_rules!`, with each kind of fragment.

use crate::fixtures::{Nic, messages, records};
use tracegate::{Categories, TraceValue, emit, enabled, span, trace, trace_event};

#[test]
fn a_wrapper_keeps_its_callers_captures_and_line() {
    macro_rules! packet {
        ($($rest:tt)*) => { trace!($crate::fixtures::Nic::Pkt, $($rest)*) };
    }

    let len = 3;
    let (seen, line) = (records("nic:pkt", || packet!(once, "{len} bytes")), line!());
    assert_eq!((&*seen[0].message(), seen[0].line()), ("3 bytes", line));
}

#[test]
fn every_part_of_a_site_can_be_a_fragment() {
    #[trace_event(Nic::Pkt)]
    struct Tick;

    macro_rules! sites {
        ($path:path, $either:expr, $ty:ty, $variant:ident, $option:meta, $unit:expr, $format:literal, $text:expr, $event:expr) => {
            trace!($path, $option, $format);
            trace!($either, unit = $unit * 2, $text, $unit);
            trace!($path | Nic::$variant, concat!("[", $text, "]"), 0);
            emit!($option, $event);
            assert!(enabled!($either) && enabled!($path, unit = $unit) && !enabled!(Nic::$variant));
            drop(span!($path, name = "fragment", fields($variant = $unit, shown = %$unit * 2), $option));
            tracegate::output!($ty, $format);
        };
    }

    let port = 5;
    let seen = records("nic:pkt", || {
        sites!(Nic::Pkt, Nic::Dbg | Nic::Pkt, Nic, Dbg, cycle = 9, 1 + 1, "{port}", "n={}", Tick);
    });
    let texts: Vec<_> = seen.iter().map(|record| record.message()).collect();
    assert_eq!(
        texts,
        ["5", "n=2", "[n=0]", "", "enter fragment Dbg=2 shown=4", "exit fragment returned", "5"]
    );
    assert_eq!((seen[0].cycle(), seen[1].unit(), seen[3].cycle()), (Some(9), Some(4), Some(9)));
}

#[test]
fn a_fragment_stays_one_operand() {
    #[trace_event(Nic::Pkt, "{0}")]
    struct Number(i32);

    macro_rules! sites {
        ($sum:expr, $negative:literal, $borrowed:expr, $keep:expr) => {{
            #[derive(Categories)]
            #[trace(keep = $keep && false)]
            enum Gone {
                Only,
            }

            #[derive(Debug, tracegate::ErrorCatalog)]
            #[error("{}", $sum * 2)]
            struct Doubled;

            trace!(Nic::Pkt, "{} {} {named}", $sum * 2, 9 - $sum, named = $negative.pow(2));
            trace!(Nic::Pkt, "{Doubled} {}", enabled!(Gone::Only));
            emit!(*$borrowed.first().unwrap());
        }};
    }

    let seen = messages("all", || sites!(1 + 1, -3_i32, &[Number(1)], true || true));
    assert_eq!(seen, ["4 7 9", "4 false", "1"]);
}

#[test]
fn declarations_can_be_made_by_a_macro() {
    macro_rules! declare {
        ($subsystem:ident $name:literal { $($(#[$meta:meta])* $category:ident = $bit:expr),* };
         $vis:vis $event:ident $format:literal { $($(#[$option:meta])* $field:ident: $ty:ty),* } in $path:path) => {
            #[derive(Categories, TraceValue)]
            enum $subsystem { $($(#[$meta])* $category = $bit),* }

            #[trace_event($path, $format, name = $name)]
            $vis struct $event { $($(#[$option])* $field: $ty),* }
        };
    }
    declare! {
        Fabric "hop" { #[doc = "Routes."] Route = 1 << 2, Switch = 1 };
        pub(crate) Hopped "{via} {lid:#x} {kinds}" {
            via: &'static str, lid: u16, #[trace(flags = Fabric)] kinds: u8
        } in Fabric::Route
    }

    let seen = messages("fabric:hop", || emit!(Hopped { via: "s1", lid: 26, kinds: 5 }));
    assert_eq!(seen, ["s1 0x1a Route|Switch"]);
}
