//! Input at and past each limit, in a child with little memory and time.

use crate::support::{child, notices};
use std::fs;
use std::os::unix::process::CommandExt;
use std::process::Command;
use tempfile::TempDir;
use tracegate_tests::Runner;

#[allow(unsafe_code, reason = "there is no safe way to limit a child")]
fn confined(folder: &TempDir, steps: &[&str]) -> Command {
    let confine = || {
        for (resource, most) in [(libc::RLIMIT_AS, 256 << 20), (libc::RLIMIT_CPU, 20)] {
            // SAFETY: the pointer is to a value that outlives the call.
            if unsafe {
                libc::setrlimit(resource, &libc::rlimit { rlim_cur: most, rlim_max: most })
            } != 0
            {
                return Err(std::io::Error::last_os_error());
            }
        }
        Ok(())
    };
    let mut child = child(steps);
    // SAFETY: `confine` makes only system calls, which is safe after a `fork`.
    unsafe { child.pre_exec(confine) };
    child.current_dir(folder.path());
    child
}

/// What `configure` says to `spec`: nothing, if it applies.
fn answer(folder: &TempDir, spec: &str) -> String {
    fs::write(folder.path().join("argument"), spec).unwrap();
    confined(folder, &["configure-from=argument", "sites"]).succeeds().stdout
}

#[track_caller]
fn assert_refused(folder: &TempDir, spec: &str, cause: &str) {
    let answer = answer(folder, spec);
    assert!(answer.starts_with("refused: ") && answer.contains(cause), "{answer}");
    assert!(answer.len() < 1000, "{answer}");
}

#[test]
fn a_spec_is_at_most_64_kib() {
    let folder = TempDir::new().unwrap();
    let longest = "nic,".repeat(16 * 1024);
    assert_eq!(answer(&folder, &longest), "");
    assert_refused(&folder, &format!("{longest} "), "at most 64 KiB");
    assert_refused(&folder, &longest.repeat(300), "at most 64 KiB");
    let run = confined(&folder, &["sites"]).env("TRACEGATE", format!("{longest} ")).succeeds();
    assert!(notices(&run) == 1 && run.stderr.ends_with("at most 64 KiB\ninfo\n"), "{run:?}");

    fs::File::create(folder.path().join("huge")).unwrap().set_len(1 << 30).unwrap();
    assert_refused(&folder, "@huge", "at most 64 KiB");
    fs::write(folder.path().join("half"), &longest[..32 * 1024]).unwrap();
    assert_refused(&folder, "@half @half", "/half: a spec, with the files that it includes, is");
}

#[test]
fn a_filter_nests_at_most_32_deep() {
    let folder = TempDir::new().unwrap();
    let nested = |depth| format!("[{}unit == 1{}]", "(".repeat(depth), ")".repeat(depth));
    assert_eq!(answer(&folder, &nested(32)), "");
    for spec in [nested(33), nested(30_000), format!("[{}unit == 1]", "!".repeat(60_000))] {
        assert_refused(&folder, &spec, "at most 32 deep");
    }
    assert_eq!(answer(&folder, &format!("nic[{}unit == 1]", "unit == 2 || ".repeat(5000))), "");
}

#[test]
fn files_nest_at_most_8_deep() {
    let folder = TempDir::new().unwrap();
    let write = |name: &str, text: &str| fs::write(folder.path().join(name), text).unwrap();
    (1..9).for_each(|depth| write(&depth.to_string(), &format!("@{}", depth + 1)));
    write("9", "btl");
    assert_eq!(answer(&folder, "@2"), "");
    assert_refused(&folder, "@1", "at most 8 deep");
    write("loop", "@./loop");
    assert_refused(&folder, "@loop", "includes itself");
}

#[test]
fn files_that_include_many_files_cost_little() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("empty"), "").unwrap();
    assert_eq!(answer(&folder, &"@empty ".repeat(64)), "");
    assert_refused(&folder, &"@empty ".repeat(65), "at most 64 files");

    fs::write(folder.path().join("big"), "#".repeat(60_000)).unwrap();
    assert_refused(&folder, &"@big ".repeat(12_000), "at most 64 KiB");
    // By another path each time, so that it is not seen to include itself.
    fs::create_dir(folder.path().join("d")).unwrap();
    fs::write(folder.path().join("fan"), "@d/../fan ".repeat(20)).unwrap();
    assert_refused(&folder, "@fan", "at most 8 deep");
}

#[test]
fn only_regular_files_are_read() {
    let folder = TempDir::new().unwrap();
    tracegate_tests::command("mkfifo").arg(folder.path().join("fifo")).succeeds();
    for spec in ["@fifo", "@.", "@/dev/zero"] {
        assert_refused(&folder, spec, "not a regular file");
    }
}

#[test]
fn patterns_and_open_brackets_take_no_exponential_or_quadratic_time() {
    let folder = TempDir::new().unwrap();
    assert_refused(&folder, &format!("{}z", "*?".repeat(30_000)), "has this name");
    assert_refused(&folder, &format!("{}z.rs", "*".repeat(60_000)), "no site is in such a file");
    for piece in ["[", "[,", "',\"", "a[a,"] {
        assert_refused(&folder, &piece.repeat(16_000), "");
    }
    let spec = format!("none note[text ~ {}b]", "*a".repeat(500));
    let echo = format!("echo={}", "a".repeat(5000));
    let run = confined(&folder, &[&echo]).env("TRACEGATE", spec).succeeds();
    assert!(notices(&run) == 0 && !run.stderr.contains("text="), "{}", run.stderr);
}

#[test]
fn there_are_at_most_63_outputs() {
    let folder = TempDir::new().unwrap();
    let step = |count| format!("set-output={}", "stderr,".repeat(count));
    assert_eq!(confined(&folder, &[&step(63), "sites"]).succeeds().stderr, "info\n");
    assert!(confined(&folder, &[&step(64)]).succeeds().stdout.contains("at most 63 outputs"));
}

#[test]
fn reconfiguring_for_ever_takes_constant_memory() {
    let run = child(&["set-output=", "churn=4000"]).succeeds();
    let peaks: Vec<usize> = run.stdout.lines().map(|line| line.parse().unwrap()).collect();
    assert!(peaks[1] <= peaks[0] + 4096, "{peaks:?}");
}
