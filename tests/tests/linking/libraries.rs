//! The crates in `crates/linking`.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::{fs, thread, time::Duration};
use tempfile::{TempDir, tempdir};
use tracegate_tests::{Runner, cargo, command};

const SCRATCH: &str = env!("CARGO_TARGET_TMPDIR");

fn built(file: &str) -> PathBuf {
    static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
        // Only as a dependency is `holder` built to share the standard library.
        cargo("linking", SCRATCH)
            .args(["build", "--locked", "--workspace", "--exclude=holder"])
            .succeeds();
        Path::new(SCRATCH).join("crates/debug")
    });
    FOLDER.join(file)
}

fn host(folder: &TempDir, spec: &str) -> Command {
    let mut host = command(built("host"));
    host.current_dir(folder).env("TRACEGATE", spec).env("TRACEGATE_LINE", "{message}");
    host
}

#[test]
fn a_tracegate_in_a_dylib_knows_the_programs_names_and_codes() {
    let guest = built("libguest.so");
    let mut run = cargo("linking", SCRATCH);
    run.args(["run", "--quiet", "--locked", "-p", "linked"]).arg(guest);
    let stderr = run.env("TRACEGATE_LINE", "{message}").succeeds().stderr;
    let expected =
        "enter first_step\nin the library\nerror[APP0001]: it failed\nexit first_step returned\n";
    assert_eq!(stderr, expected);
    assert!(run.env("TRACEGATE", "ap").succeeds().stderr.contains("the nearest is `app`"));
}

#[test]
fn a_library_leaves_the_names_of_another_alone() {
    let (folder, plugins) = (tempdir().unwrap(), ["libdisk.so", "libnic.so"].map(built));
    let stderr = |spec| host(&folder, spec).args(&plugins).args(&plugins).succeeds().stderr;
    assert_eq!(stderr("disk:io[block > 0], nic=pkt"), "port=1\nblock=2\nport=3\n");
    assert_eq!(stderr("all[has(port) && port == 3]"), "port=3\n");
    // A mistake within its own subsystem is still reported, and only by it.
    assert_eq!(stderr("disk:oi").matches("tracegate: ").count(), 1);
    assert_eq!(stderr("disk[blok > 0]").matches("tracegate: ").count(), 1);
}

#[test]
fn an_unloaded_library_goes_on_following_its_spec_file() {
    let (folder, disk) = (tempdir().unwrap(), built("libdisk.so"));
    fs::write(folder.path().join("spec"), "disk").unwrap();
    let mut host = host(&folder, "@spec");
    host.args([&disk, &disk]).arg("wait").args([&disk, &disk]).stdin(Stdio::piped());
    let mut host = host.spawn().unwrap();
    BufReader::new(host.stdout.take().unwrap()).lines().next().expect("the host ended").unwrap();
    fs::write(folder.path().join("spec"), "disk[block != 3], nic").unwrap();
    // The manual promises that an edit applies within a second.
    thread::sleep(Duration::from_secs(2));
    let _ = host.stdin.take().unwrap().write_all(b"\n");
    let output = host.wait_with_output().unwrap();
    assert!(output.status.success(), "{}", output.status);
    assert_eq!(String::from_utf8_lossy(&output.stderr), "block=0\nblock=1\nblock=4\n");
}

#[test]
fn the_records_of_every_load_and_every_copy_are_kept() {
    let (folder, copies) = (tempdir().unwrap(), tempdir().unwrap());
    let copies = ["a.so", "b.so", "c.so", "d.so"].map(|name| {
        fs::copy(built("libdisk.so"), copies.path().join(name)).unwrap();
        copies.path().join(name)
    });
    let mut host = host(&folder, "disk");
    let run =
        host.env("TRACEGATE_OUT", "text:t.log[buffered]").args(&copies).args(&copies).succeeds();
    assert_eq!(run.stderr, "");
    let read =
        |entry: std::io::Result<fs::DirEntry>| fs::read_to_string(entry.unwrap().path()).unwrap();
    let mut files: Vec<_> = fs::read_dir(&folder).unwrap().map(read).collect();
    files.sort();
    assert_eq!(files, [0, 1, 2, 3].map(|first| format!("block={first}\nblock={}\n", first + 4)));
}

#[test]
fn a_signal_finishes_the_outputs_of_every_copy() {
    use std::os::unix::process::ExitStatusExt;
    let folder = tempdir().unwrap();
    let mut host = host(&folder, "all");
    host.env("TRACEGATE_OUT", "stderr[buffered, signals]").stdin(Stdio::piped());
    let mut host = host.args(["libdisk.so", "libnic.so"].map(built)).arg("wait").spawn().unwrap();
    let _keeps_it_waiting = host.stdin.take();
    BufReader::new(host.stdout.take().unwrap()).lines().next().expect("the host ended").unwrap();
    command("sh").args(["-c", &format!("kill -TERM {}", host.id())]).succeeds();
    let output = host.wait_with_output().unwrap();
    assert_eq!(output.status.signal(), Some(libc::SIGTERM));
    assert_eq!(String::from_utf8_lossy(&output.stderr), "port=1\nblock=0\n");
}
