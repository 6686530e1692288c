//! The rows for the speed and memory of the `tracegate` command. Times are wall times.

use crate::report::Report;
use crate::tool::{self, record, run};
use crate::{arrival, measure};
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::Stdio;

const EVENTS: u64 = 2_000_000;
const ROUNDS: usize = 5;

/// The arguments of each command, with a part of its output that shows that it read to the end. The
/// trace is `out`, and `longer` has one more event.
const COMMANDS: [(&str, &str); 5] = [
    ("show out", LAST_EVENT),
    ("show out -s request[addr==0x7f00001e847f]", LAST_EVENT),
    ("list out", " 2000000 "),
    ("stats out --by op", " 1000000 "),
    ("diff out longer", "out ends after 2000000 records"),
];
const LAST_EVENT: &str = "Store 0x7f00001e847f len 127 on hfi1_0";

pub fn one_thread(report: &mut Report) {
    let (tool, folder) = (tool::build(), tempfile::tempdir().unwrap());
    let folder = folder.path();
    record(folder, "1/out", EVENTS);
    record(folder, "1/longer", EVENTS + 1);
    check_results(&tool, folder);

    let peer = |arguments| run("babeltrace2".as_ref(), arguments, folder, Stdio::null());
    let [printing, decoding, ours @ ..] = measure::in_turns::<7>(ROUNDS, |at| match at {
        0 => peer("out").seconds,
        1 => peer("out -o dummy").seconds,
        _ => run(&tool, COMMANDS[at - 2].0, folder, Stdio::null()).seconds,
    });
    let names = COMMANDS.map(|(arguments, _)| arguments);
    let peers = [("babeltrace2 out", printing), ("babeltrace2 out -o dummy", decoding)];
    let seconds = peers.into_iter().chain(names.into_iter().zip(ours));
    report.table("Reading 2 million events", "ms", seconds.map(|(name, it)| (name, 1000.0 * it)));
    let [show, filter, list, stats, diff] = ours;
    report.at_least("show, times babeltrace2's rate of printing", printing / show, 20.0);
    report.at_least("a filter, times its rate of decoding", decoding / filter, 50.0);
    report.at_least("stats, times that rate", decoding / stats, 40.0);
    report.at_least("diff, for each side, times that rate", 2.0 * decoding / diff, 30.0);
    report.note("list, times that rate", decoding / list);
}

/// The same events from threads that take turns, so that the merge changes threads at each record.
pub fn threads(report: &mut Report) {
    const THREADS: [u32; 4] = [1, 2, 16, 200];
    let (tool, folder) = (tool::build(), tempfile::tempdir().unwrap());
    let folder = folder.path();
    THREADS.iter().for_each(|count| record(folder, &format!("{count}/by{count}"), EVENTS));
    for (command, target) in COMMANDS.iter().map(|it| it.0).zip([2.0, 1.5, 1.5, 1.5]) {
        let seconds: [f64; 4] = measure::in_turns(ROUNDS, |at| {
            let arguments = command.replace("out", &format!("by{}", THREADS[at]));
            run(&tool, &arguments, folder, Stdio::null()).seconds
        });
        let names = THREADS.map(|count| format!("{count} threads"));
        report.table(command, "ms", names.iter().zip(seconds.map(|it| 1000.0 * it)));
        let slowest = seconds[1..].iter().copied().fold(0.0, f64::max);
        report.at_most(&format!("{command}, over one thread"), slowest / seconds[0], target);
    }
}

fn check_results(tool: &Path, folder: &Path) {
    let printed = folder.join("printed");
    for (arguments, expected) in COMMANDS {
        run(tool, arguments, folder, File::create(&printed).unwrap().into());
        let mut lines = BufReader::new(File::open(&printed).unwrap()).lines();
        assert!(lines.any(|line| line.unwrap().contains(expected)), "{arguments}");
        if arguments == "show out" {
            arrival::lines(&printed, EVENTS);
        }
    }
}

pub fn memory(report: &mut Report) {
    let (tool, folder) = (tool::build(), tempfile::tempdir().unwrap());
    let (tool, folder) = (tool.as_path(), folder.path());
    record(folder, "1/out", EVENTS);
    record(folder, "1/large", 10 * EVENTS);
    let commands = [
        "show TRACE",
        "list TRACE",
        "stats TRACE --by op",
        "diff TRACE TRACE",
        "export TRACE -o TRACE.tables",
        "pack TRACE -o TRACE.pack",
        "timeline TRACE -o TRACE.pftrace",
    ];
    let peaks = |trace| {
        commands.map(|it| run(tool, &it.replace("TRACE", trace), folder, Stdio::null()).megabytes)
    };
    let (few, many) = (peaks("out"), peaks("large"));
    report.table("Peak memory, 2 million events", "MB", commands.into_iter().zip(few));
    report.table("Peak memory, 20 million events", "MB", commands.into_iter().zip(many));
    report.at_most("the most memory, in MB", few.into_iter().chain(many).fold(0.0, f64::max), 64.0);
}
