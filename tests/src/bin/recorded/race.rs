//! Two threads that record as fast as they can.

use crate::Dev;
use std::time::{Duration, Instant};
use tracegate::{emit, trace_event};

/// Every field follows from `seq`, so a torn record shows.
#[trace_event(Dev::Data)]
struct Lap<'a> {
    seq: u64,
    digits: &'a str,
    inverse: u64,
}

/// Says when each thread has begun, and gives up after five minutes in case nobody kills it.
pub fn until_killed() {
    let end = Instant::now() + Duration::from_secs(300);
    let work = || {
        for seq in (0..).take_while(|seq| seq % 4096 != 0 || Instant::now() < end) {
            emit!(Lap { seq, digits: &"0123456789"[seq as usize % 11..], inverse: !seq });
            if seq == 0 {
                println!("running");
            }
        }
    };
    std::thread::scope(|scope| {
        for name in ["first", "second"] {
            std::thread::Builder::new().name(name.into()).spawn_scoped(scope, work).unwrap();
        }
    });
}
