//! What a site evaluates, and what its arguments may contain.

use crate::fixtures::{Nic, messages, records};
use std::cell::RefCell;
use std::future::ready;
use std::num::ParseIntError;
use std::time::Duration;
use tracegate::{Capture, emit, enabled, span, trace, trace_event};

#[trace_event(Nic::Pkt, "{0}")]
struct Count(u8);

/// The names of the parts that every kind of site evaluated, in order.
fn evaluated(spec: &str) -> String {
    #[trace_event(Nic::Pkt, fields(n = see("field")), unit = see("unit"))]
    fn function(see: &dyn Fn(&'static str) -> u8) {}

    let parts = RefCell::new(Vec::new());
    let see = |part| {
        parts.borrow_mut().push(part);
        1
    };
    messages(spec, || {
        trace!(Nic::Pkt, "{}", see("plain"));
        trace!(
            Nic::Pkt,
            cycle = see("cycle"),
            unit = see("unit"),
            every = see("every"),
            "{}",
            see("argument")
        );
        emit!(unit = see("unit"), Count(see("event")));
        let _ = enabled!(Nic::Pkt, unit = see("unit"));
        let _span = span!(
            Nic::Pkt,
            unit = see("unit"),
            sum(n = see("sum")),
            elapsed = Duration::from_secs(see("elapsed").into())
        );
        function(&see);
    });
    parts.take().join(" ")
}

#[test]
fn a_site_that_is_off_evaluates_nothing() {
    assert_eq!(evaluated("nic:dbg"), "");
}

#[test]
fn a_site_that_is_on_evaluates_each_part_once() {
    let expected = "plain unit cycle every argument unit event unit unit sum elapsed unit field";
    assert_eq!(evaluated("nic:pkt"), expected);
}

#[test]
fn a_site_that_a_filter_rejects_evaluates_only_its_unit_and_cycle() {
    assert_eq!(evaluated("nic:pkt[has(unit) && unit == 2]"), "unit cycle unit unit unit unit");
}

#[test]
fn each_site_has_a_limiter_of_its_own() {
    let seen = messages("nic:pkt", || {
        for round in 0..4 {
            trace!(Nic::Pkt, once, "once in {round}");
            emit!(once, Count(10 + round));
            emit!(every = 3, Count(round));
        }
    });
    assert_eq!(seen, ["once in 0", "10", "0", "3"]);
}

#[test]
fn arguments_may_leave_the_function() {
    fn parse(text: &str) -> Result<(), ParseIntError> {
        emit!(Count(text.parse()?));
        trace!(Nic::Pkt, unit = text.parse::<u8>()?, "{}", text.parse::<i8>()?);
        let _span = span!(Nic::Dbg, fields(number = text.parse::<u8>()?));
        Ok(())
    }

    assert_eq!(messages("nic:pkt", || parse("7").unwrap()), ["7", "7"]);
    assert_eq!(messages("nic:pkt", || assert!(parse("200").is_err())), ["200"]);
    assert!(messages("nic", || assert!(parse("x").is_err())).is_empty());
    assert!(messages("nic:info", || parse("x").unwrap()).is_empty());
}

#[tokio::test]
async fn arguments_may_await_and_the_future_stays_send() {
    async fn later(number: u8) -> u8 {
        tokio::task::yield_now().await;
        number
    }

    let capture = Capture::start("nic:pkt").unwrap();
    let sites = async {
        emit!(unit = later(1).await, Count(later(2).await));
        trace!(Nic::Pkt, "{}", later(3).await);
        trace!(Nic::Pkt, once, "{}", later(4).await);
        ready(()).await;
    };
    tokio::spawn(sites).await.unwrap();
    assert_eq!(capture.messages(), ["2", "3", "4"]);
}

#[test]
fn arguments_are_borrowed_and_may_have_temporaries() {
    #[trace_event(Nic::Pkt)]
    struct Named<'a> {
        name: &'a str,
    }

    let (owned, cell) = (String::from("owned"), RefCell::new(String::from("cell")));
    let seen = messages("nic:pkt", || {
        trace!(Nic::Pkt, "{} {}", owned, cell.borrow().as_str());
        emit!(Named { name: cell.borrow().as_str() });
        let _span = span!(Nic::Pkt, fields(owned, name = cell.borrow().as_str()));
        cell.borrow_mut().clear();
    });
    assert_eq!(seen[..3], ["owned cell", "name=cell", "enter pkt owned=owned name=cell"]);
}

#[test]
fn the_format_is_that_of_format() {
    let (width, unit, once) = (4, "captured", 1.25);
    let seen = messages("nic:pkt", || {
        trace!(Nic::Pkt, "{unit} {0:>width$} {cycle} {{}} {1:.*}", 1, once, cycle = 'c',);
        trace!(Nic::Pkt, unit = 1, concat!("joined ", "{}"), std::cmp::max::<u8>(1, 2));
        trace!(Nic::Pkt, r#"raw "{once}""#);
    });
    assert_eq!(seen, ["captured    1 c {} 1.2", "joined 2", "raw \"1.25\""]);
}

#[test]
fn sites_are_expressions_and_nest() {
    let seen = messages("nic:pkt", || {
        (0..2).for_each(|turn| match turn {
            0 => trace!(Nic::Pkt, "{}", enabled!(Nic::Dbg)),
            _ => emit!(Count({
                trace!(Nic::Pkt, unit = u8::from(enabled!(Count)), "inner");
                2
            })),
        });
    });
    assert_eq!(seen, ["false", "inner", "2"]);
}

#[test]
fn a_comma_in_the_type_of_a_cast_does_not_end_an_option() {
    struct Pair<A, B>(A, B);
    let pair = Pair(1_u8, 2_u8);
    let seen = records("all", || {
        trace!(unit = &pair as *const Pair<u8, u8> as usize, "{} {}", pair.0, pair.1);
    });
    assert_eq!(seen[0].unit().map(|unit| unit as usize), Some((&raw const pair).addr()));
    assert_eq!(seen[0].message(), "1 2");
}

#[test]
fn a_body_may_start_with_a_variable_that_is_named_like_a_keyword() {
    #[trace_event]
    fn count(union: u8, extra: Option<usize>) -> usize {
        union as usize
            + match extra {
                Some(extra) => extra * 2,
                None => 1,
            }
    }

    let seen = messages("all", || assert_eq!(count(1, Some(2)), 5));
    assert_eq!(seen, ["enter count", "exit count returned"]);
}
