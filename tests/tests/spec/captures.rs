//! `Capture`.

use crate::sites::{self, Nic};
use crate::support::{capture, run};
use std::sync::Barrier;
use tracegate::{enabled, trace};

#[test]
fn parallel_captures_see_only_their_own_records() {
    const THREADS: usize = 48;
    let all_capturing = Barrier::new(THREADS);
    let test = |id: usize| {
        // Some begin and end while the others are tracing.
        for round in 0..3 {
            let capture = capture(["nic:dbg", "nic:raw_pkt[unit == 1]"][id % 2]);
            if round == 0 {
                all_capturing.wait();
            }
            for step in 0..20 {
                trace!(Nic::Dbg, every = 10, "dbg {id} {step}");
                trace!(Nic::RawPkt, once, unit = step, "pkt {id} {step}");
            }
            let expected = [format!("dbg {id} 0,dbg {id} 10"), format!("pkt {id} 1")];
            assert_eq!(capture.messages().join(","), expected[id % 2]);
        }
    };
    std::thread::scope(|scope| (0..THREADS).for_each(|id| _ = scope.spawn(move || test(id))));
}

#[test]
fn a_worker_is_seen_only_while_it_has_joined() {
    let capture = capture("nic:dbg");
    let handle = capture.handle();
    let work = move || {
        trace!(Nic::Dbg, "before");
        let joined = handle.enter();
        drop(handle.enter());
        trace!(Nic::Dbg, "joined");
        drop(joined);
        trace!(Nic::Dbg, "after");
    };
    std::thread::spawn(work).join().unwrap();
    assert_eq!(capture.messages(), ["joined"]);
}

#[test]
fn captures_on_one_thread_are_independent_and_end_when_dropped() {
    let (outer, inner) = (capture("btl=1"), capture("nic:dbg"));
    sites::run();
    assert_eq!((outer.messages(), inner.messages()), (vec!["low".into()], vec!["dbg".into()]));
    let is_on = || enabled!(Nic::Dbg);
    let _still_joined = inner.handle().enter();
    assert!(is_on());
    drop(inner);
    assert!(!is_on());
}

#[test]
fn a_capture_and_the_outputs_do_not_affect_each_other() {
    let run = run("nic:dbg", &["capture=btl=1", "masks"]);
    assert_eq!((&*run.stdout, &*run.stderr), ("low\ninfo|dbg none\n", "info\ndbg\n"));
}
