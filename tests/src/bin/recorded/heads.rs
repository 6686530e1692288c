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
        let _context = (seq % 7 < 2).then(|| context().unit(signed * 10));
        if seq > 2000 {
            set_cycle(seq);
        }
        emit!(Step { seq, text });
        emit!(unit = signed, Step { seq, text });
        emit!(cycle = signed, Step { seq, text });
        emit!(unit = seq, cycle = seq, Step { seq, text });
        emit!(every = 2, Step { seq, text });
        trace!(Dev::Compute, unit = signed, cycle = seq, "{seq} {text:?} {signed:+}");
    }
}
