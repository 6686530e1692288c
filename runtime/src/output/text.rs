//! `stderr`, `stdout` and `text:PATH`.

use super::channel::Outlet;
use super::line::{self, Manner};
use super::{Desk, Output, lost};
use crate::os::Deadline;
use crate::record::Record;
use std::string::String;

pub(super) struct Text {
    outlet: Outlet,
    manner: Manner,
}

impl Text {
    pub(super) fn new(outlet: Outlet, manner: Manner) -> Self {
        Self { manner: Manner { colour: outlet.channel.wants_colour, ..manner }, outlet }
    }
}

impl Output for Text {
    fn write(&self, record: &Record<'_>, desk: &mut Desk<'_>) {
        line::push(desk.line, record, desk.style, self.manner);
        self.outlet.write(desk.line, &|count| {
            let mut mark = String::new();
            line::push(&mut mark, &lost::record(count, record), desk.style, self.manner);
            mark
        });
    }

    fn flush(&self, deadline: Deadline) {
        self.outlet.channel.flush(deadline);
    }

    fn close(&self, deadline: Deadline) {
        self.outlet.close(deadline);
    }
}
