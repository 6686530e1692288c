//! What `span!` and a traced function record. `crates/callers/functions` shows that they change
//! nothing else.

use crate::fixtures::{Nic, messages, records};
use std::time::Duration;
use tracegate::{Kind, Outcome, TraceValue, span, trace, trace_event};

#[test]
fn only_listed_fields_are_recorded() {
    struct Queue {
        port: u8,
    }

    impl Queue {
        #[trace_event(Nic::Pkt, fields(qpn, len = buffer.len(), ?mode, %peer, self.port, r#type), sum(bytes = 2 * buffer.len()))]
        fn post(
            &self,
            qpn: u32,
            buffer: &[u8],
            mode: Option<char>,
            peer: char,
            r#type: u8,
            _key: &str,
        ) {
        }
    }

    let seen =
        records("nic:post", || Queue { port: 1 }.post(26, &[0; 3], Some('m'), 'p', 9, "secret"));
    assert_eq!(
        seen[0].message(),
        "enter post qpn=26 len=3 mode=Some('m') peer=p port=1 type=9 bytes=6"
    );
    assert_eq!(seen[0].field("len").unwrap().as_u64(), Some(3));
    assert_eq!((seen[1].kind(), seen[1].fields().count()), (Kind::Exit, 0));
    assert!(seen[0].elapsed_ns().is_none() && seen[1].elapsed_ns().is_some());
}

#[test]
fn a_field_is_there_only_if_its_cfg_holds() {
    #[trace_event(fields(absent, present, #[cfg(not(test))] port = 1, #[cfg(test)] port = 2, size = present.count_ones()))]
    fn configured(
        #[cfg(not(test))] absent: u8,
        #[cfg(not(test))] count_ones: u8,
        #[cfg(test)] present: u8,
    ) {
    }

    assert_eq!(
        messages("configured", || configured(3))[0],
        "enter configured present=3 port=2 size=2"
    );
}

#[test]
fn options_see_what_patterns_bind() {
    #[trace_event(fields(low, _spare, text = format!("{high}")), ret)]
    fn width((low, _): (u8, u8), [_, high]: [u8; 2], _spare: u8) -> u8 {
        high - low
    }

    let seen = messages("width", || assert_eq!(width((1, 0), [0, 3], 7), 2));
    assert_eq!(seen, ["enter width low=1 _spare=7 text=3", "exit width returned ret=2"]);
}

#[test]
fn a_span_is_named_and_placed_after_its_function() {
    let line = line!() + 2;
    #[trace_event]
    fn r#loop() {}

    #[trace_event(name = "renamed")]
    async fn waiting() {}

    let seen = records("loop, renamed", || {
        r#loop();
        tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(waiting());
    });
    let names: Vec<_> =
        seen.iter().step_by(2).map(|it| (it.name().unwrap(), it.function())).collect();
    assert_eq!(names, [("loop", "loop"), ("renamed", "waiting")]);
    assert_eq!((seen[0].file(), seen[0].line()), (file!(), line));
}

#[test]
fn ret_stores_what_it_can_and_formats_the_rest() {
    #[derive(TraceValue)]
    struct Point {
        x: i8,
    }

    struct Source;

    #[trace_event(Nic::Dbg, ret)]
    impl Source {
        fn number() -> u64 {
            u64::MAX
        }
        fn group() -> Result<Point, ()> {
            Ok(Point { x: -1 })
        }
        fn debugged() -> Vec<&'static str> {
            vec!["a"]
        }
        fn generic<T: std::fmt::Debug>(value: T) -> T {
            value
        }
        fn nothing() {}
    }

    let seen = records("nic:dbg", || {
        let _ = (Source::number(), Source::group(), Source::debugged(), Source::generic("g"));
        Source::nothing();
    });
    let exits: Vec<_> = seen.iter().filter_map(|record| record.field("ret")).collect();
    assert_eq!(exits[0].as_u64(), Some(u64::MAX));
    assert_eq!(
        exits[1..].iter().map(ToString::to_string).collect::<Vec<_>>(),
        ["x=-1", "[\"a\"]", "\"g\"", "()"]
    );
}

#[test]
fn a_debug_that_panics_on_the_result_leaves_one_exit() {
    struct Hostile;

    impl std::fmt::Debug for Hostile {
        fn fmt(&self, _: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            std::panic::resume_unwind(Box::new(()))
        }
    }

    #[trace_event(ret)]
    fn hostile() -> Hostile {
        Hostile
    }

    let seen = records("hostile", || drop(std::panic::catch_unwind(hostile)));
    assert_eq!(
        seen.iter().map(|record| record.kind()).collect::<Vec<_>>(),
        [Kind::Enter, Kind::Exit]
    );
}

#[test]
fn a_block_covers_each_method_but_those_that_are_const_or_traced_already() {
    struct Port(u8);

    #[trace_event(Nic::Pkt, unit = self.0)]
    impl Port {
        fn new() -> Self {
            Self(Self::first())
        }

        const fn first() -> u8 {
            1
        }

        fn reset(&self) {}

        #[tracegate::trace_event(Nic::Dbg, name = "own")]
        fn flush(&self) {}
    }

    let seen = records("nic", || {
        let port = Port::new();
        port.reset();
        port.flush();
    });
    let entered: Vec<_> =
        seen.iter().step_by(2).map(|it| (it.name().unwrap(), it.unit())).collect();
    assert_eq!(entered, [("new", None), ("reset", Some(1)), ("own", None)]);
}

#[test]
fn records_know_the_span_around_them() {
    #[trace_event(Nic::Pkt)]
    fn inner() {
        trace!(Nic::Pkt, "inside");
    }

    let seen = records("nic:pkt", || {
        let _outer = span!(Nic::Pkt);
        let _off = span!(Nic::Dbg);
        inner();
    });
    let (outer, inner) = (seen[0].span(), seen[1].span());
    let nesting: Vec<_> = seen.iter().map(|record| (record.span(), record.parent())).collect();
    assert_ne!(outer, inner);
    assert_eq!(
        nesting,
        [(outer, None), (inner, outer), (inner, None), (inner, outer), (outer, None)]
    );
}

#[test]
fn the_guard_knows_its_time_only_when_on() {
    let given = Duration::from_millis(3);
    let seen = records("nic:pkt", || {
        assert_eq!(span!(Nic::Dbg, elapsed = given).elapsed(), None);
        assert_eq!(span!(Nic::Pkt, elapsed = given).elapsed(), Some(given));
        assert!(span!(Nic::Pkt).elapsed().is_some());
    });
    assert_eq!((seen[1].name(), seen[1].elapsed_ns()), (Some("pkt"), Some(3_000_000)));
}

#[test]
fn a_panic_ends_a_span_as_panicked() {
    let seen = records("nic:pkt", || {
        let _ = std::panic::catch_unwind(|| {
            let _span = span!(Nic::Pkt);
            std::panic::resume_unwind(Box::new(()))
        });
    });
    assert_eq!(seen[1].outcome(), Some(Outcome::Panicked));
}
