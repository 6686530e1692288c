//! Requests and responses in simulated time.

use super::Dev;
use std::sync::mpsc;
use std::time::Duration;
use tracegate::{TraceValue, emit, set_cycle, span, trace_event};

#[derive(TraceValue, Clone, Copy)]
enum Op {
    Load,
    Store,
    Fence = 200,
}

#[derive(TraceValue)]
struct Link {
    name: &'static str,
    lane: Option<i8>,
}

#[trace_event(Dev::Data, "{op} {pc:#x}")]
struct Req {
    op: Op,
    pc: u64,
    link: Link,
    id: u32,
    len: u32,
    skew: i64,
    load: f64,
    wait: Duration,
    wide: u128,
    tag: [u8; 2],
}

#[trace_event(Dev::Data)]
struct Resp {
    ok: bool,
    id: u64,
}

/// One thread makes `count` requests, and another answers all but each 50th.
pub fn served(count: u32) {
    let (sender, receiver) = mpsc::channel();
    let server = std::thread::Builder::new().name("server".into()).spawn(|| {
        emit!(cycle = 0, Resp { ok: false, id: u64::MAX });
        for (id, cycle) in receiver {
            emit!(cycle = cycle, Resp { ok: id % 7 != 0, id });
        }
    });
    let mut state = 1_u64;
    let mut random = |below: u64| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 33) % below
    };
    for id in 0..count {
        let name = ["ib0", "a \"long\" name\nof two lines", ""][random(3) as usize];
        let request = Req {
            op: [Op::Load, Op::Load, Op::Store, Op::Fence][random(4) as usize],
            pc: 0x1000 + 4 * random(40) * random(2),
            link: Link { name, lane: [None, Some(-1), Some(3)][random(3) as usize] },
            id,
            len: (random(1 << 20) >> random(21)) as u32,
            skew: random(2000) as i64 - 1500,
            load: random(1000) as f64 / 64.0,
            wait: Duration::from_micros(random(5000)),
            wide: u128::from(random(3)) << 63,
            tag: [random(2) as u8, 9],
        };
        let cycle = 10 * u64::from(id);
        emit!(unit = random(3), cycle = cycle, request);
        if id % 50 != 49 {
            sender.send((u64::from(id), cycle + 1 + random(300) * random(3))).unwrap();
        }
    }
    drop(sender);
    server.unwrap().join().unwrap();
}

#[trace_event(Dev::Data)]
struct Distinct {
    id: u64,
    group: u64,
    len: u64,
}

/// Makes `count` records, each with a key of its own, and prints the most memory used in KiB.
pub fn distinct(count: u32) {
    for id in 0..u64::from(count) {
        let len = id.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (id % 61);
        emit!(cycle = id, Distinct { id, group: id % 100_003, len });
    }
    tracegate::set_output("").unwrap();
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
    println!("{}", peak.unwrap_or_default().trim().trim_end_matches(" kB"));
}

/// Spans on two units that nest, overlap and step back in simulated time.
pub fn overlapping() {
    let begin = |name, unit: u8, cycle: u64| {
        set_cycle(cycle);
        match name {
            "send" => span!(Dev::Send, unit = unit),
            _ => span!(Dev::Compute, unit = unit),
        }
    };
    let end = |span, cycle: u64| {
        set_cycle(cycle);
        drop(span);
    };
    let outer = begin("send", 0, 100);
    end(begin("compute", 0, 110), 120);
    let other_unit = begin("compute", 1, 115);
    let outliving = begin("compute", 0, 130);
    emit!(unit = 1, Resp { ok: true, id: 1 });
    end(outer, 150);
    end(other_unit, 160);
    end(outliving, 170);
    // This one lies across the first on the timeline, though it ran after it.
    end(begin("send", 0, 90), 105);
    let outer = begin("send", 0, 200);
    end(begin("compute", 0, 200), 205);
    end(outer, 210);
    end(begin("send", 1, 250), 240);
    emit!(unit = -1, Resp { ok: true, id: 2 });
    emit!(cycle = 1001, Resp { ok: true, id: 3 });
    let _never_ends = std::mem::ManuallyDrop::new(begin("compute", 1, 300));
}
