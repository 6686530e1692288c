//! Records with every mix of unit, cycle and span, and enough of them to fill several packets.

use crate::Dev;
use tracegate::{context, emit, set_cycle, span, trace, trace_event};

#[trace_event(Dev::Data)]
struct Step<'a> {
    seq: u32,
    text: &'a str,
}

pub fn of_every_shape() {
    let letters = "abcdefghij".repeat(120);
    for seq in 0..3000 {
        let length = if seq % 500 == 499 { letters.len() } else { seq as usize % 50 };
        let (text, signed) = (&letters[..length], seq as i32 % 5 - 2);
        let _span = (seq % 3 == 0).then(|| span!(Dev::Send, fields(seq), unit = signed));
        // This span has no fields, and may end with a cycle that it did not begin with.
        let bare = (seq % 4 == 1).then(|| span!(Dev::Compute));
        let _context = (seq % 7 < 2).then(|| context().unit(signed * 10));
        let with_cycle = (seq % 11 == 0).then(|| context().cycle(signed));
        if seq > 2000 {
            set_cycle(seq);
        }
        drop((bare, with_cycle));
        if seq % 12 == 0 {
            drop(span!(Dev::Compute));
            drop(span!(Dev::Compute, unit = signed, cycle = signed));
        }
        emit!(Step { seq, text });
        emit!(unit = signed, Step { seq, text });
        emit!(cycle = signed, Step { seq, text });
        emit!(unit = seq, cycle = seq, Step { seq, text });
        emit!(every = 2, Step { seq, text });
        trace!(Dev::Compute, unit = signed, cycle = seq, "{seq} {text:?} {signed:+}");
    }
}
