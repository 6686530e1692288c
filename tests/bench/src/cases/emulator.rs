//! An emulator's step, with sites that are off and with none. Callgrind counts these.
//!
//! A site can cost more than its own instructions, by making the step too large to be inlined into
//! the loop that calls it. So the step has no attribute that would decide that.

use super::{Sim, off, start};
use std::cell::RefCell;
use std::hint::black_box;
use std::path::Path;
use tracegate::{emit, trace, trace_event};

/// How many sites an instruction of [`PROGRAM`] reaches, on average.
pub const SITES_PER_STEP: f64 = 9.0 / 5.0;

/// `lw a0, 0(a1); add a2, a2, a0; sw a2, 4(a1); bne a0, a0, 8; jal zero, -16`, for RV32I.
const PROGRAM: [u32; 5] = [0x0005_a503, 0x00a6_0633, 0x00c5_a223, 0x00a5_1463, 0xff1f_f06f];

#[trace_event(Sim::Mem, "{pc:#010x} ({insn:08x})")]
struct Retire {
    pc: u32,
    insn: u32,
}

#[trace_event(Sim::Mem, "x{reg} = {value:#x}")]
struct Writeback {
    reg: usize,
    value: u32,
}

struct Hart {
    pc: u32,
    x: [u32; 32],
    memory: [u32; 256],
}

/// Defines the step, with `$site!` around each of its sites.
macro_rules! step {
    ($name:ident, $site:ident) => {
        fn $name(hart: &mut Hart) {
            let (pc, insn) = (hart.pc, hart.memory[hart.pc as usize / 4 % 256]);
            let [rd, rs1, rs2] = [7, 15, 20].map(|at| (insn >> at) as usize & 31);
            let (a, b, top) = (hart.x[rs1], hart.x[rs2], (insn as i32 >> 20) as u32);
            hart.pc = pc.wrapping_add(4);
            match insn & 0x7f {
                0x03 => {
                    let addr = a.wrapping_add(top);
                    hart.x[rd] = hart.memory[addr as usize / 4 % 256];
                    $site!(trace!(Sim::Mem, cycle = pc, "load {addr:#x} into x{rd}"));
                }
                0x23 => {
                    let addr = a.wrapping_add(top & !31 | rd as u32);
                    hart.memory[addr as usize / 4 % 256] = b;
                    $site!(trace!(Sim::Mem, cycle = pc, "store {b:#x} at {addr:#x}"));
                }
                0x33 => {
                    hart.x[rd] = a.wrapping_add(b);
                    $site!(emit!(Writeback { reg: rd, value: hart.x[rd] }));
                }
                0x63 => {
                    $site!(trace!(Sim::Mem, "branch on {a} != {b}"));
                    if a != b {
                        hart.pc = pc.wrapping_add(top & !0x81f | rd as u32 & 30);
                    }
                }
                0x6f => {
                    hart.pc = pc.wrapping_add(top & !0xf_f801 | insn & 0xf_f000 | (top & 1) << 11)
                }
                _ => panic!("an illegal instruction"),
            }
            $site!(emit!(cycle = pc, Retire { pc, insn }));
        }
    };
}

macro_rules! kept {
    ($site:expr) => {
        $site
    };
}

macro_rules! left_out {
    ($site:expr) => {
        ()
    };
}

step!(traced_step, kept);
step!(bare_step, left_out);

pub fn run(case: &str, count: u64, _folder: &Path) -> f64 {
    start("sim:other", "stderr");
    let mut hart = Hart { pc: 0, x: [0; 32], memory: [0; 256] };
    hart.memory[..5].copy_from_slice(black_box(&PROGRAM));
    hart.x[11] = 512;
    let hart = RefCell::new(hart);
    // Each iteration runs the whole program, so that the loop around the step is the emulator's own.
    let steps = black_box(PROGRAM.len());
    macro_rules! run_with {
        ($step:ident) => {
            off::each(count / steps as u64, |_, _| {
                let hart = &mut *hart.borrow_mut();
                (0..steps).for_each(|_| $step(hart));
            })
        };
    }
    match case {
        "with no sites" => run_with!(bare_step),
        "with sites that are off" => run_with!(traced_step),
        _ => panic!("no such case"),
    }
    assert_eq!(hart.borrow().pc, 0);
    0.0
}
