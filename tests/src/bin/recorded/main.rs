//! `recorded SCENARIO [NUMBER]` makes the records that the tests of the recorders read back.

mod heads;
mod messages;
mod race;
mod requests;
mod spans;
mod values;

use tracegate::{Categories, emit, trace_event};

#[derive(Categories)]
enum Dev {
    #[trace(default)]
    Data,
    #[trace(default, label = "send pointers")]
    Send,
    #[trace(default)]
    Compute,
}

#[trace_event(Dev::Data)]
struct Tick<'a> {
    worker: u64,
    seq: u64,
    pad: &'a str,
}

/// Three threads emit `count` ticks each, of uneven size.
fn ticks(count: u64) {
    let work = move |worker| {
        for seq in 0..count {
            emit!(Tick { worker, seq, pad: &"................"[..seq as usize % 17] });
            if seq == 0 {
                println!("running");
            }
            if count == u64::MAX && seq % 64 == 0 {
                std::thread::sleep(std::time::Duration::from_micros(100));
            }
        }
    };
    let barrier = std::sync::Barrier::new(3);
    std::thread::scope(|scope| {
        for worker in 0..3 {
            let barrier = &barrier;
            scope.spawn(move || {
                work(worker);
                barrier.wait();
            });
        }
    });
}

fn main() {
    let mut arguments = std::env::args().skip(1);
    let scenario = arguments.next().unwrap();
    let number = arguments.next().map_or(0, |number| number.parse().unwrap());
    match scenario.as_str() {
        "ticks" => ticks(number),
        "forever" => ticks(u64::MAX),
        "types" => values::of_every_type(),
        "random" => values::at_random(number),
        "heads" => heads::of_every_shape(),
        "huge" => values::huge(),
        "awkward" => values::awkward(),
        "messages" => messages::at_random(number),
        "race" => race::until_killed(),
        "sample" => values::sample(),
        "requests" => requests::served(number as u32),
        "distinct" => requests::distinct(number as u32),
        "overlapping" => requests::overlapping(),
        "stages" => spans::stages(),
        "wide" => spans::wide(),
        "nesting" => spans::nesting(),
        "nesting-panic" => spans::nesting_then(|| panic!("the program's own")),
        "nesting-exit" => spans::nesting_then(|| std::process::exit(3)),
        _ => panic!("no such scenario"),
    }
    tracegate::dump();
}
