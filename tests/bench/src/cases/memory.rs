//! The most memory that the process has held, in MiB, after `count` events in spans of 100.

use super::{Sim, device, emit_access, start};
use std::path::Path;

pub fn run(output: &str, count: u64, folder: &Path) -> f64 {
    std::env::set_current_dir(folder).unwrap();
    start("sim", output);
    let dev = device();
    for first in (0..count).step_by(100) {
        let _span = tracegate::span!(Sim::Other, sum(events = 100));
        (first..first + 100).for_each(|seq| emit_access(seq, dev));
    }
    tracegate::flush();
    assert_eq!(tracegate::lost(), 0);
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let peak =
        status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next());
    peak.unwrap().parse::<f64>().unwrap() / 1024.0
}
