//! `test`: text through the print macros, which is all that the test harness captures.

use super::line::{self, Manner};
use super::{Desk, Output};
use crate::record::Record;
use crate::site::SiteKind;

pub(super) struct Test;

impl Output for Test {
    fn write(&self, record: &Record<'_>, desk: &mut Desk<'_>) {
        let manner = Manner { bare: record.site.is_always_on(), ..Manner::default() };
        line::push(desk, record, manner);
        let print = || match record.site.form {
            SiteKind::Output => std::print!("{}", desk.page.text()),
            _ => std::eprint!("{}", desk.page.text()),
        };
        // Outside the harness, the macros panic if the stream is closed.
        let _counted = crate::os::without_signals(|| crate::sink::guarded(1, print).ok_or(()));
    }

    fn shows(&self, _record: &Record<'_>) -> bool {
        true
    }
}
