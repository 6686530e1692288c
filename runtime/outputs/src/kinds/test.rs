//! `test`: lines through the print macros, which are all that the test harness captures.

use super::OutputKind;
use crate::encoding::{LineOptions, line};
use crate::locals::WriteContext;
use crate::output::{Capabilities, ConsoleRole, Output};
use std::sync::Arc;
use tracegate_core::record::Record;
use tracegate_core::site::SiteKind;
use tracegate_os as os;
use tracegate_os::lost::guarded;
use tracegate_spec::outputs::{Grammar, PathRule};

pub(super) const KIND: OutputKind =
    OutputKind::new(Grammar::new("test", PathRule::Never, &[]), |_, _| Ok(Arc::new(Test)));

struct Test;

impl Output for Test {
    fn write(&self, record: &Record<'_>, context: &mut WriteContext<'_>) {
        let options = LineOptions { bare: record.site.is_always_on(), ..LineOptions::default() };
        let (style, out) = (context.style, context.line());
        line::push(out, record, style, options);
        let print = || match record.site.kind {
            SiteKind::Output => print!("{}", out.text()),
            _ => eprint!("{}", out.text()),
        };
        // Outside the harness, the macros panic if the stream is closed.
        let _counted = os::without_signals(|| guarded(1, print).ok_or(()));
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities { console: [ConsoleRole::Instead; 2], ..Capabilities::default() }
    }
}
