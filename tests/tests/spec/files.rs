//! `@path`: reading a spec file, and following its changes.

use crate::support::{child, joined, notices, run, selected, try_capture};
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Stdio};
use std::time::Duration;
use tempfile::TempDir;
use tracegate_tests::Runner;

/// A child that follows the file `spec` in a folder of its own.
struct Follower {
    folder: TempDir,
    child: Child,
    answers: BufReader<ChildStdout>,
}

impl Follower {
    /// The child starts in the folder. `files` are there by then.
    fn start(files: &[(&str, &str)]) -> Self {
        let folder = TempDir::new().unwrap();
        files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
        let mut child = child(&["masks", "chdir=/", "obey-stdin"])
            .env("TRACEGATE", "@spec")
            .current_dir(folder.path())
            .stdin(Stdio::piped())
            .stderr(fs::File::create(folder.path().join("stderr")).unwrap())
            .spawn()
            .unwrap();
        let mut answers = BufReader::new(child.stdout.take().unwrap());
        answers.read_line(&mut String::new()).unwrap();
        Self { folder, child, answers }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// As editors save: a new file takes the old one's name.
    fn replace(&self, name: &str, text: impl AsRef<[u8]>) {
        fs::write(self.path("new"), text).unwrap();
        fs::rename(self.path("new"), self.path(name)).unwrap();
    }

    /// Takes the steps, and returns the masks after them.
    fn masks(&mut self, steps: &str) -> String {
        writeln!(self.child.stdin.as_ref().unwrap(), "{steps}masks").unwrap();
        let mut answer = String::new();
        self.answers.read_line(&mut answer).unwrap();
        answer.trim_end().into()
    }

    fn stderr(&self) -> String {
        fs::read_to_string(self.path("stderr")).unwrap()
    }

    #[track_caller]
    fn wait_until(&mut self, mut holds: impl FnMut(&mut Self) -> bool) {
        for _ in 0..6000 {
            if holds(self) {
                return;
            }
            std::thread::sleep(Duration::from_millis(20));
        }
        panic!("gave up at the masks {}\n{}", self.masks(""), self.stderr());
    }

    #[track_caller]
    fn wait_for(&mut self, masks: &str) {
        self.wait_until(|follower| follower.masks("") == masks);
    }
}

impl Drop for Follower {
    fn drop(&mut self) {
        // Waiting closes its stdin, which ends it.
        self.child.wait().unwrap();
    }
}

#[test]
fn editing_replacing_and_deleting_the_file_all_apply() {
    let mut follower = Follower::start(&[("spec", "btl=1\n")]);
    assert_eq!(follower.masks("sites\n"), "info low");
    fs::write(follower.path("spec"), "btl=2\n").unwrap();
    follower.wait_for("info low|mid");
    follower.replace("spec", "nic=dbg");
    follower.wait_for("dbg none");
    follower.masks("sites\n");
    fs::remove_file(follower.path("spec")).unwrap();
    follower.wait_for("info none");
    follower.replace("spec", "none");
    follower.wait_for("none none");
    follower.masks("sites\n");
    assert_eq!(joined(&follower.stderr()), "info,low,dbg");
}

#[test]
fn a_trigger_keeps_its_counts_while_it_stays_in_the_file() {
    let trigger = "retire -> on(btl=1)[skip=5]\n";
    let mut follower = Follower::start(&[("spec", trigger)]);
    assert_eq!(follower.masks("steps=3\n"), "info none");
    follower.replace("spec", format!("nic=dbg\nretire -> on(btl=10)[skip=3]\n{trigger}"));
    follower.wait_for("dbg none");
    assert_eq!(follower.masks("steps=2\n"), "dbg none");
    assert_eq!(follower.masks("steps=1\n"), "dbg low");
    // What it has switched stays, as a call does.
    follower.replace("spec", "");
    follower.wait_for("info low");
    assert_eq!(follower.masks("steps=9\n"), "info low");
}

#[test]
fn a_broken_edit_gives_one_message_and_keeps_the_last_good_spec() {
    let mut follower = Follower::start(&[("spec", "btl=1 @other"), ("other", "")]);
    follower.masks(&format!("configure=@{}\n", follower.path("other").display()));
    follower.replace("spec", "btl=2\r\n\r\nnic:dgb\r\nrvt:nothing");
    follower.wait_until(|follower| follower.stderr().contains('^'));
    // Another file's change shows that the broken one has been looked at again.
    follower.replace("other", "nic=0");
    follower.wait_for("none low");
    follower.replace("spec", "btl=10");
    follower.wait_for("none low|mid|high");
    let stderr = follower.stderr();
    assert!(stderr.starts_with("tracegate: keeping the last good spec: "), "{stderr}");
    assert!(
        stderr.contains("/spec:3: `nic` has no such") && stderr.lines().count() == 3,
        "{stderr}"
    );
}

#[test]
fn a_file_that_turns_unreadable_keeps_the_last_good_spec() {
    let mut follower = Follower::start(&[("spec", "btl=1")]);
    follower.replace("spec", "#".repeat(100_000));
    follower.wait_until(|follower| follower.stderr().contains("keeping the last good spec"));
    assert_eq!(follower.masks(""), "info low");
}

#[test]
fn an_included_file_is_followed_too() {
    let mut follower = Follower::start(&[("spec", "@inner nic=dbg"), ("inner", "btl=1")]);
    follower.replace("inner", "btl=2");
    follower.wait_for("dbg low|mid");
    fs::remove_file(follower.path("inner")).unwrap();
    follower.wait_for("dbg none");
    follower.replace("inner", "btl=1");
    follower.wait_for("dbg low");
}

#[test]
fn a_file_that_is_missing_at_first_is_named_and_awaited() {
    let mut follower = Follower::start(&[]);
    assert!(follower.stderr().starts_with("tracegate: TRACEGATE: cannot read the spec file"));
    follower.replace("spec", "btl=1");
    follower.wait_for("info low");
}

#[test]
fn calls_still_override_a_file_that_changes() {
    let mut follower = Follower::start(&[("spec", "nic")]);
    follower.masks("set-mask=dbg\n");
    follower.replace("spec", "nic btl=1");
    follower.wait_for("dbg low");
}

#[test]
fn only_a_spec_file_starts_a_thread() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("spec"), "").unwrap();
    let steps = ["sites", "threads", "configure=@spec", "configure=@spec", "threads"];
    let run = child(&steps).env("TRACEGATE", "all").current_dir(folder.path()).succeeds();
    assert_eq!(run.stdout, "1\n2\n");
}

#[test]
fn however_a_file_was_saved_it_means_the_same() {
    let clean = "nic=dbg|raw_pkt\nbtl:low\nrvt:qp[qpn > 9 &&\nqpn < 999]\n";
    let utf16 = |bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{clean}").encode_utf16().flat_map(bytes).collect::<Vec<_>>()
    };
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("my spec #1");
    for bytes in [
        clean.into(),
        format!("\u{feff}{clean}").into(),
        clean.replace('\n', "\r\n").into(),
        clean.replace('\n', "\r").into(),
        clean.replace('\n', "\t\n\n\t").replace(' ', "\t").into(),
        clean.replace(' ', "\u{a0}").into(),
        format!("# it's [all]\n{}", clean.replacen('\n', " # none\n", 2)).into(),
        [b"# caf\xe9\n", clean.as_bytes()].concat(),
        clean.to_uppercase().into(),
        clean.trim_end().into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ] {
        fs::write(&path, &bytes).unwrap();
        let seen = selected(&format!("@'{}'", path.display()));
        assert_eq!(seen, "dbg,pkt,low,remove 300", "{}", bytes.escape_ascii());
    }
}

#[test]
fn a_mistake_in_a_file_names_the_file_and_line() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("spec");
    let spec = format!("@'{}'", path.display());
    assert!(try_capture(&spec).unwrap_err().to_string().starts_with("cannot read the spec file"));
    for line_end in ["\n", "\r\n", "\r"] {
        fs::write(&path, ["# first", "btl=1", "nci"].join(line_end)).unwrap();
        let error = try_capture(&spec).unwrap_err().to_string();
        assert!(error.starts_with(&format!("{}:3: ", path.display())), "{error}");
    }
    let run = run(&spec, &["sites"]);
    assert!(notices(&run) == 1 && run.stderr.ends_with("info\nlow\n"), "{}", run.stderr);
}

/// Users keep these files. The sample must never be edited to make this pass.
#[test]
fn the_first_version_of_the_format_still_reads() {
    let samples = Path::new(env!("CARGO_MANIFEST_DIR")).join("samples");
    let mut child = child(&["masks", "sites"]);
    let run = child.env("TRACEGATE", "@spec-v1.txt").current_dir(samples).succeeds();
    assert_eq!(run.stdout, "info|raw_pkt low|mid\n");
    let expected = "info,pkt,low,mid,insert 7,enter post len=64,exit post returned,net";
    assert_eq!(joined(&run.stderr), expected);
}
