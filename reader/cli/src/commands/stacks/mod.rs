//! `tracegate stacks`: the spans that are open at the end of a trace, for each thread.

mod print;
mod threads;

use crate::common::input::{ClockChoice, Input};
use crate::common::moment::end_of;
use crate::common::status::Status;
use crate::common::window::{Incomplete, Step, Window};
use anyhow::Result;
use clap::Args;
use std::time::SystemTime;
use threads::{Stack, Threads};
use tracegate_ctf::life::{Life, State};
use tracegate_reader::{Process, Trace};

const EXAMPLES: &str = "\
Examples:
  tracegate stacks run               where each thread is now, or was when the program ended
  tracegate stacks run --until 1.5s  where each was at that time";

/// Print the spans that are open at the end, or at --until
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Stacks {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    clock: ClockChoice,
}

impl Stacks {
    pub fn run(&self, status: &Status) -> Result<()> {
        let trace = self.input.open(status)?;
        let by_cycle = self.clock.is_by_cycle(&trace);
        let window =
            Window::new(&self.input.selection, &trace, by_cycle, Incomplete::Keep, status)?;
        status.expect_bytes(trace.size());
        let mut threads = Threads::new(by_cycle);
        window.read(true, |step| {
            if let Step::Record(record, process) = step {
                threads.add(record, process);
            }
        })?;
        let stacks = threads.stacks(window.until.unwrap_or_else(|| last_moment(&trace)));
        if stacks.is_empty() {
            status.notice("no span is open");
        }
        let was_killed = |stack: &Stack<'_>| {
            let life = trace.processes()[stack.process].stored_life();
            life.is_some_and(|life| matches!(life.state, State::Killed | State::Unknown))
        };
        if window.until.is_none() && !by_cycle && stacks.iter().any(was_killed) {
            status.notice(
                "the time of the kill is not stored, so the spans may be older than this says",
            );
        }
        status.print(print::print(&stacks, &trace, by_cycle).as_bytes())
    }
}

/// The time since 1970 at which the trace ends, which is now if its program is running.
fn last_moment(trace: &Trace) -> u64 {
    let end = |life: Life| match life.state {
        State::Running => SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos() as u64,
        _ => life.ended.wrapping_add(life.wall_offset),
    };
    let ends = trace.processes().iter().filter_map(Process::stored_life).map(end);
    ends.fold(end_of(trace).as_nanos() as u64, u64::max)
}
