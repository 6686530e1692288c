//! `log`: records go out to the logger of the `log` crate.

use super::OutputKind;
use crate::encoding::key_values::{self, Message, Plain};
use crate::forwarding::forward;
use crate::locals::WriteContext;
use crate::output::{Capabilities, ConsoleRole, Output};
use log::{Level, Metadata, kv};
use std::sync::Arc;
use tracegate_core::record::Record;
use tracegate_core::site::collected::Origin;
use tracegate_os::Deadline;
use tracegate_os::lost::guarded;
use tracegate_spec::outputs::{Grammar, PathRule};

pub(super) const KIND: OutputKind =
    OutputKind::new(Grammar::new("log", PathRule::Never, &[]), |_, _| Ok(Arc::new(Log)));

struct Log;

fn level(record: &Record<'_>) -> Level {
    [Level::Error, Level::Warn, Level::Info, Level::Debug, Level::Trace][record.severity as usize]
}

/// Hands a record to the logger. Returns whether that printed it.
fn send(record: &Record<'_>) -> bool {
    let target = key_values::target(record);
    let metadata = Metadata::builder().level(level(record)).target(&target).build();
    let log = || {
        if metadata.level() > log::max_level() || !log::logger().enabled(&metadata) {
            return false;
        }
        let (mut pairs, message) = (key_values::pairs(record), Message::of(record));
        if pairs.iter().any(|(key, _)| key == "message") {
            // A structured logger may put the text and that field under one key.
            pairs.push((key_values::displaced("message"), Some(Plain::Str(&message.text))));
        }
        let present =
            pairs.iter().filter_map(|(key, plain)| Some((&**key, value(plain.as_ref()?))));
        log::logger().log(
            &log::Record::builder()
                .metadata(metadata)
                .args(format_args!("{message}"))
                .module_path_static(Some(record.site.location.module))
                .file_static(Some(record.file()))
                .line(Some(record.line()))
                .key_values(&present.collect::<Vec<_>>().as_slice())
                .build(),
        );
        message.is_printed.get()
    };
    forward(log) == Some(true)
}

impl Output for Log {
    fn capabilities(&self) -> Capabilities {
        Capabilities {
            // A logger can stand in for stderr, but not for the program's own stdout.
            console: [ConsoleRole::Beside, ConsoleRole::First],
            needs_panic_hook: true,
            flushes_foreign_code: true,
            ..Capabilities::default()
        }
    }

    fn write(&self, record: &Record<'_>, context: &mut WriteContext<'_>) {
        context.was_shown = Origin::of(record.site) != Some(Origin::Log) && send(record);
    }

    fn flush(&self, _deadline: Deadline) {
        guarded(0, || log::logger().flush());
    }
}

fn value<'a>(plain: &'a Plain<'_>) -> kv::Value<'a> {
    match plain {
        Plain::Bool(truth) => (*truth).into(),
        Plain::U64(number) => (*number).into(),
        Plain::I64(number) => (*number).into(),
        Plain::U128(number) => number.into(),
        Plain::I128(number) => number.into(),
        Plain::F64(number) => (*number).into(),
        Plain::Str(text) => (*text).into(),
        Plain::Printed(text) => text.as_str().into(),
    }
}
