//! What can be traced. `TRACEGATE=help` prints the doc comments.

use crate::cache::Op;
use tracegate::{Categories, trace_event};

#[derive(Categories)]
#[trace(line = "sim")]
pub enum L2 {
    /// The simulation as a whole.
    Run,
    /// Every request, with its result.
    Access,
    /// Fetching a line from memory after a miss.
    Fill,
    /// Lines that make room for others.
    Evict,
    /// Requests as they arrive, and their responses.
    Port,
}

#[trace_event(L2::Port, "request {id}: {op} {address:#x}")]
pub struct Request {
    pub id: u64,
    pub op: Op,
    pub address: u64,
}

#[trace_event(L2::Port, "response {id}: {address:#x}")]
pub struct Response {
    pub id: u64,
    pub address: u64,
}

#[trace_event(L2::Access, "{op} {address:#x} size {size} hit {hit}")]
pub struct Access {
    pub op: Op,
    pub address: u64,
    pub size: u32,
    pub hit: bool,
}

#[trace_event(L2::Evict, "line {address:#x} dirty {dirty}")]
pub struct Evict {
    pub address: u64,
    pub dirty: bool,
}
