//! A processor whose records are numbered, for the tests of triggers. They include this file too.

use tracegate::{Categories, emit, span, trace, trace_event};

#[derive(Categories)]
pub enum Cpu {
    Exec,
    #[trace(severity = warn)]
    Fault,
    Mem,
    Irq,
}

#[trace_event(Cpu::Exec, "r{pc}")]
pub struct Retire {
    pub pc: u64,
}

#[trace_event(Cpu::Fault, "trap{cause}")]
pub struct Trap {
    pub cause: u64,
}

/// Each step is a memory access and a retirement. Each tenth then traps, with its number of tens as
/// the cause.
pub fn run(steps: u64) {
    for pc in 1..=steps {
        trace!(Cpu::Mem, cycle = pc, "m{pc}");
        emit!(unit = pc % 4, cycle = pc, Retire { pc });
        if pc % 10 == 0 {
            emit!(Trap { cause: pc / 10 });
        }
    }
}

pub fn run_on_four_threads(steps: u64) {
    std::thread::scope(|scope| (0..4).for_each(|_| _ = scope.spawn(|| run(steps))));
}

pub fn interrupt() {
    for line in 1..=3 {
        trace!(Cpu::Irq, once, unit = line, "raised {line}");
        let _span = span!(Cpu::Irq, name = "handler", fields(line));
        run(1);
    }
}
