//! The examples, run as a user runs them. The faults that these tests rule out are those of the C
//! facilities that the examples replace.

mod btl;
mod gpgpusim;
mod ipath;
mod l2sim;
mod l2sim_input;
mod offload;
mod pattern;
mod rdmavt;
mod removed;

// Two modules of `offload`, to be given replies that its device never sends.
#[allow(dead_code)]
#[path = "../../../runtime/examples/offload/errors.rs"]
mod errors;
#[allow(dead_code)]
#[path = "../../../runtime/examples/offload/stages.rs"]
mod stages;
