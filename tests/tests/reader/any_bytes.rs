//! Reads any bytes as a trace, in every way. The fuzz target shares this file.

use crate::outputs::Outputs;
use std::fs;
use std::path::Path;
use std::time::Duration;
use tracegate_reader::{Item, Order, Record, Trace};

const MAGIC: [u8; 4] = 0xc1fc_1fc1_u32.to_le_bytes();
const MOST_FILES: usize = 6;
const OUTPUTS: &str = "text:/dev/null[buffered], jsonl:/dev/null[buffered], chrome:/dev/null, \
                       summary:/dev/null, hist:/dev/null";

/// Writes a process's files, which stand one after another in `bytes` with the metadata first.
fn write_files(bytes: &[u8], folder: &Path) {
    let starts = bytes.windows(4).enumerate().filter(|(_, word)| *word == MAGIC).map(|(at, _)| at);
    let mut ends = Vec::from_iter(starts.take(MOST_FILES));
    ends.push(bytes.len());
    fs::write(folder.join("metadata"), &bytes[..ends[0]]).unwrap();
    for (number, range) in ends.windows(2).enumerate() {
        let file = &bytes[range[0]..range[1]];
        let stream = file.get(24).unwrap_or(&0);
        fs::write(folder.join(format!("stream{stream}-{number}")), file).unwrap();
    }
}

/// Returns how many records and losses the bytes have, or `None` if they are refused.
pub fn read(bytes: &[u8]) -> Option<(usize, usize)> {
    let folder = tempfile::tempdir().unwrap();
    write_files(bytes, folder.path());
    read_trace(folder.path(), bytes.len() / 12)
}

/// The same for a folder or a pack, which can hold no more than `most` records.
pub fn read_trace(path: &Path, most: usize) -> Option<(usize, usize)> {
    let trace = Trace::open(path).inspect_err(|error| check_message(error)).ok()?;
    trace.events().iter().for_each(|event| event.fields().for_each(drop));

    let (mut outputs, mut records) = (Outputs::open(OUTPUTS, 0), Vec::new());
    let losses = trace.query().for_each(|record| {
        outputs.write(record);
        record.fields().for_each(|(_, value)| drop(format!("{value:#?} {value:x}")));
        records.push(outline(record));
    });
    outputs.close();
    let losses = losses.unwrap();
    losses.iter().for_each(|loss| check_message(loss));
    assert!(records.len() <= most);

    // A cursor takes one record at a time, where `for_each` reads them in batches.
    let (mut cursor, mut singly) = (trace.query().cursor().unwrap(), Vec::new());
    while let Some(item) = cursor.next() {
        if let Item::Record(record) = item {
            singly.push(outline(&record));
        }
    }
    assert_eq!(singly, records);

    let later = trace.start().unwrap_or_default() + Duration::from_micros(50);
    for query in [
        trace.query().last(3),
        trace.query().since(later).order(Order::Cycle),
        trace.query().spec("all[cycle != 1], -dev:send"),
        trace.query().spec("integers[c > 1], compounds[dev.port == 1], send[len > 0], dev=1"),
    ] {
        let mut chosen = 0;
        let _may_be_refused = query.for_each(|_| chosen += 1);
        assert!(chosen <= most);
    }
    Some((records.len(), losses.len()))
}

fn outline(record: &Record<'_>) -> (Option<Duration>, [Option<i128>; 7], Vec<u8>) {
    (record.time(), record.numbers().map(|(_, number)| number), record.bytes.to_vec())
}

/// A message may quote the trace, but is one line and drives no terminal.
fn check_message(message: &dyn ToString) {
    let text = message.to_string();
    assert!(!text.is_empty() && !text.contains(char::is_control), "{text:?}");
}
