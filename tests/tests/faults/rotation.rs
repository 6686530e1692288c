//! `[last=SIZE]` for `text` and `jsonl`.

use crate::harness::{Trial, Written, figure};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use tracegate_tests::Runner;

/// The four files, oldest first.
fn parts(path: &Path) -> [PathBuf; 4] {
    [".old3", ".old2", ".old1", ""].map(|ending| format!("{}{ending}", path.display()).into())
}

/// Checks that the files are full but within 16K, and hold the steps up to `end` with no gap.
#[track_caller]
fn assert_newest(path: &Path, worker: u64, end: u64) {
    let sizes = parts(path).map(|part| fs::metadata(part).unwrap().len());
    assert!(
        sizes[..3].iter().all(|it| (3600..=4096).contains(it)) && sizes[3] <= 4096,
        "{sizes:?}"
    );
    let steps = &Written::at(&parts(path)).steps[&worker];
    assert!(steps.iter().copied().eq(end - steps.len() as u64..end), "{steps:?}");
}

#[test]
fn four_files_hold_the_newest_whole_lines() {
    for name in ["t.txt", "t.jsonl"] {
        for options in ["last=16K", "last=16K, buffered"] {
            let mut trial = Trial::new(&format!("{name}[{options}]"), "steps", 5000);
            let run = trial.command.succeeds();
            assert_eq!((&*run.stderr, figure(&run, "lost"), trial.files().len()), ("", 0, 4));
            assert_newest(&trial.folder().join(name), 0, 5000);
        }
    }
}

#[test]
fn nothing_is_dropped_while_all_fits_even_with_threads_and_forks() {
    for output in ["t.txt[last=1M]", "t.txt[last=1M, buffered]"] {
        let mut trial = Trial::new(output, "fork", 200);
        trial.command.succeeds();
        let old = parts(&trial.folder().join("t.txt")).into_iter().filter(|it| it.exists());
        assert_eq!(Written::at(&Vec::from_iter(old)).unbroken()[0], 2000);
        assert_eq!(trial.written().steps.len(), 12);
    }
}

#[test]
fn a_line_that_is_too_long_gets_a_file_of_its_own() {
    let mut trial = Trial::new("t.txt[last=4K]", "steps", 10);
    trial.command.env("TRACEGATE_LINE", "{unit:1000}{unit:1000} {message}").succeeds();
    assert_eq!(Written::at(&parts(&trial.folder().join("t.txt"))).steps[&0], [6, 7, 8, 9]);
}

#[test]
fn the_old_files_of_an_earlier_run_go_with_it() {
    let mut trial = Trial::new("t.txt[last=16K]", "steps", 3);
    parts(&trial.folder().join("t.txt")).iter().for_each(|it| fs::write(it, "old\n").unwrap());
    assert_eq!(trial.balanced().1.unbroken(), [3]);
}

#[test]
fn the_files_of_a_running_process_are_left_alone() {
    let mut first = Trial::new("t.txt[last=16K]", "linger", 1000);
    let mut running = first.command.stdin(Stdio::piped()).spawn().unwrap();
    std::io::Read::read_exact(running.stdout.as_mut().unwrap(), &mut [0]).unwrap();
    // The path leads to no file for a moment in each rotation.
    let (path, aside) = (first.folder().join("t.txt"), first.folder().join("aside"));
    fs::rename(&path, &aside).unwrap();
    Trial::new("t.txt[last=16K]", "steps", 10).command.current_dir(first.folder()).succeeds();
    fs::rename(&aside, &path).unwrap();
    assert!(running.wait().unwrap().success());
    assert_newest(&path, 0, 1000);
    assert_eq!(first.files().len(), 5);
}

#[test]
fn rotation_goes_on_after_meddling() {
    for meddle in ["rm t.txt", ": > t.txt", "mv t.txt moved", "rm t.txt.old2"] {
        let mut trial = Trial::new("t.txt[last=16K]", "meddle", 1000);
        assert_eq!(trial.command.env("MEDDLE", meddle).succeeds().stderr, "");
        assert_newest(&trial.folder().join("t.txt"), 1, 1000);
    }
}

#[test]
fn the_files_lie_where_a_link_leads() {
    let mut trial = Trial::new("t.txt[last=16K]", "steps", 1000);
    std::os::unix::fs::symlink("real.txt", trial.folder().join("t.txt")).unwrap();
    trial.command.succeeds();
    assert_newest(&trial.folder().join("real.txt"), 0, 1000);
    assert!(trial.folder().join("t.txt").is_symlink());
}

#[test]
fn a_file_that_cannot_be_moved_keeps_to_its_size_and_says_why() {
    let mut trial = Trial::new("t.txt[last=16K]", "steps", 1000);
    let [folders @ .., file] = parts(&trial.folder().join("t.txt"));
    folders.iter().for_each(|it| fs::create_dir_all(it.join("full")).unwrap());
    let run = trial.command.succeeds();
    assert!(run.stderr.contains("cannot make") && run.stderr.lines().count() == 1, "{run:?}");
    assert!(fs::metadata(&file).unwrap().len() <= 4096);
    assert_eq!(Written::at(&[file]).count() + figure(&run, "lost"), 1000);
}
