//! `[last=SIZE]` for `text` and `jsonl`.

use crate::harness::{Trial, Written, figure};
use crate::mounts::on;
use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;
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
fn a_restart_rotates_the_lines_of_a_crash_away() {
    for name in ["t.txt", "t.jsonl"] {
        let output = format!("{name}[last=1M]");
        let folder = tempfile::tempdir().unwrap();
        // A run with no lines takes the place of none.
        for count in [1, 2, 3, 0, 0, 4, 5] {
            let mut crash = Trial::new(&output, "killed", count);
            assert_eq!(crash.command.current_dir(&folder).run().stderr, "");
        }
        let counts = parts(&folder.path().join(name)).map(|part| Written::at(&[part]).count());
        assert_eq!(counts, [2, 3, 4, 5]);
    }
}

#[test]
fn a_restart_keeps_the_old_files_and_their_mode_if_the_newest_is_missing() {
    let mut trial = Trial::new("t.txt[last=16K]", "steps", 3);
    let [.., old, newest] = parts(&trial.folder().join("t.txt"));
    fs::write(&old, "old\n").unwrap();
    fs::set_permissions(&old, fs::Permissions::from_mode(0o640)).unwrap();
    trial.command.succeeds();
    assert_eq!(fs::read_to_string(old).unwrap(), "old\n");
    assert_eq!(fs::metadata(newest).unwrap().mode() & 0o777, 0o640);
}

#[test]
fn an_exec_is_no_restart() {
    let mut trial = Trial::new("t.txt[last=1M]", "exec", 10);
    trial.command.succeeds();
    assert_eq!((trial.files().len(), trial.written().unbroken()), (1, vec![10, 10]));
}

/// Rotates through a file that `prepare` has set up, and returns the four that are left.
fn rotated(trial: &mut Trial, prepare: impl FnOnce(&Path)) -> [PathBuf; 4] {
    let path = trial.folder().join("t.txt");
    fs::write(&path, "").unwrap();
    prepare(&path);
    trial.command.succeeds();
    assert_newest(&path, 0, 1000);
    parts(&path)
}

#[test]
fn rotated_files_keep_the_mode() {
    for mode in [0o600, 0o666] {
        let mut trial = Trial::new("t.txt[last=16K]", "steps", 1000);
        let set_mode = |path: &Path| fs::set_permissions(path, fs::Permissions::from_mode(mode));
        let files = rotated(&mut trial, |path| set_mode(path).unwrap());
        assert_eq!(files.map(|file| fs::metadata(file).unwrap().mode() & 0o777), [mode; 4]);
    }
}

#[test]
#[ignore = "needs root, to give files away"]
fn rotated_files_keep_the_owner_and_the_group() {
    let mut trial = Trial::new("t.txt[last=16K]", "steps", 1000);
    let give_away = |path: &Path| std::os::unix::fs::chown(path, Some(65_534), Some(4)).unwrap();
    let metadata = rotated(&mut trial, give_away).map(|file| fs::metadata(file).unwrap());
    assert_eq!(metadata.map(|file| (file.uid(), file.gid())), [(65_534, 4); 4]);
}

#[test]
#[ignore = "needs temporary files with access control lists"]
#[allow(unsafe_code, reason = "the standard library has no extended attributes")]
fn rotated_files_keep_the_access_control_list() {
    use std::os::fd::AsRawFd;
    let name = c"system.posix_acl_access".as_ptr();
    // These are a tag, permissions and an id: the owner, one user, the group, the mask and others.
    let entries: [(u32, u32, u32); 5] =
        [(1, 6, !0), (2, 4, 0), (4, 0, !0), (16, 4, !0), (32, 0, !0)];
    let words =
        entries.into_iter().flat_map(|(tag, permissions, id)| [tag | permissions << 16, id]);
    let list = Vec::from_iter([2].into_iter().chain(words).flat_map(u32::to_le_bytes));
    let set_list = |path: &Path| {
        let file = fs::File::open(path).unwrap();
        // SAFETY: the name ends in a NUL, and the call reads no more than `list`.
        let status =
            unsafe { libc::fsetxattr(file.as_raw_fd(), name, list.as_ptr().cast(), list.len(), 0) };
        assert_eq!(status, 0);
    };
    let mut trial = Trial::new("t.txt[last=16K]", "steps", 1000);
    for path in rotated(&mut trial, set_list) {
        let file = fs::File::open(path).unwrap();
        let mut found = vec![0_u8; list.len()];
        // SAFETY: the name ends in a NUL, and the call writes no more than `found`.
        unsafe { libc::fgetxattr(file.as_raw_fd(), name, found.as_mut_ptr().cast(), found.len()) };
        assert_eq!(found, list);
    }
}

#[test]
fn an_archiver_that_takes_the_old_files_loses_no_record() {
    let mut trial = Trial::new("t.txt[last=4K]", "steps", 30_000);
    let [oldest_first @ .., _] = parts(&trial.folder().join("t.txt"));
    let archived = trial.folder().join("archived");
    let run = std::thread::scope(|scope| {
        let program = scope.spawn(|| trial.command.succeeds());
        for old in oldest_first.iter().cycle().take_while(|_| !program.is_finished()) {
            let _may_be_missing = fs::rename(old, &archived);
            std::thread::sleep(Duration::from_micros(100));
        }
        program.join().unwrap()
    });
    assert_eq!((&*run.stderr, figure(&run, "lost")), ("", 0));
    assert!(archived.exists());
}

#[test]
#[ignore = "needs mount namespaces"]
fn on_a_small_disk_the_files_go_on_in_the_space_that_they_have() {
    for output in ["t.txt[last=1G]", "t.txt[last=1G, buffered]"] {
        for (scenario, worker, fewest) in [("own-write", 0, 2500), ("squeezed", 1, 250)] {
            let mut trial = on("-t tmpfs -o size=1m", output, scenario, 15_000);
            let run = trial.command.succeeds();
            assert_eq!((&*run.stderr, figure(&run, "lost")), ("", 0), "{output} {scenario}");
            let files =
                parts(&trial.folder().join("t.txt")).into_iter().filter(|part| part.exists());
            let steps = &Written::at(&Vec::from_iter(files)).steps[&worker];
            assert!(steps.len() > fewest, "{output} {scenario}: {}", steps.len());
            assert!(steps.iter().copied().eq(15_000 - steps.len() as u64..15_000));
        }
    }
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
