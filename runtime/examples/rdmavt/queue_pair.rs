//! The sending half of a reliable connection.

use crate::completions::CompletionQueue;
use crate::events::{Dev, QpHash, RnrTimer, RvtPostOneWr, RvtQpSendCompletion, RvtRcTimeout};
use crate::events::{RvtQpinsert, RvtQpremove, RvtRnrnakAdd, RvtRnrnakStop, RvtRnrnakTimeout};
use std::ops::Range;
use std::ptr;
use tracegate::emit;

const BUCKETS: u32 = 23;
const DEPTH: usize = 8;
const MTU: usize = 1024;
const RELIABLE: u8 = 2;
const SIGNALED: u32 = 0x2;
const WAITING_FOR_RECEIVER: u32 = 0x200;

pub struct QueuePair {
    dev: Dev,
    qpn: u32,
    flags: u32,
    next_psn: u32,
    back_off_us: u32,
    unacknowledged: Vec<Work>,
}

struct Work {
    wr_id: u64,
    opcode: u8,
    psn: u32,
    length: usize,
}

impl QueuePair {
    pub fn new(dev: Dev, qpn: u32) -> Self {
        let unacknowledged = Vec::with_capacity(DEPTH);
        let pair = Self { dev, qpn, flags: 0, next_psn: 0x10, back_off_us: 0, unacknowledged };
        emit!(RvtQpinsert(pair.hash()));
        pair
    }

    pub fn post(&mut self, wr_id: u64, opcode: u8, pieces: &[Range<usize>]) {
        let length: usize = pieces.iter().map(Range::len).sum();
        let (psn, head) = (self.next_psn, self.unacknowledged.len());
        self.next_psn += length.div_ceil(MTU).max(1) as u32;
        self.unacknowledged.push(Work { wr_id, opcode, psn, length });
        emit!(RvtPostOneWr {
            dev: self.dev,
            wqe: ptr::from_ref(&self.unacknowledged[head]).cast(),
            wr_id,
            send_flags: SIGNALED,
            qpn: self.qpn,
            qpt: RELIABLE,
            psn,
            lpsn: self.next_psn - 1,
            ssn: head as u32 + 1,
            length,
            opcode,
            size: DEPTH,
            avail: DEPTH - self.unacknowledged.len(),
            head,
            last: 0,
            pid: std::process::id(),
            num_sge: pieces.len(),
            wr_num_sge: pieces.len(),
        });
    }

    pub fn back_off(&mut self, microseconds: u32) {
        self.flags |= WAITING_FOR_RECEIVER;
        self.back_off_us = microseconds;
        emit!(RvtRnrnakAdd(self.timer()));
    }

    pub fn end_back_off(&mut self) {
        emit!(RvtRnrnakTimeout(self.timer()));
        self.flags &= !WAITING_FOR_RECEIVER;
    }

    pub fn cancel_back_off(&mut self) {
        emit!(RvtRnrnakStop(self.timer()));
        self.flags &= !WAITING_FOR_RECEIVER;
    }

    pub fn retransmit(&self) {
        let Some(oldest) = self.unacknowledged.first() else { return };
        emit!(RvtRcTimeout {
            dev: self.dev,
            qpn: self.qpn,
            s_flags: self.flags,
            psn: oldest.psn,
            s_psn: self.next_psn,
            s_next_psn: self.next_psn,
            s_sending_psn: oldest.psn,
            sending_hpsn: self.next_psn - 1,
            r_psn: 0,
        });
    }

    pub fn acknowledge_all(&mut self, completions: &mut CompletionQueue) {
        for (idx, work) in self.unacknowledged.iter().enumerate() {
            emit!(RvtQpSendCompletion {
                dev: self.dev,
                qpn: self.qpn,
                qpt: RELIABLE,
                wqe: ptr::from_ref(work).cast(),
                idx,
                wr_id: work.wr_id,
                length: work.length,
                ssn: idx as u32 + 1,
                opcode: work.opcode,
                send_flags: SIGNALED,
            });
            completions.enter(self.qpn, work.wr_id, work.opcode, work.length);
        }
        self.unacknowledged.clear();
    }

    fn hash(&self) -> QpHash {
        QpHash { dev: self.dev, qpn: self.qpn, bucket: self.qpn % BUCKETS }
    }

    fn timer(&self) -> RnrTimer {
        let Self { dev, qpn, flags: s_flags, back_off_us: timeout, .. } = *self;
        RnrTimer { dev, qpn, hrtimer: &self.back_off_us, s_flags, timeout }
    }
}

impl Drop for QueuePair {
    fn drop(&mut self) {
        emit!(RvtQpremove(self.hash()));
    }
}
