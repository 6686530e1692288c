//! What reaches stdout and stderr, and in what colour.

use crate::support::{child, joined, rerun_alone};
use std::fs::File;
use std::io::Read;
use std::os::fd::FromRawFd;
use std::ptr::{null, null_mut};
use tracegate_tests::{Runner, json_lines};

#[test]
fn the_console_macros_print_once_on_their_own_stream_whatever_the_outputs() {
    let folder = tempfile::tempdir().unwrap();
    for list in [
        ",",
        "stderr",
        "stdout",
        "stderr,stdout,stderr",
        "stdout[buffered],stderr[buffered]",
        "stderr[only=nic]",
        "text:/dev/stdout",
        "trace.log",
        "trace.jsonl",
        "ring",
        "test",
        "test,stderr,stdout",
        "log,tracing",
    ] {
        let mut child = child(&["console"]);
        child.env("TRACEGATE", "none").env("TRACEGATE_OUT", list).env_remove("TRACEGATE_LINE");
        let run = child.current_dir(folder.path()).succeeds();
        assert_eq!(run.stdout, "to stdout\n", "{list}");
        assert_eq!(run.stderr, "to stderr\nerror: reported\n", "{list}");
    }
    let read = |name| std::fs::read_to_string(folder.path().join(name)).unwrap();
    assert_eq!(read("trace.log").lines().count(), 3);
    let kinds: Vec<_> =
        json_lines(&read("trace.jsonl")).iter().map(|it| it["kind"].clone()).collect();
    assert_eq!(kinds, ["message", "error", "error"]);
}

#[test]
fn json_on_a_stream_replaces_that_streams_plain_lines() {
    let run = |list| child(&["console"]).env("TRACEGATE_OUT", list).succeeds();
    let messages = |text: &str| -> Vec<_> {
        json_lines(text).iter().map(|record| record["message"].clone()).collect()
    };
    let on_stdout = run("jsonl:-");
    assert_eq!(messages(&on_stdout.stdout), ["to stdout"]);
    assert_eq!(joined(&on_stdout.stderr), "to stderr,error: reported");
    let on_stderr = run("jsonl:/dev/stderr");
    assert_eq!(on_stderr.stdout, "to stdout\n");
    assert_eq!(messages(&on_stderr.stderr), ["to stderr", "error: reported"]);
}

#[test]
fn the_harness_captures_the_test_output() {
    let Some(mut alone) = rerun_alone() else { return crate::sites::run() };
    alone.env("TRACEGATE_OUT", "test").env("TRACEGATE_LINE", "traced {message}");
    let quiet = alone.succeeds();
    assert!(!quiet.stdout.contains("traced") && quiet.stderr.is_empty(), "{quiet:?}");
    assert!(alone.arg("--show-output").succeeds().stdout.contains("\ntraced info\n"));
}

/// What the child shows when its stderr is a terminal.
#[allow(unsafe_code, reason = "the standard library cannot open a pseudo-terminal")]
fn on_a_terminal(variables: &[(&str, &str)]) -> String {
    let (mut screen, mut device) = (0, 0);
    // SAFETY: the pointers are valid or may be null, and nothing else owns the new descriptors.
    let (mut screen, device) = unsafe {
        assert_eq!(libc::openpty(&mut screen, &mut device, null_mut(), null(), null()), 0);
        (File::from_raw_fd(screen), File::from_raw_fd(device))
    };
    let mut child = child(&["one-line"]);
    child.env("TRACEGATE", "sim").env("TRACEGATE_LINE", "{category:6}|{message}");
    child.env("TERM", "xterm").envs(variables.iter().copied()).stderr(device).succeeds();
    let (mut shown, mut byte) = (Vec::new(), [0]);
    while byte != *b"\n" {
        screen.read_exact(&mut byte).unwrap();
        shown.extend(byte);
    }
    String::from_utf8(shown).unwrap()
}

#[test]
fn a_terminal_gets_colour_unless_it_is_unwanted() {
    let coloured = "\x1b[33mcache \x1b[0m|miss\r\n";
    assert_eq!(on_a_terminal(&[]), coloured);
    assert_eq!(on_a_terminal(&[("NO_COLOR", "")]), coloured);
    assert_eq!(on_a_terminal(&[("NO_COLOR", "1")]), "cache |miss\r\n");
    assert_eq!(on_a_terminal(&[("TERM", "dumb")]), "cache |miss\r\n");
    assert!(!on_a_terminal(&[("TRACEGATE_OUT", "jsonl:/dev/stderr")]).contains('\x1b'));
}
