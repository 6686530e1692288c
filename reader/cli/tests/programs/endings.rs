//! `endings NAME [COUNT]` records some steps, and then ends in one way or another.

use std::io::Read;
use std::sync::Barrier;
use std::thread;
use tracegate::{emit, error, trace_event};

#[trace_event("{n}")]
struct Step {
    n: u64,
}

#[trace_event("{n}: {label} {text} {data}")]
struct Large<'a> {
    label: &'a str,
    text: Option<&'a str>,
    data: &'a [u32],
    n: u64,
}

fn main() {
    let name = std::env::args().nth(1).unwrap();
    let count: u64 = std::env::args().nth(2).map_or(1, |count| count.parse().unwrap());
    let steps = || (0..count).for_each(|n| emit!(Step { n }));
    match &*name {
        "exit" => steps(),
        "panic" => {
            steps();
            panic!("block {count} is torn");
        }
        "catch" => {
            steps();
            std::panic::catch_unwind(|| panic!("caught")).unwrap_err();
        }
        "abort" => {
            steps();
            std::process::abort();
        }
        // Another thread has records too, and the process aborts at once after an error.
        "error" => {
            let has_recorded = Barrier::new(2);
            thread::scope(|scope| {
                scope.spawn(|| {
                    steps();
                    has_recorded.wait();
                    loop {
                        thread::park();
                    }
                });
                has_recorded.wait();
                error!("the peer has gone");
                std::process::abort();
            });
        }
        // It hangs until stdin ends.
        "hang" => {
            steps();
            println!("hanging");
            std::io::stdin().read_to_end(&mut Vec::new()).unwrap();
        }
        "threads" => {
            let all_alive = Barrier::new(50);
            let work = || {
                steps();
                all_alive.wait();
            };
            thread::scope(|scope| (0..50).for_each(|_| _ = scope.spawn(work)));
        }
        "large" => {
            let text = "é".repeat(50_000);
            emit!(Large { label: "a", text: Some(&text), data: &[1, 2], n: count });
            emit!(Large { label: "b", text: Some(&text), data: &vec![7; 100_000], n: count });
        }
        _ => panic!("no such scene"),
    }
    println!("lost {}", tracegate::lost());
}
