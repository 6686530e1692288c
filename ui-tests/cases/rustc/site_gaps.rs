//! With no token to underline, the error is the whole call's, and rustc adds a note.

use tracegate::{emit, report, span, trace};

fn main() {
    trace!(); //~ expected a format string
    emit!(); //~ the event comes last
    report!(); //~ the error comes last
    let _ = span!().elapsed(); //~ needs a category or a name
    trace!(once,, "gap"); //~ expected the name of an option
}
