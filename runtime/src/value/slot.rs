//! The free part of a recorder's packet, as an encoder.

use super::{Encoded, Encoder, Refused};
use crate::text::{SHORT, copy_short};
use core::fmt;

/// It only ever shrinks from the front.
pub(crate) struct Slot<'a> {
    rest: &'a mut [u8],
    /// Whether to refuse a run that would take a call to copy.
    is_short: bool,
}

impl<'a> Slot<'a> {
    #[inline(always)]
    pub(crate) fn new(room: &'a mut [u8], is_short: bool) -> Self {
        Self { rest: room, is_short }
    }

    /// How many bytes are left.
    #[inline(always)]
    pub(crate) fn room(&self) -> usize {
        self.rest.len()
    }

    #[inline(always)]
    fn claim(&mut self, count: usize) -> Result<&'a mut [u8], Refused> {
        let claimed;
        (claimed, self.rest) =
            core::mem::take(&mut self.rest).split_at_mut_checked(count).ok_or(Refused)?;
        Ok(claimed)
    }
}

impl Encoder for Slot<'_> {
    #[inline(always)]
    fn put(&mut self, bytes: &[u8]) -> Encoded {
        self.claim(bytes.len()).map(|room| room.copy_from_slice(bytes))
    }

    #[inline(always)]
    fn put_run(&mut self, bytes: &[u8]) -> Encoded {
        let room = self.claim(bytes.len())?;
        match copy_short(room, bytes) {
            true => {}
            false if self.is_short => return Err(Refused),
            false => room.copy_from_slice(bytes),
        }
        Ok(())
    }

    /// A record with a blank string has a class of its own.
    #[inline(always)]
    fn announce(&mut self, text: &[u8]) -> Encoded {
        // `put_run` would refuse a long one too, but knowing it here spares three checks.
        let is_refused = self.is_short && !SHORT.contains(&text.len()) || is_blank(text);
        if is_refused { Err(Refused) } else { Ok(()) }
    }

    /// The user's code must not run while the packet is borrowed.
    #[inline(always)]
    fn put_text(&mut self, _text: fmt::Arguments<'_>) -> Encoded {
        Err(Refused)
    }
}

/// Whether a CTF reader, which stops at the first NUL, finds nothing in `text`.
#[inline(always)]
pub(crate) fn is_blank(text: &[u8]) -> bool {
    matches!(text, [] | [0, ..])
}
