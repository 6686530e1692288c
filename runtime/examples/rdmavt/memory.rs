//! Registered memory, and lists of pieces of it.

use crate::events::{Dev, Gather, RvtMapMrSg, RvtSgeAdjacent, RvtSgeNew, Segment};
use crate::events::{RvtMrFmrSeg, RvtMrPageSeg, RvtMrUserSeg};
use std::ops::Range;
use std::ptr;
use tracegate::emit;

const PAGE: usize = 4096;

pub enum Origin {
    User,
    Fast,
    Pages,
}

pub struct Region<'a> {
    dev: Dev,
    lkey: u32,
    /// The address that peers use.
    iova: u64,
    bytes: &'a [u8],
}

impl<'a> Region<'a> {
    pub fn register(dev: Dev, lkey: u32, bytes: &'a [u8], origin: Origin) -> Self {
        let region = Self { dev, lkey, iova: u64::from(lkey) << 12, bytes };
        for (n, page) in bytes.chunks(PAGE).enumerate() {
            match origin {
                Origin::User => emit!(RvtMrUserSeg(region.segment(n, page))),
                Origin::Fast => emit!(RvtMrFmrSeg(region.segment(n, page))),
                Origin::Pages => emit!(RvtMrPageSeg(region.segment(n, page))),
            }
        }
        if let Origin::Pages = origin {
            emit!(RvtMapMrSg {
                dev,
                ibmr_iova: region.iova,
                iova: region.iova,
                user_base: bytes.as_ptr(),
                length: bytes.len(),
                sg_nents: bytes.len().div_ceil(PAGE),
                sg_offset: 0,
            });
        }
        region
    }

    /// Joins the pieces that touch.
    pub fn gather(&self, pieces: &[Range<usize>]) -> Vec<Range<usize>> {
        let mut list: Vec<Range<usize>> = Vec::new();
        for piece in pieces {
            if let Some(last) = list.last_mut().filter(|last| last.end == piece.start) {
                last.end = piece.end;
                emit!(RvtSgeAdjacent(self.entry(last, piece)));
            } else {
                list.push(piece.clone());
                emit!(RvtSgeNew(self.entry(&list[list.len() - 1], piece)));
            }
        }
        list
    }

    // These two run only when their event is on.
    fn segment(&self, n: usize, page: &[u8]) -> Segment {
        let off = page.as_ptr().addr() % PAGE;
        Segment {
            dev: self.dev,
            lkey: self.lkey,
            iova: self.iova,
            user_base: self.bytes.as_ptr(),
            mr_len: self.bytes.len(),
            vaddr: page.as_ptr(),
            page: page.as_ptr().wrapping_sub(off),
            m: 0,
            n,
            len: page.len(),
            off,
        }
    }

    fn entry(&self, joined: &Range<usize>, piece: &Range<usize>) -> Gather {
        Gather {
            dev: self.dev,
            mr: ptr::from_ref(self).cast(),
            sge: ptr::from_ref(joined).cast(),
            isge: ptr::from_ref(piece).cast(),
            vaddr: self.bytes[joined.start..].as_ptr(),
            ivaddr: self.iova + piece.start as u64,
            lkey: self.lkey,
            sge_length: joined.len(),
            length: joined.len(),
            ilength: piece.len(),
            m: 0,
            n: joined.start / PAGE,
            user: 1,
        }
    }
}
