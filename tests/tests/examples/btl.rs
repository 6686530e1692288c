//! `btl`: four calls that tag their lines with the rank.

use crate::pattern::{assert_lines, matches};
use std::process::Command;
use tracegate_tests::{Runner, command};

fn btl(level: &str) -> Command {
    let mut btl = command(env!("CARGO_BIN_EXE_btl"));
    btl.env("BTL_BASE_DEBUG", level);
    btl
}

#[test]
fn output_and_error_always_print_each_with_its_newline_on_its_own_stream() {
    let source = include_str!("../../../runtime/examples/btl.rs");
    let line = |call| source.lines().position(|line| line.contains(call)).unwrap() + 1;
    let (output, error) = (line("output!("), line("error!("));
    for (launcher, rank) in [(None, 0), (Some(("OMPI_COMM_WORLD_RANK", "3")), 3)] {
        let run = btl("").envs(launcher).succeeds();
        assert_eq!(
            run.stdout,
            format!("[0,1,{rank}][btl.rs:{output}:run] sending 2 fragments on each of 2 rails\n")
        );
        assert_eq!(
            run.stderr,
            format!("[0,1,{rank}][btl.rs:{error}:run] the peer left before it acknowledged\n")
        );
    }
}

#[test]
#[cfg_attr(not(debug_assertions), ignore = "needs a debug build")]
fn debug_prints_from_level_1_and_verbose_from_level_2() {
    for (level, debug, verbose) in [("0", 0, 0), ("1", 2, 0), ("2", 2, 4), ("100", 2, 4)] {
        let stderr = btl(level).succeeds().stderr;
        let count = |pattern| stderr.lines().filter(|line| matches(pattern, line)).count();
        assert_eq!(count("[0,1,0][btl.rs:%u:drive] rail %u is connected"), debug);
        assert_eq!(count("[0,1,0][btl.rs:%u:send_frag] rail %u sends fragment %u"), verbose);
        assert_eq!(stderr.lines().count(), debug + verbose + 1);
    }
}

/// A datagram socket keeps each write apart.
#[test]
#[cfg(unix)]
#[cfg_attr(not(debug_assertions), ignore = "needs a debug build")]
fn a_line_takes_one_write() {
    use std::os::{fd::OwnedFd, unix::net::UnixDatagram};
    let (ours, theirs) = UnixDatagram::pair().unwrap();
    btl("2").arg("1").stderr(OwnedFd::from(theirs)).succeeds();
    ours.set_nonblocking(true).unwrap();
    let mut buffer = [0; 4096];
    let mut writes = Vec::new();
    while let Ok(length @ 1..) = ours.recv(&mut buffer) {
        writes.push(String::from_utf8(buffer[..length].to_vec()).unwrap());
    }
    writes.sort_by_key(|line| line.split_once("] ").map(|(_, message)| message.to_owned()));
    let connected = "[0,1,0][btl.rs:%u:drive] rail %u is connected\n";
    let sent = "[0,1,0][btl.rs:%u:send_frag] rail %u sends fragment 0\n";
    let error = "[0,1,0][btl.rs:%u:run] the peer left before it acknowledged\n";
    assert_lines(writes.iter().map(String::as_str), &[connected, sent, connected, sent, error]);
}
