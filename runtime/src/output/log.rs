//! `log`: records go out to the logger of the `log` crate.

use super::bridge::{self, Plain};
use super::{Desk, Output};
use crate::os::Deadline;
use crate::record::Record;
use crate::sink::guarded;
use log::{Level, Metadata, kv};
use std::vec::Vec;

pub(super) struct Log;

fn level(record: &Record<'_>) -> Level {
    [Level::Error, Level::Warn, Level::Info, Level::Debug, Level::Trace][record.severity as usize]
}

fn is_wanted(metadata: &Metadata<'_>) -> bool {
    metadata.level() <= log::max_level() && log::logger().enabled(metadata)
}

impl Output for Log {
    fn write(&self, record: &Record<'_>, _desk: &mut Desk<'_>) {
        let target = bridge::target(record);
        let metadata = Metadata::builder().level(level(record)).target(&target).build();
        guarded(1, || {
            if !is_wanted(&metadata) {
                return;
            }
            let pairs = bridge::pairs(record);
            let present =
                pairs.iter().filter_map(|(key, plain)| Some((&**key, value(plain.as_ref()?))));
            log::logger().log(
                &log::Record::builder()
                    .metadata(metadata)
                    .args(format_args!("{}", record.text()))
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

    fn shows(&self, record: &Record<'_>) -> bool {
        let target = bridge::target(record);
        let metadata = Metadata::builder().level(level(record)).target(&target).build();
        guarded(0, || is_wanted(&metadata)).unwrap_or(false)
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
