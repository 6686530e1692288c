//! `log`: records go out to the logger of the `log` crate.

use super::OutputKind;
use crate::encoding::key_values::{self, Plain};
use crate::file::Stream;
use crate::lost::guarded;
use crate::os::Deadline;
use crate::output::{ConsoleRole, Output, WriteContext};
use log::{Level, Metadata, kv};
use std::sync::Arc;
use tracegate_core::record::Record;
use tracegate_spec::outputs::{Grammar, PathRule};

pub(super) const KIND: OutputKind =
    OutputKind::new(Grammar::new("log", PathRule::Never, &[]), |_, _| Ok(Arc::new(Log)));

struct Log;

fn level(record: &Record<'_>) -> Level {
    [Level::Error, Level::Warn, Level::Info, Level::Debug, Level::Trace][record.severity as usize]
}

fn is_wanted(metadata: &Metadata<'_>) -> bool {
    metadata.level() <= log::max_level() && log::logger().enabled(metadata)
}

impl Output for Log {
    fn write(&self, record: &Record<'_>, _context: &mut WriteContext<'_>) {
        let target = key_values::target(record);
        let metadata = Metadata::builder().level(level(record)).target(&target).build();
        guarded(1, || {
            if !is_wanted(&metadata) {
                return;
            }
            let pairs = key_values::pairs(record);
            let present =
                pairs.iter().filter_map(|(key, plain)| Some((&**key, value(plain.as_ref()?))));
            log::logger().log(
                &log::Record::builder()
                    .metadata(metadata)
                    .args(format_args!("{}", record.message()))
                    .module_path_static(Some(record.site.location.module))
                    .file_static(Some(record.file()))
                    .line(Some(record.line()))
                    .key_values(&present.collect::<Vec<_>>().as_slice())
                    .build(),
            );
        });
    }

    fn flush(&self, _deadline: Deadline) {
        guarded(0, || log::logger().flush());
    }

    /// A logger can stand in for stderr, but not for the program's own stdout.
    fn console_role(&self, record: &Record<'_>, stream: Stream) -> ConsoleRole {
        let target = key_values::target(record);
        let metadata = Metadata::builder().level(level(record)).target(&target).build();
        let is_shown =
            stream == Stream::Stderr && guarded(0, || is_wanted(&metadata)) == Some(true);
        if is_shown { ConsoleRole::Instead } else { ConsoleRole::Beside }
    }

    fn holds_records(&self) -> bool {
        true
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
