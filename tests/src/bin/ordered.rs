//! `ordered SCENARIO NUMBER` makes the records with which the reader's order and its handling of
//! damage are tested.

use std::thread;
use tracegate::{Categories, emit, trace_event};

#[derive(Categories)]
enum Sim {
    #[trace(default)]
    Steps,
}

/// No byte of `check` is zero, so a record shows whether its end was zeroed.
#[trace_event(Sim::Steps)]
struct Step {
    seq: u64,
    check: u64,
}

#[trace_event(Sim::Steps)]
struct Page<'a> {
    bytes: &'a [u8],
}

fn step(seq: u64) -> Step {
    Step { seq, check: u64::MAX }
}

/// Runs a thread to its end, so that the next takes over its stream.
fn in_thread(name: &str, work: impl FnOnce() + Send + 'static) {
    thread::Builder::new().name(name.into()).spawn(work).unwrap().join().unwrap();
}

fn main() {
    let mut arguments = std::env::args().skip(1);
    let scenario = arguments.next().unwrap();
    let count: u64 = arguments.next().unwrap().parse().unwrap();
    match scenario.as_str() {
        "steps" => (0..count).for_each(|seq| emit!(cycle = seq, step(seq))),
        "without-cycles" => (0..count).for_each(|seq| emit!(step(seq))),
        "turns" => {
            for (name, unit) in [("c", 1), ("b", 1), ("d", 0)] {
                let work =
                    move || (0..count).for_each(|seq| emit!(unit = unit, cycle = seq, step(seq)));
                in_thread(name, work);
            }
        }
        // The threads' cycles overlap, begin in no order, and sometimes step back or are absent.
        "short-threads" => {
            for number in 0..count {
                let work = move || {
                    let first = number * 37 % 101;
                    emit!(cycle = first, step(0));
                    emit!(cycle = first + 5, step(1));
                    emit!(step(2));
                    emit!(cycle = first + 2, step(3));
                    emit!(cycle = first + 9, step(4));
                };
                in_thread(&format!("{number:05}"), work);
            }
        }
        "highest-cycle" => (0..count).for_each(|seq| emit!(cycle = u64::MAX, step(seq))),
        // With `[clock=cycle]`, these records consist of nothing but zeros.
        "zero-records" => {
            let record = |seq| Step { seq: seq / 1000 % 2, check: 0 };
            (0..count).for_each(|seq| emit!(record(seq)));
        }
        "zero-pages" => {
            for seq in 0..count {
                emit!(Page { bytes: &vec![0; 8000 + seq as usize] });
            }
        }
        // It says when it has made `count` records, and makes as many more for each line of input.
        "on-demand" => {
            let mut lines = std::io::stdin().lines();
            for first in (0..).step_by(count as usize) {
                (first..first + count).for_each(|seq| emit!(cycle = seq, step(seq)));
                println!("waiting");
                if lines.next().is_none() {
                    break;
                }
            }
        }
        _ => panic!("no such scenario"),
    }
}
