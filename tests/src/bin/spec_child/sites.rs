//! A small program's subsystems and sites. The tests of the spec include this file too.

use tracegate::{Categories, emit, trace, trace_event};

/// The network card.
#[derive(Categories)]
#[trace(env = "SPEC_NIC_DEBUG")]
pub enum Nic {
    /// Link changes.
    #[trace(default, severity = info)]
    Info = 0x1,
    #[trace(alias = "debug")]
    Dbg = 0x2,
    #[trace(keep = false)]
    Gone = 0x4,
    RawPkt = 0x80,
}

#[derive(Categories)]
pub enum Rvt {
    Qp,
    Tx,
}

#[derive(Categories)]
#[trace(verbosity)]
pub enum Btl {
    Low = 1,
    Mid = 2,
    High = 10,
}

#[derive(Categories)]
#[trace(keep = false)]
pub enum Removed {
    Anything,
}

/// A queue pair was added.
#[trace_event(Rvt::Qp, "insert {qpn}")]
pub struct QpInsert {
    pub qpn: u8,
}

#[trace_event(Rvt::Qp, "remove {qpn}")]
pub struct QpRemove {
    pub qpn: u32,
}

#[trace_event(Rvt::Tx, fields(len))]
fn post(len: usize) {}

/// The line of the first site in [`run`]. The others follow, one on each line.
pub const FIRST_LINE: u32 = line!() + 4;

/// Runs every site once.
pub fn run() {
    trace!(Nic::Info, "info");
    trace!(Nic::Dbg, unit = 1, "dbg");
    trace!(Nic::RawPkt, unit = 2, cycle = 40, "pkt");
    trace!(Nic::Gone, "gone");
    trace!(Removed::Anything, "removed");
    trace!(Btl::Low, "low");
    trace!(Btl::Mid, "mid");
    trace!(Btl::High, "high");
    emit!(QpInsert { qpn: 7 });
    emit!(QpRemove { qpn: 300 });
    post(64);
    net::run();
}

mod net {
    pub fn run() {
        tracegate::trace!("net");
        wire::run();
    }

    mod wire {
        pub fn run() {
            tracegate::trace!("wire");
        }
    }
}
