//! How `l2sim` reads a trace.

use crate::l2sim::l2sim;
use std::fs::{self, File};
use tracegate_tests::{Run, Runner, command};

/// Five lines of one set, of which the first is used twice and then makes room for the fifth.
const TRACE: &str = "I  04000000,3\n S 04000008,8\n L 04002000,4\n M 04004000,4\n L 04006000,1\n \
                     L 04008000,1\n L 1ffefff0c0,8\n";

const RESULT: &str = "\
partition       hits     misses  evictions
        0          1          5          1
        1          0          0          0
        2          0          0          0
        3          0          1          0
7 accesses in 121 cycles
";

fn simulate(trace: impl AsRef<[u8]>) -> Run {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.trace"), trace).unwrap();
    l2sim().current_dir(&folder).arg("a.trace").run()
}

#[track_caller]
fn assert_malformed(run: &Run, place: &str) {
    assert_eq!((run.status.code(), &*run.stdout), (Some(65), ""), "{}", run.stderr);
    assert!(run.stderr.starts_with(&format!("error[SIM0003]: {place}: ")), "{}", run.stderr);
    assert!(run.stderr.lines().count() == 4 && run.stderr.len() < 1000, "{}", run.stderr);
}

#[test]
fn a_file_gives_the_result_and_no_trace_lines() {
    let run = simulate(TRACE);
    assert_eq!((run.status.code(), &*run.stdout, &*run.stderr), (Some(0), RESULT, ""));
}

#[test]
fn a_dash_is_stdin() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, TRACE).unwrap();
    assert_eq!(l2sim().arg("-").stdin(File::open(&file).unwrap()).succeeds().stdout, RESULT);
}

#[test]
fn remarks_blank_lines_line_ends_and_a_bom_change_nothing() {
    let long_remark = [b"==7== Command: ", &[0xff; 500][..], b"\n", TRACE.as_bytes()].concat();
    let variants = [
        format!("==7== Lackey\n==7== \n{TRACE}--7-- warning\n==7== Exit code: 0\n"),
        format!("\n{}", TRACE.replace('\n', "\n \n\n")),
        TRACE.replace('\n', "\r\n"),
        TRACE.replace(' ', "\t"),
        TRACE.to_uppercase(),
        TRACE.trim_end().into(),
        format!("\u{feff}{TRACE}"),
        format!("\u{feff}==7== Lackey\r\n{TRACE}"),
    ];
    for variant in variants.map(String::into_bytes).into_iter().chain([long_remark]) {
        let run = simulate(&variant);
        assert_eq!((&*run.stdout, &*run.stderr), (RESULT, ""), "{}", variant.escape_ascii());
    }
}

#[test]
fn a_missing_file_or_a_folder_is_a_coded_error() {
    let folder = tempfile::tempdir().unwrap();
    for path in ["gone.trace", "."] {
        let run = l2sim().current_dir(&folder).arg(path).run();
        assert_eq!((run.status.code(), &*run.stdout), (Some(66), ""));
        let start = format!("error[SIM0002]: cannot read {path}\n  caused by: ");
        assert!(run.stderr.starts_with(&start), "{}", run.stderr);
    }
}

#[test]
fn a_malformed_line_is_a_coded_error_with_its_place() {
    let long_with_a_good_start = format!(" L 0400,4{}x", " ".repeat(200));
    let lines: [&[u8]; 9] = [
        b"hello",
        b" X 0400,4",
        b" L 0400",
        b" L 04g0,4",
        b" L 0400,-4",
        b" L 10000000000000000,4",
        b" L 04\xff\xfe,4",
        b"\x1b[2J\0",
        long_with_a_good_start.as_bytes(),
    ];
    let before = format!("==7== {}\n\nI  0400,3\n", "long ".repeat(100));
    for line in lines {
        let run = simulate([before.as_bytes(), line, b"\n", TRACE.as_bytes()].concat());
        assert_malformed(&run, "a.trace:4");
    }
}

#[test]
fn a_malformed_line_is_shown_with_a_caret() {
    let expected = "\
error[SIM0003]: a.trace:2: expected a hex digit or a comma
                L\t04g0,4
                 \t  ^
  help: an access looks like ` L 04222cac,8`
";
    assert_eq!(simulate("I  0400,3\n L\t04g0,4\n").stderr, expected);
}

#[test]
fn a_file_with_no_accesses_is_a_coded_error() {
    // Lackey without `--trace-mem=yes` writes the first. The second reads as one long remark.
    for trace in ["==7== Lackey\n".into(), format!("==7== Lackey\n{TRACE}").replace('\n', "\r")] {
        let run = simulate(trace);
        assert_eq!((run.status.code(), &*run.stdout), (Some(65), ""));
        assert!(run.stderr.starts_with("error[SIM0004]: a.trace "), "{}", run.stderr);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn memory_does_not_grow_with_a_line_or_with_the_trace() {
    let in_32_megabytes = |producer: &str| {
        let script = format!("({producer}) 2>/dev/null | (ulimit -v 32768; exec \"$0\" -)");
        command("sh").args(["-c", &script]).arg(l2sim().get_program()).run()
    };
    assert_malformed(&in_32_megabytes("cat /dev/zero"), "-:1");

    let long_remark = in_32_megabytes("printf ==; head -c 99000000 /dev/zero; echo; echo I 40,3");
    assert!(long_remark.stdout.contains("\n1 accesses"), "{long_remark:?}");
    let long_trace = in_32_megabytes("seq 2500000 | sed 's/.*/ L &00,4/'");
    assert!(long_trace.stdout.contains("\n2500000 accesses"), "{long_trace:?}");
}
