//! What `list` says of how each process ended and what it lost, and what a copy keeps of that.

use crate::directed::{Running, launched};
use crate::runs::column;
use crate::support::{Folder, assert_has, scene};
use tracegate_tests::Runner;

/// The last cell of each row in the first table that `list` prints.
fn endings(folder: &Folder, trace: &str) -> Vec<String> {
    let listed = folder.output(&["list", trace]);
    let rows = listed.lines().skip(1).take_while(|line| !line.is_empty());
    rows.map(|row| row.split_whitespace().last().unwrap().to_owned()).collect()
}

#[test]
#[cfg(target_os = "linux")]
fn list_says_how_each_process_ended_and_a_copy_keeps_that() {
    let folder = Folder::with_scene("steps 1");
    let mut panicking = scene("panic");
    panicking.current_dir(folder.path()).env("TRACEGATE", "all").env("TRACEGATE_OUT", "ctf:run");
    assert!(!panicking.run().status.success());
    let mut last = Running::directed(&folder, &[]);
    last.direct("step");
    assert_eq!(endings(&folder, "run"), ["exited", "panicked", "running"]);
    last.kill();
    assert_eq!(endings(&folder, "run"), ["exited", "panicked", "killed"]);

    folder.output(&["show", "run", "--run=all", "-o", "ctf:copy"]);
    assert_eq!(endings(&folder, "copy"), ["exited", "panicked", "killed"]);
    assert_eq!(column(&folder.output(&["list", "copy"]), "run"), ["1", "2", "3"]);
}

#[test]
#[cfg(target_os = "linux")]
fn list_gives_the_size_on_disk() {
    let folder = Folder::with_scene("steps 100000");
    let listed = folder.output(&["list", "run"]);
    let size = listed.lines().nth(1).unwrap().split_whitespace().rev().nth(1).unwrap();
    let counted = folder.shell("du -ch run/*/* run/*/.status | tail -n 1").succeeds().stdout;
    assert_eq!(format!("{size}\ttotal\n"), counted);
}

#[test]
#[ignore = "needs mount namespaces"]
fn a_loss_on_a_disk_that_stays_full_is_listed_and_reported() {
    let script =
        r#"mkdir fs && mount -t tmpfs -o size=8m none fs && cd fs && "$0" "$@" && cp -r run .."#;
    let launcher = ["unshare", "--map-root-user", "--mount", "sh", "-c", script];
    let folder = Folder::new();
    let run = folder.record(&mut launched(&launcher, &scene("flood 600000")), "ctf:run");
    let lost: u64 = run.stdout.trim().parse().unwrap();
    assert!(lost > 0);

    for arguments in
        ["show run --last=1", "stats run", "export run -o tables", "show run -o ctf:copy"]
    {
        let run = folder.tool(&Vec::from_iter(arguments.split(' '))).run();
        assert_eq!((run.status.code(), run.stderr.lines().count()), (Some(2), 1), "{}", run.stderr);
        assert_has(&run.stderr, &format!("in all, {lost} records could not be written"));
    }
    for trace in ["run", "copy"] {
        let listed = folder.output(&["list", trace]);
        assert_eq!(column(&listed, "lost"), [lost.to_string()]);
        assert_eq!(column(&listed, "records"), [(600_000 - lost).to_string()]);
    }
}
