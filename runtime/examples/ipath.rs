//! A debug mask in the manner of Linux's InfiniPath driver.
//!
//! ```text
//! cargo run --example ipath
//! INFINIPATH_DEBUG=0x83 cargo run --example ipath
//! INFINIPATH_DEBUG='info|verbosedbg' cargo run --example ipath
//! ```

use tracegate::{Categories, enabled, error, trace};

#[derive(Categories)]
#[trace(env = "INFINIPATH_DEBUG", line = "ib_ipath: {function}: {message}")]
enum Ipath {
    /// What an administrator wants to know.
    #[trace(default, severity = info)]
    Info = 0x1,
    /// What a developer wants to know.
    Dbg = 0x2,
    /// Samples of the traffic.
    TrSample = 0x8,
    /// Every step.
    #[trace(alias = "verbosedbg")]
    VerbDbg = 0x40,
    /// Every packet.
    PktDbg = 0x80,
    /// Processes that open and close the device.
    ProcDbg = 0x100,
    /// Mapping memory.
    MmDbg = 0x200,
    /// The bytes of damaged packets.
    ErrPktDbg = 0x400,
    /// Sends from user space.
    UserSend = 0x1000,
    /// Sends from the kernel.
    KernelSend = 0x2000,
    /// Ethernet packets.
    EPktDbg = 0x4000,
    /// The Ethernet layer.
    #[trace(name = "ipath_dbg")]
    EtherDbg = 0x1_0000,
    /// Its warnings.
    #[trace(name = "ipath_warn", severity = warn)]
    EtherWarn = 0x2_0000,
    /// Its errors.
    #[trace(name = "ipath_err", severity = error)]
    EtherErr = 0x4_0000,
    /// Its packet dumps.
    #[trace(name = "ipath_pd")]
    EtherDump = 0x8_0000,
    /// Its address table.
    #[trace(name = "ipath_table")]
    EtherTable = 0x10_0000,
    /// Every step of link training.
    LinkVerbDbg = 0x20_0000,
}

fn main() {
    bring_link_up();
    receive(&[0x10, 0x20, 0x30]);
    if !receive(&[0x10, 0x20, 0xff]) {
        // Look closer at the next one, as an administrator would through the module's parameter.
        Ipath::set_mask(Ipath::mask() | Ipath::ErrPktDbg);
        trace!(Ipath::Info, "the debug mask is now {:#x}", Ipath::mask().bits());
    }
    receive(&[0x11, 0x22, 0xff]);
}

fn bring_link_up() {
    trace!(Ipath::Dbg, "resetting the chip");
    for state in ["polling", "training"] {
        trace!(Ipath::VerbDbg | Ipath::LinkVerbDbg, "the link is {state}");
    }
    trace!(Ipath::Info, "the link is up with LID {:#x}", 0x1a);
}

/// A packet ends with the sum of its other bytes.
fn receive(packet: &[u8]) -> bool {
    trace!(Ipath::PktDbg, "{} bytes", packet.len());
    let Some((sum, payload)) = packet.split_last() else { return false };
    let is_intact = payload.iter().fold(0, |sum, byte| byte.wrapping_add(sum)) == *sum;
    if !is_intact {
        error!(Ipath, "dropping a packet with a bad checksum");
        // With tracing compiled out, this whole branch goes.
        if enabled!(Ipath::ErrPktDbg) {
            let bytes: Vec<_> = packet.iter().map(|byte| format!("{byte:02x}")).collect();
            trace!(Ipath::ErrPktDbg, "it held {}", bytes.join(" "));
        }
    }
    is_intact
}
