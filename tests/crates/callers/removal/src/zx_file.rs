//! The sites that have no category. Nothing here can panic, so only they name the file.

use crate::evaluated;
use tracegate::{emit, span, trace, trace_event};

#[trace_event]
struct ZxEvent(u32);

#[trace_event(name = "zx_function")]
pub fn sites() {
    trace!("zx message {}", evaluated());
    emit!(ZxEvent(evaluated()));
    let _span = span!(name = "zx_span", fields(zx_field = evaluated()));
}
