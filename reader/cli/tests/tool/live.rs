//! `show` prints what the recorded run's own outputs wrote.

use crate::support::{Folder, assert_same_text, every_type, example, scene};
use std::process::Command;
use tracegate_tests::command;

/// The presets, each program's own layout, and one with every placeholder but `{cpu}`.
const LAYOUTS: [Option<&str>; 6] = [
    None,
    Some("default"),
    Some("sim"),
    Some("mpi"),
    Some("ftrace"),
    Some(
        "{time} {uptime} {cycle} {unit} {host} {pid} {process} {rank} {job} {thread} {tid} \
         {subsystem} {category} {CATEGORY} {name} {severity} {file} {line} {module} {message}",
    ),
];

#[derive(Clone, Copy, PartialEq)]
enum Threads {
    One,
    /// A live file has their lines in the order of its writes, which need not be that of the times.
    Several,
}

/// Runs the program once for each layout, with an output for each spec beside two recordings.
fn check(program: impl Fn() -> Command, threads: Threads, specs: &[&str]) {
    for layout in LAYOUTS {
        let (folder, mut program) = (Folder::new(), program());
        let specs = ["all"].iter().chain(specs).enumerate();
        let kinds = if layout.is_none() { &["text", "jsonl"][..] } else { &["text"] };
        let cases =
            Vec::from_iter(kinds.iter().flat_map(|kind| specs.clone().map(move |it| (kind, it))));
        let outputs = cases.iter().map(|(kind, (at, spec))| {
            format!("{kind}:{kind}{at}-{{rank}}[buffered, only=\"{spec}\"],")
        });
        program.envs(layout.map(|layout| ("TRACEGATE_LINE", layout)));
        folder.record(
            &mut program,
            &(String::from_iter(outputs) + "ctf:plain[deferred=off], ctf:deferred"),
        );

        for (&kind, (at, spec)) in cases {
            let mut live = folder.read(&format!("{kind}{at}-0"));
            assert!(!live.is_empty(), "{spec} selects nothing");
            // rdmavt's own layout is `ftrace`.
            if layout == Some("ftrace") || kind == "text" && live.contains("] ..... ") {
                live = without_cpu(&live);
            }
            for trace in ["plain", "deferred"] {
                let mut arguments = vec!["show", trace];
                arguments.extend((at > 0).then_some(["-s", spec]).into_iter().flatten());
                arguments.extend(layout.into_iter().flat_map(|layout| ["-l", layout]));
                arguments
                    .extend((kind == "jsonl").then_some(["-o", "jsonl:-"]).into_iter().flatten());
                let (shown, what) = (folder.output(&arguments), format!("{arguments:?}"));
                match threads {
                    Threads::One => assert_same_text(&shown, &live, &what),
                    Threads::Several => assert_same_text(&sorted(&shown), &sorted(&live), &what),
                }
            }
        }
    }
}

fn without_cpu(text: &str) -> String {
    let lines = text.lines().map(|line| {
        let end = line.find("] ..... ").unwrap();
        format!("{}  -{}\n", &line[..end - 3], &line[end..])
    });
    lines.collect()
}

fn sorted(text: &str) -> String {
    let mut lines = Vec::from_iter(text.split_inclusive('\n'));
    lines.sort();
    lines.concat()
}

#[test]
fn l2sim() {
    // A short input keeps the test quick. Its stride fills one set, so lines are evicted.
    let input = Folder::new();
    let line = |n: u64| format!(" {} {:08x},8\n", ["L", "S", "M"][n as usize % 3], n % 37 * 0x1040);
    let strided = |n: u64| format!(" S {:08x},4\n", n * 0x2000);
    let path = input.path().join("input");
    std::fs::write(&path, String::from_iter((0..200).map(line).chain((0..20).map(strided))))
        .unwrap();
    let program = || {
        let mut program = command(example("l2sim"));
        program.arg(&path);
        program
    };
    let specs = [
        "l2=0xa",
        "-fill",
        "events.rs",
        "l2sim::cache",
        "fill[set == 0], evict[dirty == true]",
        "l2[unit == 3 && cycle in 100..900] l2:run",
        "access[op == Store && address > 0x8000]",
    ];
    check(program, Threads::One, &specs);
}

#[test]
fn btl() {
    let specs = ["btl=1", "btl:verbose", "btl.rs", "[rank == 0]"];
    check(|| command(example("btl")), Threads::Several, &specs);
}

#[test]
fn gpgpusim() {
    let specs = ["sim=0x11", "memory_*[unit == 2]", "-liveness", "gpgpusim.rs", "[cycle > 100]"];
    check(|| command(example("gpgpusim")), Threads::One, &specs);
}

#[test]
fn ipath() {
    let specs = ["ipath=0x83", "ipath=info|verbosedbg", "*_dbg", "examples/"];
    check(|| command(example("ipath")), Threads::One, &specs);
}

#[test]
fn rdmavt() {
    let specs = [
        "rvt=0x12",
        "rvt:rvt_qp*",
        "rvt:cq[opcode == SEND]",
        "memory.rs",
        "rdmavt::queue_pair",
        "rvt[dev.name ~ '*']",
    ];
    check(|| command(example("rdmavt")), Threads::One, &specs);
}

#[test]
fn offload() {
    let specs = ["host=0x1ff", "report=2", "total", "stages.rs", "offload::host", "-host"];
    check(|| command(example("offload")), Threads::One, &specs);
}

#[test]
fn fields_of_every_type_and_records_of_every_kind() {
    check(every_type, Threads::One, &["send[len == 0]", "compounds[dev.port == 1]", "values.rs"]);
}

#[test]
fn control_characters() {
    check(|| scene("note 1"), Threads::One, &[]);
}
