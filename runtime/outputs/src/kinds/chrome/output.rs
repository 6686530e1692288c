//! Opening the file, for the timeline of one clock or the other.

use super::by_cycle::ByCycle;
use super::by_time::ByTime;
use super::event::SEPARATOR;
use crate::encoding::LineBuffer;
use crate::kinds::kind::{Opened, OutputKind};
use crate::opener::Opener;
use std::sync::{Arc, OnceLock};
use tracegate_os::file::Frame;
use tracegate_spec::outputs::{Grammar, PathRule, Target};

pub const KIND: OutputKind =
    OutputKind::new(Grammar::new("chrome", PathRule::RequiredFile, &["clock"]), open);

/// The key of the wall-clock time at which `ts` is zero.
const START_KEY: &str = r#""start_unix_ns":""#;

fn open(target: &Target, opener: &mut Opener) -> Opened {
    // Times count from when the process opened its first such output, because times since 1970
    // would lose precision.
    static HEADER: OnceLock<String> = OnceLock::new();
    let header = HEADER.get_or_init(|| header(opener.start()));
    let writer =
        opener.open(target, Frame { header, separator: SEPARATOR, trailer: "\n]}\n" }, true)?;
    if target.is_by_cycle() {
        return Ok(Arc::new(ByCycle::new(writer)));
    }
    // A file that was begun before an `exec` keeps its start.
    let start = start_in(writer.shared.header().unwrap_or(header)).unwrap_or_default();
    Ok(Arc::new(ByTime::new(writer, start)))
}

/// The header ends with an event, so that every record can begin with its comma.
fn header(start: u64) -> String {
    let mut time = LineBuffer::new();
    time.push_time(start, 9);
    let args =
        format!(r#""tracegate_format":1,"start_time":"{}",{START_KEY}{start}""#, time.text());
    let event = format!(r#"{{"ph":"M","name":"trace_config","pid":0,"tid":0,"args":{{{args}}}}}"#);
    format!("{{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n{event}")
}

fn start_in(header: &str) -> Option<u64> {
    header.split_once(START_KEY)?.1.split('"').next()?.parse().ok()
}
