//! The six groups and their 18 events.

use tracegate::{Categories, TraceValue, trace_event};

#[derive(Categories)]
#[trace(line = "ftrace")]
pub enum Rvt {
    /// The driver as a whole.
    #[trace(name = "rvt")]
    Driver,
    /// Queue pairs and their timers.
    Qp,
    /// Posting and completing sends.
    Tx,
    /// Memory regions.
    Mr,
    /// Completion queues.
    Cq,
    /// Reliable connections.
    Rc,
}

/// Every event starts with this. A filter tests it as `dev.name`.
#[derive(TraceValue, Clone, Copy)]
#[trace("[{name}]")]
pub struct Dev {
    pub name: &'static str,
}

#[derive(TraceValue)]
#[allow(non_camel_case_types, clippy::upper_case_acronyms, reason = "as the verbs spell them")]
pub enum RequestOpcode {
    RDMA_WRITE = 0,
    RDMA_WRITE_WITH_IMM = 1,
    SEND = 2,
    SEND_WITH_IMM = 3,
    RDMA_READ = 4,
}

#[derive(TraceValue)]
#[allow(non_camel_case_types, clippy::upper_case_acronyms, reason = "as the verbs spell them")]
pub enum CompletionOpcode {
    SEND = 0,
    RDMA_WRITE = 1,
    RDMA_READ = 2,
    RECV = 128,
}

#[trace_event(Rvt::Driver, "{dev}: {msg}")]
pub struct RvtDbg<'a> {
    pub dev: Dev,
    pub msg: &'a str,
}

// A class is a group of fields with a format. Each event that wraps it has a switch of its own.
#[derive(TraceValue)]
#[trace("{dev} qpn {qpn:#x} bucket {bucket}")]
pub struct QpHash {
    pub dev: Dev,
    pub qpn: u32,
    pub bucket: u32,
}

#[trace_event(Rvt::Qp)]
pub struct RvtQpinsert(pub QpHash);
#[trace_event(Rvt::Qp)]
pub struct RvtQpremove(pub QpHash);

#[derive(TraceValue)]
#[trace("{dev} qpn {qpn:#x} hrtimer 0x{hrtimer:016x} s_flags {s_flags:#x} timeout {timeout} us")]
pub struct RnrTimer {
    pub dev: Dev,
    pub qpn: u32,
    pub hrtimer: *const u32,
    pub s_flags: u32,
    pub timeout: u32,
}

#[trace_event(Rvt::Qp)]
pub struct RvtRnrnakAdd(pub RnrTimer);
#[trace_event(Rvt::Qp)]
pub struct RvtRnrnakTimeout(pub RnrTimer);
#[trace_event(Rvt::Qp)]
pub struct RvtRnrnakStop(pub RnrTimer);

#[trace_event(
    Rvt::Tx,
    "{dev} wqe {wqe:016x} wr_id {wr_id:x} send_flags {send_flags:x} qpn {qpn:x} qpt {qpt} \
     psn {psn:x} lpsn {lpsn:x} ssn {ssn:x} length {length} opcode {opcode:#04x},{opcode} \
     size {size} avail {avail} head {head} last {last} pid {pid} num_sge {num_sge} \
     wr_num_sge {wr_num_sge}"
)]
pub struct RvtPostOneWr {
    pub dev: Dev,
    pub wqe: *const (),
    pub wr_id: u64,
    pub send_flags: u32,
    pub qpn: u32,
    pub qpt: u8,
    pub psn: u32,
    pub lpsn: u32,
    pub ssn: u32,
    pub length: usize,
    #[trace(symbolic = RequestOpcode)]
    pub opcode: u8,
    pub size: usize,
    pub avail: usize,
    pub head: usize,
    pub last: usize,
    pub pid: u32,
    pub num_sge: usize,
    pub wr_num_sge: usize,
}

#[trace_event(
    Rvt::Tx,
    "{dev} qpn {qpn:#x} qpt {qpt} wqe {wqe:016x} idx {idx} wr_id {wr_id:x} length {length} \
     ssn {ssn} opcode {opcode:x} send_flags {send_flags:x}"
)]
pub struct RvtQpSendCompletion {
    pub dev: Dev,
    pub qpn: u32,
    pub qpt: u8,
    pub wqe: *const (),
    pub idx: usize,
    pub wr_id: u64,
    pub length: usize,
    pub ssn: u32,
    #[trace(symbolic = RequestOpcode)]
    pub opcode: u8,
    pub send_flags: u32,
}

#[derive(TraceValue)]
#[trace(
    "{dev} lkey {lkey:x} iova {iova:x} user_base {user_base:x} mr_len {mr_len} vaddr {vaddr:x} \
     page {page:016x} m {m} n {n} len {len} off {off}"
)]
pub struct Segment {
    pub dev: Dev,
    pub lkey: u32,
    pub iova: u64,
    pub user_base: *const u8,
    pub mr_len: usize,
    pub vaddr: *const u8,
    pub page: *const u8,
    pub m: usize,
    pub n: usize,
    pub len: usize,
    pub off: usize,
}

#[trace_event(Rvt::Mr)]
pub struct RvtMrPageSeg(pub Segment);
#[trace_event(Rvt::Mr)]
pub struct RvtMrFmrSeg(pub Segment);
#[trace_event(Rvt::Mr)]
pub struct RvtMrUserSeg(pub Segment);

#[derive(TraceValue)]
#[trace(
    "{dev} mr {mr:016x} sge {sge:016x} isge {isge:016x} vaddr {vaddr:016x} ivaddr {ivaddr:x} \
     lkey {lkey:x} sge_length {sge_length} length {length} ilength {ilength} m {m} n {n} \
     user {user}"
)]
pub struct Gather {
    pub dev: Dev,
    pub mr: *const (),
    pub sge: *const (),
    pub isge: *const (),
    pub vaddr: *const u8,
    pub ivaddr: u64,
    pub lkey: u32,
    pub sge_length: usize,
    pub length: usize,
    pub ilength: usize,
    pub m: usize,
    pub n: usize,
    pub user: u8,
}

#[trace_event(Rvt::Mr)]
pub struct RvtSgeAdjacent(pub Gather);
#[trace_event(Rvt::Mr)]
pub struct RvtSgeNew(pub Gather);

#[trace_event(
    Rvt::Mr,
    "{dev} ibmr_iova {ibmr_iova:x} iova {iova:x} user_base {user_base:x} length {length:x} \
     sg_nents {sg_nents} sg_offset {sg_offset}"
)]
pub struct RvtMapMrSg {
    pub dev: Dev,
    pub ibmr_iova: u64,
    pub iova: u64,
    pub user_base: *const u8,
    pub length: usize,
    pub sg_nents: usize,
    pub sg_offset: u32,
}

#[trace_event(
    Rvt::Cq,
    "{dev} user cq {user} cqe {cqe} comp_vector {comp_vector} comp_vector_cpu {comp_vector_cpu} \
     flags {flags:x}"
)]
pub struct RvtCreateCq {
    pub dev: Dev,
    pub user: bool,
    pub cqe: usize,
    pub comp_vector: i32,
    pub comp_vector_cpu: i32,
    pub flags: u32,
}

#[derive(TraceValue, Clone, Copy)]
#[trace(
    "{dev} idx {idx} wr_id {wr_id:x} status {status} opcode {opcode:d},{opcode} length {length} \
     qpn {qpn:x} flags {flags:x} imm {imm:x}"
)]
pub struct Completion {
    pub dev: Dev,
    pub idx: usize,
    pub wr_id: u64,
    pub status: u32,
    #[trace(symbolic = CompletionOpcode)]
    pub opcode: u8,
    pub length: usize,
    pub qpn: u32,
    pub flags: u32,
    pub imm: u32,
}

#[trace_event(Rvt::Cq)]
pub struct RvtCqEnter(pub Completion);
#[trace_event(Rvt::Cq)]
pub struct RvtCqPoll(pub Completion);

#[trace_event(
    Rvt::Rc,
    "{dev} qpn {qpn:#x} s_flags {s_flags:#x} psn {psn:#x} s_psn {s_psn:#x} \
     s_next_psn {s_next_psn:#x} s_sending_psn {s_sending_psn:#x} sending_hpsn {sending_hpsn:#x} \
     r_psn {r_psn:#x}"
)]
pub struct RvtRcTimeout {
    pub dev: Dev,
    pub qpn: u32,
    pub s_flags: u32,
    pub psn: u32,
    pub s_psn: u32,
    pub s_next_psn: u32,
    pub s_sending_psn: u32,
    pub sending_hpsn: u32,
    pub r_psn: u32,
}
