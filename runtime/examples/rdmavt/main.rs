//! Typed events in the manner of Linux's RDMA verbs transport, in the layout of ftrace.
//!
//! ```text
//! cargo run --example rdmavt
//! TRACEGATE='none rvt:rvt_qp*' cargo run --example rdmavt
//! TRACEGATE='none rvt:cq[opcode == SEND]' cargo run --example rdmavt
//! ```

mod completions;
mod events;
mod memory;
mod queue_pair;

use completions::CompletionQueue;
use events::{Dev, RequestOpcode, RvtDbg};
use memory::{Origin, Region};
use queue_pair::QueuePair;
use tracegate::{Defaults, SpecError, emit};

/// An opcode that this driver has no name for.
const VENDOR_OPCODE: u8 = 0x20;

fn main() -> Result<(), SpecError> {
    Defaults::new().spec("rvt").init()?;
    let dev = Dev { name: "hfi1_0" };
    emit!(RvtDbg { dev, msg: "registered" });

    let buffer = [0; 4096];
    let region = Region::register(dev, 0x100, &buffer, Origin::User);
    Region::register(dev, 0x200, &buffer, Origin::Fast);
    Region::register(dev, 0x300, &buffer, Origin::Pages);

    let mut completions = CompletionQueue::new(dev, 16);
    let mut pair = QueuePair::new(dev, 0x1a);
    pair.post(0xa1, RequestOpcode::SEND as u8, &region.gather(&[0..1024, 1024..3000]));
    pair.post(0xa2, VENDOR_OPCODE, &[]);

    // The peer is twice not ready, and then an acknowledgement is lost.
    pair.back_off(640);
    pair.end_back_off();
    pair.back_off(1280);
    pair.cancel_back_off();
    pair.retransmit();
    pair.acknowledge_all(&mut completions);

    let bytes: usize = std::iter::from_fn(|| completions.poll()).map(|done| done.length).sum();
    println!("sent {bytes} bytes");
    Ok(())
}
