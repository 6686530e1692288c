//! Copies that were made of a running trace.

use crate::ordered::{Rounds, record};
use crate::support::{number, process_folder, read, read_whole};
use std::fs;
use std::path::Path;
use tempfile::tempdir;
use tracegate_reader::{Order, Trace};

/// Copies the files of a process that `copy` does not have yet.
fn copy_new_files(process: &Path, copy: &Path) {
    fs::create_dir_all(copy).unwrap();
    for entry in fs::read_dir(process).unwrap().map(Result::unwrap) {
        if !copy.join(entry.file_name()).exists() {
            fs::copy(entry.path(), copy.join(entry.file_name())).unwrap();
        }
    }
}

#[test]
fn a_file_that_was_copied_before_it_was_full_is_a_loss() {
    for outputs in ["ctf:trace", "ctf:trace[clock=cycle]", "ctf:trace[last=16M]"] {
        let folder = tempdir().unwrap();
        let mut rounds = Rounds::start(&folder, outputs, 1000);
        let process = process_folder(&folder);
        let copy = folder.path().join("copy");
        copy_new_files(&process, &copy);
        let read_copy = |order| {
            read(Trace::open(&copy).unwrap().query().order(order), |record| number(record, "seq"))
        };
        assert!(read_copy(Order::Time).1.is_empty());
        (1..150).for_each(|_| rounds.play_another());
        drop(rounds);
        copy_new_files(&process, &copy);
        for order in [Order::Time, Order::Cycle] {
            let (numbers, losses) = read_copy(order);
            assert!(numbers[999] == 999 && numbers[1000] > 1000 && numbers.ends_with(&[149_999]));
            assert!(losses.len() == 1 && losses[0].is_damage(), "{outputs}: {losses:?}");
            assert!(losses[0].to_string().contains("is open although later ones follow"));
        }
    }
}

/// Whether `cp -u` passes over a file depends on when the kernel updates the times of mapped files.
#[test]
#[cfg(target_os = "linux")]
fn a_copy_that_cp_has_updated_is_whole_or_has_a_loss() {
    use tracegate_tests::{Runner, command};
    let folder = tempdir().unwrap();
    let copy =
        |options| command("cp").args([options, "trace/.", "copy"]).current_dir(&folder).succeeds();
    let mut rounds = Rounds::start(&folder, "ctf:trace", 1000);
    copy("-a");
    (1..20).for_each(|_| rounds.play_another());
    drop(rounds);
    copy("-au");
    let (records, losses) = read(Trace::open(folder.path().join("copy")).unwrap().query(), |_| ());
    assert_eq!(records.len() == 20_000, losses.is_empty(), "{}", records.len());
}

#[test]
fn a_packet_that_ends_in_the_highest_cycle_does_not_pass_for_an_open_one() {
    let folder = record("ctf:trace[clock=cycle]", "highest-cycle 20000");
    assert_eq!(read_whole(Trace::open(&folder).unwrap().query(), |_| ()).len(), 20_000);
}
