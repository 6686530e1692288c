//! The commands of `docs/guides/simulator.md`, in the order that they stand there.
#![cfg(target_os = "linux")]

use crate::support::{Folder, changed_l2sim};
use crate::transcript::{blocks, fits};
use std::io::Write;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Stdio};
use tracegate_tests::{Runner, command};

/// Each command, with the lines below it.
fn steps() -> Vec<(String, String)> {
    let commands = format!("\n{}", blocks("docs/guides/simulator.md", "console").concat());
    let split = |step: &str| {
        let (command, below) = step.split_once('\n').unwrap_or((step, ""));
        (command.replace("./l2sim", "l2sim"), below.to_owned())
    };
    commands.split("\n$ ").skip(1).map(split).collect()
}

/// Starts l2sim, and returns once it has served the accesses that were typed and waits for more.
fn start_with_input(folder: &Folder, script: &str, typed: &str) -> Child {
    // The tests themselves may have been started with SIGINT ignored.
    let mut shell = folder.shell(&format!("exec env --default-signal=INT {script}"));
    let mut child = shell.stdin(Stdio::piped()).spawn().unwrap();
    // These empty lines are more than a pipe and a buffer hold, so all before them has been read.
    let input = format!("{typed}{}", "\n".repeat(1 << 21));
    child.stdin.as_mut().unwrap().write_all(input.as_bytes()).unwrap();
    child
}

/// Waits until the program has a handler for SIGINT, which tracegate installs shortly after the start.
fn await_handler(child: &Child) {
    const SIGINT: u64 = 1 << 1;
    for _ in 0..6000 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
        let caught = status.lines().find_map(|line| line.strip_prefix("SigCgt:")).unwrap();
        if u64::from_str_radix(caught.trim(), 16).unwrap() & SIGINT != 0 {
            return;
        }
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    panic!("the program installs no handler");
}

/// Presses Ctrl-C, and returns what the program printed on stderr.
fn interrupt(mut child: Child) -> String {
    let _stays_open = child.stdin.take();
    command("bash").args(["-c", &format!("kill -INT {}", child.id())]).succeeds();
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.signal(), Some(2));
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn the_commands_print_what_the_page_says() {
    let (folder, mut hung) = (Folder::new(), None);
    let bug = ("cache.rs", "Op::Store | Op::Modify", "Op::Modify");
    let changed = changed_l2sim("l2sim_changed", &[bug]).get_program().to_str().unwrap().to_owned();
    let results = folder.shell("TRACEGATE=none l2sim").succeeds().stdout;
    for (script, below) in steps().into_iter().filter(|(script, _)| !script.contains(" gdb ")) {
        let (printed, expected) = match (script.ends_with(" -"), below.split_once("^C\n")) {
            (true, Some((typed, expected))) => {
                let child = start_with_input(&folder, &script, typed);
                await_handler(&child);
                (interrupt(child), expected)
            }
            (true, None) => {
                hung = Some(start_with_input(&folder, &script, &below));
                continue;
            }
            (false, _) => {
                let run =
                    folder.shell(&script.replace("l2sim_changed", &format!("'{changed}'"))).run();
                let differs = script.starts_with("tracegate diff");
                assert_eq!(run.status.code(), Some(differs.into()), "{script}\n{}", run.stderr);
                (run.stdout.replace(&results, "") + &run.stderr, &*below)
            }
        };
        assert!(fits(&printed, expected), "{script}\n{printed}");
        assert!(!script.contains("after=200]") || printed.lines().count() == 401, "{printed}");
    }
    interrupt(hung.unwrap());
}

#[test]
#[ignore = "needs gdb"]
fn the_debugger_stops_where_the_page_says() {
    let (script, expected) = steps().into_iter().find(|it| it.0.contains(" gdb ")).unwrap();
    let printed = Folder::new().shell(&script).env_remove("DEBUGINFOD_URLS").succeeds().stdout;
    assert!(fits(&printed, &expected), "{printed}");
}
