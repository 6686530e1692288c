//! `unit`, `cycle` and `context()`.

use crate::fixtures::{Nic, records};
use tracegate::{context, emit, error, output, report, span, trace, trace_event};

fn places(work: impl FnOnce()) -> Vec<(Option<i128>, Option<i128>)> {
    records("nic", work).iter().map(|record| (record.unit(), record.cycle())).collect()
}

#[trace_event(Nic::Pkt)]
struct Placed;

#[test]
fn every_kind_of_site_takes_a_unit_and_a_cycle() {
    #[trace_event(Nic::Pkt, unit = port, cycle = 2)]
    fn function(port: usize) {}

    let seen = places(|| {
        trace!(Nic::Pkt, unit = 1, cycle = 2, "message");
        emit!(cycle = 2, unit = 1, Placed);
        drop(span!(Nic::Pkt, unit = 1, cycle = 2));
        function(1);
        output!(unit = 1, cycle = 2, "output");
        error!(Nic, unit = 1, cycle = 2, "error");
        report!(unit = 1, cycle = 2, "report");
    });
    assert_eq!(seen, [(Some(1), Some(2)); 9]);
}

#[test]
fn they_are_of_any_integer_type() {
    let seen = places(|| {
        trace!(Nic::Pkt, unit = -1_i8, cycle = u64::MAX, "");
        trace!(Nic::Pkt, unit = &7_usize, cycle = i64::MIN, "");
        trace!(Nic::Pkt, unit = 7_i128, cycle = u128::MAX, "");
    });
    let (most, least) = (Some(u64::MAX.into()), Some(i64::MIN.into()));
    assert_eq!(seen, [(Some(-1), most), (Some(7), least), (Some(7), most)]);
}

#[test]
fn a_site_fills_its_gaps_from_the_innermost_context() {
    let seen = places(|| {
        let outer = context().unit(1).cycle(10);
        emit!(Placed);
        {
            let _inner = context().unit(2);
            emit!(Placed);
            emit!(cycle = 30, Placed);
        }
        emit!(unit = 4, Placed);
        drop(outer);
        emit!(Placed);
    });
    let given = [(1, 10), (2, 10), (2, 30), (4, 10)].map(|(unit, cycle)| (Some(unit), Some(cycle)));
    assert_eq!(seen, [&given[..], &[(None, None)]].concat());
}

#[test]
fn a_context_is_of_one_thread_and_filters_see_it() {
    let capture = tracegate::Capture::start("nic[unit == 2]").unwrap();
    let _context = context().unit(1);
    trace!(Nic::Pkt, "rejected");
    let handle = capture.handle();
    let worker = std::thread::spawn(move || {
        let _joined = handle.enter();
        trace!(Nic::Pkt, "has no unit");
    });
    worker.join().unwrap();
    assert_eq!(capture.messages(), ["has no unit"]);
}
