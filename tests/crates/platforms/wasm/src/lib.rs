//! Traces on bare WebAssembly, which has no clock, files or streams.

use tracegate::{Capture, span, trace};

/// Returns the number of records that were captured. It traps if the ring has lost one.
#[unsafe(no_mangle)]
extern "C" fn captured() -> usize {
    tracegate::configure("all").unwrap();
    tracegate::set_output("ring, summary").unwrap();
    let capture = Capture::start("all").unwrap();
    for round in 0..10 {
        let _span = span!(name = "round");
        trace!("round {round}");
    }
    tracegate::dump();
    assert_eq!(tracegate::lost(), 0);
    capture.records().len()
}
