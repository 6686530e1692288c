//! The most memory that the process has held, in MiB.

use super::{Sim, device, emit_access, start};
use std::path::Path;

#[tracegate::trace_event(Sim::Mem)]
struct Distinct<'a> {
    id: u64,
    group: u64,
    len: u64,
    name: &'a str,
}

/// After `count` events with an `id` and a `name` of their own, into a `hist` with these options.
pub fn keys(options: &str, count: u64, folder: &Path) -> f64 {
    std::env::set_current_dir(folder).unwrap();
    start("sim", &format!("hist:out.json[{options}]"));
    let mut name = [b'-'; 64];
    for id in 0..count {
        // These spread over all the buckets of each group.
        let len = id.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (id % 61);
        name[..8].iter_mut().zip(0..).for_each(|(it, at)| *it = b'a' + (id >> (4 * at)) as u8 % 16);
        let name = std::str::from_utf8(&name).unwrap();
        tracegate::emit!(cycle = len, Distinct { id, group: id % 49_999, len, name });
    }
    tracegate::set_output("").unwrap();
    let json = std::fs::read_to_string("out.json").unwrap();
    let has_reached = |limit| json.contains(&format!("\"{limit}\":"));
    assert!(["overflow", "evicted", "rough"].into_iter().any(has_reached), "{json}");
    peak()
}

/// After `count` events in spans of 100.
pub fn run(output: &str, count: u64, folder: &Path) -> f64 {
    std::env::set_current_dir(folder).unwrap();
    start("sim", output);
    let dev = device();
    for first in (0..count).step_by(100) {
        let _span = tracegate::span!(Sim::Other, sum(events = 100));
        (first..first + 100).for_each(|seq| emit_access(seq, dev));
    }
    tracegate::flush();
    peak()
}

/// The figure, once it is sure that nothing was lost.
pub(super) fn peak() -> f64 {
    assert_eq!(tracegate::lost(), 0);
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let peak =
        status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next());
    peak.unwrap().parse::<f64>().unwrap() / 1024.0
}
