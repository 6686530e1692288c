//! Work that should grow no faster than `count`. Milliseconds for all of it.

use super::{device, emit_access, start, timed};
use std::path::Path;
use std::sync::Barrier;

pub fn run(case: &str, count: u64, folder: &Path) -> f64 {
    let milliseconds = |work: &dyn Fn()| timed(1_000_000, work);
    let threads_at_once = |count| {
        let barrier = Barrier::new(count as usize);
        std::thread::scope(|scope| {
            for seq in 0..count {
                let barrier = &barrier;
                scope.spawn(move || {
                    emit_access(seq, device());
                    barrier.wait();
                });
            }
        });
    };
    match case {
        "directives" => {
            start("", "ring");
            let spec: String =
                (0..count).map(|line| format!("mod.rs:1-{} ", 1000 + line)).collect();
            milliseconds(&|| {
                tracegate::configure(&spec).unwrap();
                emit_access(0, device());
            })
        }
        "threads at once, into ring" => {
            start("sim", "ring[last=64K]");
            milliseconds(&|| {
                threads_at_once(count);
                assert_eq!(crate::arrival::dump(folder).lines().count() as u64, count);
            })
        }
        "threads in turn, into ctf" => {
            start("sim", &format!("ctf:{}/trace", folder.display()));
            let milliseconds = milliseconds(&|| (0..count).for_each(|_| threads_at_once(1)));
            assert_eq!(tracegate::lost(), 0);
            milliseconds
        }
        _ => panic!("no such case"),
    }
}
