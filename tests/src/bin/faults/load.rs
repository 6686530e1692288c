//! Many threads.

use crate::reentry::ALLOCATED;
use crate::{Job, steps};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use tracegate::Categories;

/// Four at a time, of three steps each. Memory must stay as the first few left it.
pub fn short_threads(count: u64) {
    let mut early = 0;
    for first in (0..count).step_by(4) {
        let workers = [0, 1, 2, 3].map(|offset| thread::spawn(move || steps(first + offset, 3)));
        workers.into_iter().for_each(|worker| worker.join().unwrap());
        // By then, buffers have reached their full size.
        if first == count / 8 * 4 {
            early = ALLOCATED.load(Relaxed);
        }
    }
    println!("grew {}", ALLOCATED.load(Relaxed).saturating_sub(early));
}

/// Runs `meddle` over and over, while eight threads emit `count` steps between them.
fn under_load(count: u64, mut meddle: impl FnMut(u64)) {
    let workers: Vec<_> =
        (0..8).map(|worker| thread::spawn(move || steps(worker, count / 8))).collect();
    (0..).take_while(|_| !workers.iter().all(|worker| worker.is_finished())).for_each(&mut meddle);
    workers.into_iter().for_each(|worker| worker.join().unwrap());
}

pub fn dump_under_load(count: u64) {
    under_load(count, |_| tracegate::dump());
    tracegate::dump();
}

/// The files go to the current folder.
pub fn reconfigure(count: u64) {
    let specs = [
        "job",
        "job[seq & 0xff && seq < 300]",
        "none",
        "step[worker == 3 && check < 3001009]",
        "job[unit == 1]",
    ];
    let outputs = [
        "ring[last=64K]",
        "text:steps.txt[buffered, only='job[seq < 2000]'], ring[last=64K]",
        "jsonl:steps.jsonl[only='job[text == abc && seq < 20000]']",
        "",
        "chrome:steps.json[only='job[seq < 500]'], summary:/dev/null",
        "ctf:trace[last=16K]",
    ];
    let (mut early_peak, mut late_peak, mut ctf_runs) = (0, 0, 0);
    under_load(count, |round| {
        let list = outputs[round as usize % outputs.len()];
        // Each opening of `ctf` makes a folder.
        ctf_runs += u64::from(list.starts_with("ctf"));
        tracegate::set_output(if list.starts_with("ctf") && ctf_runs > 20 { "" } else { list })
            .unwrap();
        tracegate::configure(specs[round as usize % specs.len()]).unwrap();
        if round % 7 == 0 {
            Job::set_mask(Job::ALL);
            tracegate::flush();
        }
        let peak =
            if crate::EMITTED.load(Relaxed) < count / 2 { &mut early_peak } else { &mut late_peak };
        *peak = ALLOCATED.load(Relaxed).max(*peak);
        thread::sleep(std::time::Duration::from_micros(200));
    });
    println!("grew {}", late_peak.saturating_sub(early_peak));
}

/// One thread keeps resolving a site's gate while another changes what it should say, and looks.
pub fn gates(count: u64) {
    let is_on = || tracegate::enabled!(Job::Work);
    let done = AtomicBool::new(false);
    thread::scope(|scope| {
        scope.spawn(|| {
            while !done.load(Relaxed) {
                is_on();
            }
        });
        let out_of_step = (0..count).map(|round| round % 2 == 0).filter(|on| {
            Job::set_mask(if *on { Job::ALL } else { !Job::ALL });
            (0..20).any(|_| is_on() != *on)
        });
        let out_of_step = out_of_step.count();
        done.store(true, Relaxed);
        assert_eq!(out_of_step, 0);
    });
}
