//! `scenes NAME [NUMBER…]` makes the records that the tests of the tool read.

use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::task::{Context, Poll, Waker};
use std::thread;
use std::time::Duration;
use tracegate::{Categories, TraceValue, emit, span, trace, trace_event};

#[derive(Categories)]
#[trace(line = "{message}")]
enum Cpu {
    Core,
    Rare,
}

#[trace_event(Cpu::Core, "{n}")]
struct Step {
    n: u64,
}

#[trace_event(Cpu::Rare, "trap {cause}")]
struct Trap {
    cause: u8,
}

#[derive(TraceValue)]
struct Port {
    id: u8,
    lanes: Vec<u16>,
}

#[trace_event(Cpu::Core)]
struct State {
    regs: [u32; 3],
    port: Port,
    load: f64,
}

/// Fields that are awkward as columns.
#[trace_event(Cpu::Core)]
struct Awkward {
    time: u8,
    time_: u8,
    port: Option<Port>,
    gaps: Vec<i8>,
    wide: Vec<u128>,
}

#[trace_event(Cpu::Core, fields(n), ret)]
fn double(n: u64) -> u64 {
    emit!(Step { n });
    2 * n
}

#[trace_event(Cpu::Core)]
async fn task() {
    double(1);
}

/// A span that lasts for two polls.
#[trace_event(Cpu::Rare)]
async fn request() {
    let mut is_first = true;
    poll_fn(|_| if std::mem::take(&mut is_first) { Poll::Pending } else { Poll::Ready(()) }).await;
}

#[trace_event(Cpu::Core, fields(value))]
fn generic<T: TraceValue>(value: T) {}

fn main() {
    let name = std::env::args().nth(1).unwrap();
    let numbers = Vec::from_iter(std::env::args().skip(2).map(|it| it.parse::<u64>().unwrap()));
    match (&*name, &numbers[..]) {
        // A trap follows each of the steps that are named.
        ("steps", [count, traps @ ..]) => (0..*count).for_each(|n| {
            emit!(cycle = n, Step { n });
            if traps.contains(&n) {
                emit!(cycle = n, Trap { cause: n as u8 });
            }
        }),
        ("plain", [count]) => (0..*count).for_each(|n| emit!(Step { n })),
        // Each number is a step, on the unit of its tens.
        ("units", steps) => steps.iter().for_each(|&n| emit!(unit = n / 10, Step { n })),
        ("threads", steps) => take_turns(steps),
        // Three threads make the same steps, without waiting for each other.
        ("race", [count]) => {
            // A thread that ended early would hand its stream to one that began late.
            let all_done = std::sync::Barrier::new(3);
            let run = || {
                (0..*count).for_each(|n| emit!(cycle = n / 50, Step { n }));
                all_done.wait();
            };
            thread::scope(|scope| (0..3).for_each(|_| _ = scope.spawn(run)));
        }
        ("slow", [count]) => (0..*count).for_each(|n| {
            emit!(Step { n });
            thread::sleep(Duration::from_millis(2));
        }),
        // Each line of stdin is a step.
        ("echo", []) => std::io::stdin().lines().for_each(|line| {
            emit!(Step { n: line.unwrap().parse().unwrap() });
            tracegate::flush();
        }),
        ("panic", []) => {
            emit!(Step { n: 0 });
            panic!("the scene asks for it");
        }
        ("directed", []) => follow_directions(),
        ("crowd", [threads, count]) => crowd(*threads, *count),
        ("relay", [threads, count]) => (0..*threads).for_each(|own| {
            let run = || (0..*count).for_each(|n| emit!(cycle = n, Step { n: own * count + n }));
            thread::scope(|scope| scope.spawn(run).join().unwrap());
        }),
        ("handover", [count]) => hand_over(*count),
        ("flood", [count]) => {
            (0..*count).for_each(|n| emit!(Step { n }));
            println!("{}", tracegate::lost());
        }
        ("calls", [count]) => {
            let _all = span!(Cpu::Rare);
            (0..*count).for_each(|n| _ = double(n));
        }
        ("state", [reg, lane]) => {
            let port = Port { id: 1, lanes: vec![4, *lane as u16] };
            emit!(State { regs: [0, *reg as u32, 0], port, load: f64::NAN });
        }
        ("note", [n]) => trace!(Cpu::Core, "note {n}\x1b[2J\nforged"),
        ("task", []) => _ = pin!(task()).poll(&mut Context::from_waker(Waker::noop())),
        ("awkward", []) => awkward(),
        _ => panic!("no such scene"),
    }
}

/// Two threads with no name make the steps in this order: the first thread those below 10. A step's
/// cycle is its last digit.
fn take_turns(steps: &[u64]) {
    let barrier = std::sync::Barrier::new(2);
    thread::scope(|scope| {
        for own in 0..2 {
            let barrier = &barrier;
            scope.spawn(move || {
                for &n in steps {
                    if n / 10 == own {
                        emit!(cycle = n % 10, Step { n });
                        thread::sleep(Duration::from_millis(1));
                    }
                    barrier.wait();
                }
            });
        }
    });
}

/// Makes the record that each line of stdin names, and then answers with an empty line.
fn follow_directions() {
    let mut spans = Vec::new();
    for line in std::io::stdin().lines().map(Result::unwrap) {
        let (word, cycle) = line.split_once(' ').unwrap_or((&line, "0"));
        let cycle: u64 = cycle.parse().unwrap();
        match word {
            "enter" => spans.push(span!(Cpu::Rare)),
            "exit" => drop(spans.pop()),
            "step" => emit!(cycle = cycle, Step { n: 1 }),
            "trap" => emit!(cycle = cycle, Trap { cause: 1 }),
            _ => panic!("no such direction"),
        }
        println!();
    }
}

/// All the threads are alive at once, and each makes a step in each cycle.
fn crowd(threads: u64, cycles: u64) {
    let barrier = &std::sync::Barrier::new(threads as usize);
    thread::scope(|scope| {
        for own in 0..threads {
            scope.spawn(move || {
                for cycle in 0..cycles {
                    emit!(cycle = cycle, Step { n: own });
                    if cycle == 0 {
                        barrier.wait();
                    }
                }
            });
        }
    });
}

/// Ten spans begin on this thread and end on another, which then makes `count` steps. One more span
/// begins afterwards, and never ends.
fn hand_over(count: u64) {
    fn poll(future: &mut Pin<Box<impl Future>>) {
        _ = future.as_mut().poll(&mut Context::from_waker(Waker::noop()));
    }
    let mut requests = Vec::from_iter((0..10).map(|_| Box::pin(request())));
    requests.iter_mut().for_each(poll);
    emit!(Trap { cause: 1 });
    thread::scope(|scope| {
        scope.spawn(|| {
            requests.iter_mut().for_each(poll);
            (0..count).for_each(|n| emit!(Step { n }));
        });
    });
    emit!(Trap { cause: 2 });
    let mut hung = Box::pin(request());
    poll(&mut hung);
    std::mem::forget(hung);
}

fn awkward() {
    let port = Some(Port { id: 7, lanes: vec![1, 2] });
    emit!(Awkward { time: 1, time_: 2, port, gaps: vec![0, -1], wide: vec![1 << 64] });
    emit!(Awkward { time: 3, time_: 4, port: None, gaps: vec![], wide: vec![] });
    generic(200_u8);
    generic(-1_i8);
    std::mem::forget(span!(Cpu::Rare));
}
