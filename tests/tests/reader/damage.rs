//! Traces that are cut, malformed or not ours.

use crate::any_bytes;
use crate::support::{messages, number, process_folder, read, record, recorded, sample};
use std::fs;
use std::ops::Range;
use std::path::Path;
use tempfile::tempdir;
use tracegate_reader::Trace;
use tracegate_tests::Runner;

const TICKS: u64 = 15_000;
const HEADER: usize = 152;

/// Damages the second of a thread's three files. Returns the ticks that are missing then, which must
/// be one stretch, and the messages.
fn after(damage: impl FnOnce(&Path)) -> (Range<u64>, String) {
    let folder = record("ctf:trace", &format!("ticks {TICKS}"));
    damage(&process_folder(&folder).join("stream0-1"));
    let trace = Trace::open(&folder).unwrap();
    let (mut ticks, losses) = read(trace.query(), |it| (number(it, "worker"), number(it, "seq")));
    assert!(losses.iter().all(|loss| loss.is_damage()));
    ticks.sort_by_key(|(worker, _)| *worker);
    let jumps = ticks.windows(2).filter(|it| it[0].0 == it[1].0 && it[1].1 != it[0].1 + 1);
    let missing = jumps.map(|it| it[0].1 + 1..it[1].1).next().unwrap_or_default();
    assert_eq!(ticks.len() + missing.clone().count(), 3 * TICKS as usize);
    (missing, Vec::from_iter(losses.iter().map(ToString::to_string)).join("\n"))
}

fn edit(path: &Path, change: impl FnOnce(&mut Vec<u8>)) {
    let mut bytes = fs::read(path).unwrap();
    change(&mut bytes);
    fs::write(path, bytes).unwrap();
}

#[test]
fn a_damaged_file_is_named_and_all_the_others_are_read() {
    let (whole, message) = after(|file| fs::remove_file(file).unwrap());
    assert!(message.contains("stream0-2: 1 packet is missing before this file"), "{message}");

    type Change = fn(&mut Vec<u8>);
    let changes: [(Change, &str); 7] = [
        (|bytes| bytes.clear(), "cut in a packet's header"),
        (|bytes| bytes.fill(0), "header is malformed"),
        (|bytes| bytes[4] ^= 1, "belongs to another process"),
        (|bytes| bytes[48..56].fill(0xff), "header is malformed"),
        (|bytes| bytes[HEADER + 3] = 1, "a class that the metadata does not describe"),
        (|bytes| bytes[HEADER + 4..][..8].fill(0), "a record is malformed"),
        // This is the length of the first record's string.
        (|bytes| bytes[HEADER + 28..][..4].fill(0xff), "a record is malformed"),
    ];
    for (change, cause) in changes {
        let (missing, message) = after(|file| edit(file, change));
        let first = message.lines().next().unwrap();
        assert!(first.contains("stream0-1: ") && first.contains(cause), "{message}");
        assert_eq!(missing, whole);
    }

    let (missing, message) = after(|file| edit(file, |bytes| bytes.truncate(50_000)));
    assert!(message.contains("stream0-1: this is cut after 50000 bytes"), "{message}");
    assert!(missing.start > whole.start + 1000 && missing.end == whole.end);

    let (missing, message) = after(|file| _ = fs::copy(file, file.with_file_name("stream0-9")));
    assert!(missing.is_empty() && message.contains("stream0-9: this repeats"), "{message}");
}

#[test]
#[cfg(unix)]
fn stray_files_links_and_pipes_cause_no_hang() {
    let (missing, message) = after(|file| {
        fs::write(file.with_file_name("notes.txt"), "").unwrap();
        fs::write(file.with_file_name(".stream0-3"), "").unwrap();
        let above = file.ancestors().nth(2).unwrap();
        std::os::unix::fs::symlink(above, above.join("again")).unwrap();
        let pipes = [above.join("metadata"), file.with_file_name("stream7-0")];
        tracegate_tests::command("mkfifo").args(pipes).succeeds();
    });
    assert!(missing.is_empty() && message.contains("stream7-0: this is not a file"), "{message}");
}

/// A process's files, one after another, without the room that its stream did not use.
fn joined(sample_name: &str) -> (Vec<u8>, Vec<u8>) {
    let folder = process_folder(sample(sample_name));
    let [metadata, mut stream] =
        ["metadata", "stream0-0"].map(|it| fs::read(folder.join(it)).unwrap());
    stream.copy_within(48..56, 56);
    stream.truncate(usize::from(u16::from_le_bytes([stream[48], stream[49]])) / 8);
    (metadata, stream)
}

const SAMPLES: [&str; 3] = ["ctf-v1", "ctf-v2/plain", "ctf-v2/deferred"];

#[test]
fn wherever_a_file_is_cut_no_record_is_lost_in_silence() {
    for (metadata, stream) in SAMPLES.map(joined) {
        assert_eq!(any_bytes::read(&[&metadata[..], &stream].concat()), Some((21, 0)));
        let cut_metadata = (0..60).map(|at| [&metadata[..metadata.len() * at / 60], &stream]);
        let cut_streams = (4..stream.len()).step_by(23).map(|end| [&metadata, &stream[..end]]);
        for files in cut_metadata.chain(cut_streams) {
            let read = any_bytes::read(&files.concat());
            assert!(read.is_none_or(|(records, losses)| records == 21 || losses > 0), "{read:?}");
        }
    }
}

#[test]
fn no_change_to_a_trace_causes_a_panic() {
    let (mut rng, mut damaged, mut read_in_part) = (fastrand::Rng::with_seed(1), 0, 0);
    for (metadata, stream) in SAMPLES.map(joined) {
        for _ in 0..200 {
            let mut files = [metadata.clone(), stream.clone()];
            let file = &mut files[rng.usize(..2)];
            for _ in 0..rng.u8(1..4) {
                let (at, from) = (rng.usize(..file.len() - 8), rng.usize(..file.len() - 8));
                match rng.u8(..4) {
                    0 => file[at] = rng.u8(..),
                    1 => file[at..at + 4].fill(0xff),
                    2 => file.copy_within(from..from + 8, at),
                    // A changed digit leaves the syntax whole.
                    _ => {
                        let digit = file[at..].iter_mut().find(|it| it.is_ascii_digit());
                        digit.into_iter().for_each(|it| *it = rng.u8(b'0'..=b'9'));
                    }
                }
            }
            let (records, losses) = any_bytes::read(&files.concat()).unwrap_or_default();
            damaged += usize::from(losses > 0);
            read_in_part += usize::from(losses > 0 && records > 0);
        }
    }
    assert!(damaged > 100 && read_in_part > 50, "{damaged} {read_in_part}");
}

/// What reading says of the plain sample once `descriptions` are added to its metadata.
fn with_descriptions(descriptions: impl Iterator<Item = String>) -> String {
    let (folder, (mut metadata, stream)) = (tempdir().unwrap(), joined("ctf-v2/plain"));
    metadata.extend(descriptions.flat_map(|it| format!("/* tracegate: {it} */\n").into_bytes()));
    fs::write(folder.path().join("metadata"), metadata).unwrap();
    fs::write(folder.path().join("stream0-0"), stream).unwrap();
    let (records, losses) = read(Trace::open(&folder).unwrap().query(), |_| ());
    assert_eq!(records.len(), 21);
    losses.iter().map(ToString::to_string).collect()
}

#[test]
fn a_description_that_would_take_too_long_to_print_is_refused_and_a_new_key_is_not() {
    let one = |json: &str| with_descriptions([json.to_owned()].into_iter());
    assert_eq!(one(r#"{"later":[1],"types":[{"group":{"fields":[],"later":true}}]}"#), "");
    assert!(one(r#"{"types":[{"list":"absent"}]}"#).contains("items of no size"));
    assert!(one(r#"{"types":[{"option":999}]}"#).contains("not described"));
    let wide = "{a:65535}".repeat(200);
    let group = format!(r#"{{"fields":[{{"name":"a","type":"u8"}}],"format":"{wide}"}}"#);
    assert!(one(&format!(r#"{{"types":[{{"group":{group}}}]}}"#)).contains("too large to print"));
    // Each of these types holds an earlier one twice.
    let doubled = (0..2000).map(|at| {
        format!(r#"{{"types":[{{"group":{{"fields":[{{"type":{at}}},{{"type":{at}}}]}}}}]}}"#)
    });
    assert!(with_descriptions(doubled).contains("too large to print"));
}

#[test]
fn what_cannot_be_read_is_refused_with_the_cause() {
    let ours = String::from_utf8(joined("ctf-v2/plain").0).unwrap();
    let lttng = ours.replace("\"tracegate\"", "\"lttng-ust\"");
    let newer = ours.replace("tracegate_format = 2", "tracegate_format = 3");
    for (metadata, cause) in [
        (lttng.as_bytes(), "read it with babeltrace2"),
        (b"\x57\x1d\xd1\x75 in packets", "read it with babeltrace2"),
        (b"\x1e{\"type\":\"preamble\",\"version\":2}", "read it with babeltrace2"),
        (newer.as_bytes(), "format version 3"),
        (b"name: a package", "there is no trace here"),
    ] {
        let folder = tempdir().unwrap();
        let file = folder.path().join("metadata");
        fs::write(&file, metadata).unwrap();
        let error = Trace::open(&folder).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
        assert!(Trace::open(&file).unwrap_err().to_string().contains("this is a file"));
    }
}

#[test]
fn a_process_without_its_metadata_does_not_hide_the_others() {
    let folder = record("ctf:lost", "ticks 1");
    fs::remove_file(process_folder(&folder).join("metadata")).unwrap();
    recorded(&folder, "ctf:kept", "ticks 2").succeeds();
    let (records, losses) = read(Trace::open(&folder).unwrap().query(), |_| ());
    assert_eq!((records.len(), losses.len()), (6, 1));
    assert!(losses[0].path().starts_with(folder.path().join("lost")));
    assert_eq!(messages(Trace::open(folder.path().join("kept")).unwrap().query()).len(), 6);
}
