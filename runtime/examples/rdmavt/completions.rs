//! Where finished work waits for the application.

use crate::events::{Completion, CompletionOpcode, Dev, RequestOpcode};
use crate::events::{RvtCqEnter, RvtCqPoll, RvtCreateCq};
use std::collections::VecDeque;
use tracegate::emit;

pub struct CompletionQueue {
    dev: Dev,
    entries: VecDeque<Completion>,
}

impl CompletionQueue {
    pub fn new(dev: Dev, cqe: usize) -> Self {
        emit!(RvtCreateCq { dev, user: true, cqe, comp_vector: 0, comp_vector_cpu: -1, flags: 0 });
        Self { dev, entries: VecDeque::with_capacity(cqe) }
    }

    pub fn enter(&mut self, qpn: u32, wr_id: u64, request: u8, length: usize) {
        let is_send = request == RequestOpcode::SEND as u8;
        let opcode = if is_send { CompletionOpcode::SEND as u8 } else { request };
        let (dev, idx) = (self.dev, self.entries.len());
        let entry =
            Completion { dev, idx, wr_id, status: 0, opcode, length, qpn, flags: 0, imm: 0 };
        emit!(RvtCqEnter(entry));
        self.entries.push_back(entry);
    }

    pub fn poll(&mut self) -> Option<Completion> {
        self.entries.pop_front().inspect(|entry| emit!(RvtCqPoll(*entry)))
    }
}
