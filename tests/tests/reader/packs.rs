//! The format of packs: its sample, and what damage does.

use crate::any_pack::{self, NAME, NAME_SIZE, PLAIN_SIZE, STORED_SIZE, block_starts};
use crate::support::{printed, read, sample};
use flate2::read::DeflateDecoder;
use std::fs;
use std::io::Read;
use tracegate_reader::Trace;

fn sample_bytes() -> Vec<u8> {
    fs::read(sample("pack-v1.pack")).unwrap()
}

/// The messages of a pack's records, and what the reader says of its faults.
fn messages_and_faults(bytes: &[u8]) -> (Vec<String>, Vec<String>) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("changed.pack");
    fs::write(&path, bytes).unwrap();
    match Trace::open(path) {
        Ok(trace) => {
            let (messages, losses) = read(trace.query(), |record| record.message().to_string());
            let damage = losses.iter().filter(|loss| loss.is_damage());
            (messages, damage.map(ToString::to_string).collect())
        }
        Err(error) => (Vec::new(), vec![error.to_string()]),
    }
}

/// The sample, in the form that [`any_pack::read`] takes.
fn open_sample() -> Vec<u8> {
    let (pack, mut open) = (sample_bytes(), Vec::new());
    for block in block_starts(&pack).into_iter().map(|start| &pack[start..]) {
        let (header, rest) = block.split_at(NAME + usize::from(block[NAME_SIZE]));
        open.extend(header);
        DeflateDecoder::new(&rest[4..]).read_to_end(&mut open).unwrap();
    }
    open
}

#[test]
fn version_1_reads_as_the_folder_that_it_was_made_of() {
    let [packed, plain] =
        ["pack-v1.pack", "ctf-v2/plain"].map(|name| Trace::open(sample(name)).unwrap());
    let lines = printed(packed.query(), "jsonl");
    assert_eq!((lines.lines().count(), lines), (21, printed(plain.query(), "jsonl")));
}

#[test]
fn any_cut_or_flipped_bit_is_reported_and_gives_no_wrong_record() {
    let pack = sample_bytes();
    let (whole, faults) = messages_and_faults(&pack);
    assert_eq!((whole.len(), faults), (21, Vec::new()));
    // Every byte of a header is tried, and a part of those of a payload, which one checksum covers.
    let starts = block_starts(&pack);
    let is_tried =
        |at: &usize| at.is_multiple_of(16) || starts.iter().any(|it| (*it..it + 100).contains(at));
    for at in (0..pack.len()).filter(is_tried) {
        let mut flipped = pack.clone();
        flipped[at] ^= 1 << (at % 8);
        for bytes in [&flipped[..], &pack[..at]] {
            let (messages, faults) = messages_and_faults(bytes);
            assert!(!faults.is_empty(), "byte {at} of {}", bytes.len());
            assert!(messages.is_empty() || messages == whole, "byte {at}: {messages:?}");
        }
    }
}

#[test]
fn an_absurd_size_and_a_later_version_are_refused_though_the_checksum_fits() {
    let changed = |at: usize, new: &[u8]| {
        let mut pack = sample_bytes();
        let start = block_starts(&pack)[2];
        let block = &mut pack[start..];
        let size = NAME + usize::from(block[NAME_SIZE]);
        block[at..at + new.len()].copy_from_slice(new);
        let checksum = crc32fast::hash(&block[..size]);
        block[size..size + 4].copy_from_slice(&checksum.to_le_bytes());
        messages_and_faults(&pack).1.concat()
    };
    for at in [STORED_SIZE, PLAIN_SIZE, 28] {
        assert!(changed(at, &[0xff; 4]).contains("damaged from byte"), "{at}");
    }
    assert!(changed(4, &[2]).contains("this pack has version 2"));
}

#[test]
fn no_change_behind_the_checksums_causes_a_panic() {
    let (open, mut rng, mut damaged) = (open_sample(), fastrand::Rng::with_seed(1), 0);
    assert_eq!(any_pack::read(&open), Some((21, 0)));
    // The block of records comes after the start and the process's description.
    let records = block_starts(&open)[2]..open.len() - 4;
    for _ in 0..400 {
        let mut changed = open.clone();
        for at in (0..rng.u8(1..4)).map(|_| rng.usize(records.clone())).collect::<Vec<_>>() {
            let size = if rng.bool() { 1 } else { 4 };
            changed[at..at + size].fill(rng.choice([0, 1, 16, 17, 0x7f, 0xff]).unwrap());
        }
        damaged += usize::from(any_pack::read(&changed).is_none_or(|(_, losses)| losses > 0));
    }
    assert!(damaged > 50, "{damaged}");
}
