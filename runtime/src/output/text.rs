//! `stderr`, `stdout` and `text:PATH`.

use super::channel::Outlet;
use super::line::{self, Manner};
use super::{Closing, Desk, Output};
use crate::os::Deadline;
use crate::record::Record;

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
        self.outlet.write(record, desk, |desk, record| line::push(desk, record, self.manner));
    }

    fn flush(&self, deadline: Deadline) {
        self.outlet.channel.flush(deadline);
    }

    fn close(&self, closing: Closing) {
        self.outlet.close(closing);
    }
}
