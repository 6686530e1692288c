//! Choosing records, and what a trace says of itself.

use crate::support::{
    assert_same_lines, messages, number, printed, process_folder, read_whole, record, recorded,
};
use std::fs;
use std::path::Path;
use std::sync::Mutex;
use tempfile::tempdir;
use tracegate_reader::{Order, Record, Sink, Trace};
use tracegate_tests::{Runner, command};

/// Checks that `spec` selects from the trace in `folder` what the run wrote to `text` and `jsonl` there.
fn assert_selects_as_in_the_run(folder: &Path, spec: &str) {
    let trace = Trace::open(folder).unwrap();
    for output in ["text", "jsonl"] {
        let live = fs::read_to_string(folder.join(output)).unwrap();
        assert!(!live.is_empty(), "{spec}");
        assert_same_lines(&printed(trace.query().spec(spec), output), &live);
    }
}

#[test]
fn a_spec_selects_what_only_selected_in_the_run() {
    for spec in [
        "all",
        "dev:send",
        "dev=0x1",
        "-dev:data",
        "values.rs",
        "recorded::values",
        "integers[a > 100 || f < 0], compounds[dev.port != 0]",
        "send[len < 1000]",
        "named[opcode == Read]",
        "[unit < 0]",
        "[severity >= debug && cycle % 2 == 0]",
    ] {
        let only = format!("[only=\"{spec}\"]");
        let folder = record(&format!("ctf:trace, text:text{only}, jsonl:jsonl{only}"), "random 1");
        assert_selects_as_in_the_run(folder.path(), spec);
    }
}

#[test]
fn records_of_log_and_tracing_are_stored_and_selected_like_our_own() {
    for (options, spec) in [
        ("", "all"),
        ("[deferred=off]", "all"),
        ("", "dep=info, h2=debug"),
        ("[deferred=off]", "dep::a=debug, mio"),
        ("", "all, -h2, dep[len == 5]"),
        ("", "request, [severity >= info]"),
    ] {
        let (folder, only) = (tempdir().unwrap(), format!("[only=\"{spec}\"]"));
        let mut program = command(env!("CARGO_BIN_EXE_collected"));
        program.args(["global", "connect", "types", "spans", "levels", "keys"]);
        program.env(
            "TRACEGATE_OUT",
            format!("ctf:trace{options}, text:text{only}, jsonl:jsonl{only}"),
        );
        program.env("TRACEGATE", "all").current_dir(&folder).succeeds();
        assert_selects_as_in_the_run(folder.path(), spec);
    }
}

#[test]
#[ignore = "needs babeltrace2"]
fn babeltrace2_reads_the_records_of_log_and_tracing() {
    let folder = tempdir().unwrap();
    let mut program = command(env!("CARGO_BIN_EXE_collected"));
    program.args(["global", "connect", "types", "spans"]).env("TRACEGATE_OUT", "ctf:trace");
    program.env("TRACEGATE", "all").current_dir(&folder).succeeds();
    let printed = tracegate_tests::babeltrace::read(folder.path());
    assert_eq!(printed.lines().count(), messages(Trace::open(&folder).unwrap().query()).len());
    assert!(printed.contains("http_method = \"GET\""), "{printed}");
}

#[test]
fn reports_and_cut_records_keep_what_the_run_had() {
    let folder = record("ctf:trace, jsonl:jsonl", "sample");
    let live = fs::read_to_string(folder.path().join("jsonl")).unwrap();
    assert!(live.contains(r#""help":"plug it in""#) && live.contains(r#""exit_code":1"#));
    assert_same_lines(&printed(Trace::open(&folder).unwrap().query(), "jsonl"), &live);

    let folder = record("ctf:trace", "huge");
    let read = messages(Trace::open(&folder).unwrap().query());
    assert_eq!((read.len(), read.iter().filter(|it| it.contains("… [cut: ")).count()), (8, 4));
    assert!(read[3].ends_with(&"y".repeat(60_000)));
}

#[test]
fn a_site_that_never_ran_is_known_and_a_typo_is_not() {
    let folder = record("ctf:trace", "ticks 2");
    let trace = Trace::open(&folder).unwrap();
    for spec in ["named[raw == 1]", "send", "dev:compute", "spans.rs", "recorded::spans"] {
        assert_eq!(messages(trace.query().spec(spec)), [""; 0]);
    }
    for (spec, hint) in
        [("nmaed", "named"), ("named[rwa == 1]", "raw"), ("tick -> dump", "running")]
    {
        let error = trace.query().spec(spec).cursor().unwrap_err().to_string();
        assert!(error.contains(hint), "{error}");
    }
    let named = trace.events().into_iter().find(|event| event.name() == "named").unwrap();
    let fields = Vec::from_iter(named.fields().map(|(name, ty)| format!("{name}: {ty}")));
    assert_eq!(
        (named.subsystem(), fields.join(", ")),
        ("dev", "opcode: i8, raw: u8, flags: u16".into())
    );
}

#[test]
fn triggers_switch_what_is_selected() {
    let folder = record("ctf:trace", "stages");
    let trace = Trace::open(&folder).unwrap();
    let all = messages(trace.query());
    assert_eq!(messages(trace.query().spec("all, all -> off(all)[after=3]"))[..4], all[..4]);

    let folder = record("ctf:trace", "sample");
    let trace = Trace::open(&folder).unwrap();
    let spec = "bare -> on(dev:data)[skip=1], send[len == 4] -> off(all), send[len == 4] -> on(send)[skip=1]";
    let expected =
        ["round 0", "round 2", "enter send len=0", "exit send failed [DEV0007] err=no link"];
    assert_eq!(messages(trace.query().spec(spec)), expected);
    assert_eq!(messages(trace.query().spec(spec).last(3)), expected[1..]);
}

#[test]
fn threads_merge_by_time_and_a_range_of_times_or_a_tail_is_a_slice_of_that() {
    let folder = record("ctf:trace", "ticks 20000");
    let trace = Trace::open(&folder).unwrap();
    let take = |it: &Record<'_>| (it.time().unwrap(), number(it, "worker"), number(it, "seq"));
    let all = read_whole(trace.query(), take);
    assert!(all.is_sorted_by_key(|(time, ..)| time) && trace.start() == Some(all[0].0));
    for worker in 0..3 {
        assert!(all.iter().filter(|it| it.1 == worker).map(|it| it.2).eq(0..20_000));
    }
    for (first, last) in [(0, 10), (25_000, 41_000), (59_999, 59_999)] {
        let (since, until) = (all[first].0, all[last].0);
        let slice =
            Vec::from_iter(all.iter().copied().filter(|it| (since..=until).contains(&it.0)));
        let query = trace.query().since(since).until(until);
        assert!(read_whole(query.clone(), take) == slice);
        assert_eq!(read_whole(query.last(1), take), slice[slice.len() - 1..]);
    }
    let early = Vec::from_iter(all.iter().copied().filter(|it| it.2 < 2));
    assert_eq!(read_whole(trace.query().spec("tick[seq < 2]").last(5), take), early[1..]);
}

#[test]
fn packets_before_a_time_are_not_read() {
    let folder = record("ctf:trace", "ticks 20000");
    let trace = Trace::open(&folder).unwrap();
    let end = read_whole(trace.query().last(1), |record| record.time().unwrap())[0];
    let [all, some] = [trace.query(), trace.query().since(end)].map(|query| {
        let mut cursor = query.cursor().unwrap();
        while cursor.next().is_some() {}
        cursor.bytes_read()
    });
    assert!(some < all * 2 / 3, "{some} of {all}");
}

#[test]
fn a_trace_in_cycles_has_no_times_and_merges_by_the_highest_cycle_so_far() {
    let folder = tempdir().unwrap();
    for seed in 1..3 {
        let outputs = "ctf:cycles[clock=cycle], ctf:times";
        recorded(&folder, outputs, &format!("random {seed}"))
            .env("RANK", seed.to_string())
            .env("WORLD_SIZE", "3")
            .succeeds();
    }
    let [cycles, times] =
        ["cycles", "times"].map(|it| Trace::open(folder.path().join(it)).unwrap());
    assert!(cycles.start().is_none() && !cycles.processes()[0].has_time());
    assert!(
        read_whole(cycles.query(), |it| it.time().is_none() && it.elapsed_ns().is_none())
            == [true; 2600]
    );
    let error = cycles.query().since(times.start().unwrap()).cursor().unwrap_err();
    assert!(error.to_string().contains("clock=cycle"), "{error}");

    let take = |it: &Record<'_>| (it.rank().unwrap(), it.cycle(), it.message().into_owned());
    let merged = read_whole(times.query().order(Order::Cycle), take);
    let mut highest = [None; 3];
    let keys = merged.iter().map(|(rank, cycle, _)| {
        highest[*rank as usize] = highest[*rank as usize].max(*cycle);
        (highest[*rank as usize], rank)
    });
    assert!(keys.is_sorted());
    assert!(read_whole(cycles.query(), take) == merged);
}

#[test]
fn a_sink_gets_the_records_of_one_process() {
    struct Ranks(Mutex<Vec<Option<u64>>>);
    impl Sink for Ranks {
        fn record(&self, record: &Record<'_>) {
            self.0.lock().unwrap().push(record.rank());
        }
    }
    let folder = tempdir().unwrap();
    for rank in ["10", "9"] {
        recorded(&folder, "ctf:trace", "ticks 1")
            .env("RANK", rank)
            .env("WORLD_SIZE", "11")
            .succeeds();
    }
    // A folder that is named twice is read once.
    let trace = Trace::open_all([folder.path(), &process_folder(&folder)]).unwrap();
    let processes = Vec::from_iter(trace.processes().iter().map(|it| (it.name(), it.rank())));
    assert_eq!(processes, [9, 10].map(|rank| (Some("recorded"), Some(rank))));
    let sink = Ranks(Mutex::default());
    assert!(trace.query().processes(vec![1]).send_to(&sink).unwrap().is_empty());
    assert_eq!(sink.0.into_inner().unwrap(), [Some(10); 3]);
}

#[test]
#[cfg(unix)]
fn a_thousand_processes_read_with_256_descriptors() {
    if std::env::var_os("HAS_FEW_DESCRIPTORS").is_none() {
        let mut shell = command("sh");
        shell.args(["-c", "ulimit -n 256 && exec \"$0\" --exact \"$1\""]);
        shell.arg(std::env::current_exe().unwrap()).arg(std::thread::current().name().unwrap());
        return assert!(
            shell.env("HAS_FEW_DESCRIPTORS", "1").succeeds().stdout.contains("1 passed")
        );
    }
    let folder = record("ctf:trace", "ticks 2");
    let files = Vec::from_iter(fs::read_dir(process_folder(&folder)).unwrap().map(Result::unwrap));
    for copy in (1..1000).map(|copy| folder.path().join(copy.to_string())) {
        fs::create_dir(&copy).unwrap();
        files.iter().for_each(|it| fs::hard_link(it.path(), copy.join(it.file_name())).unwrap());
    }
    let times = read_whole(Trace::open(&folder).unwrap().query(), |record| record.time());
    assert!(times.len() == 6000 && times.is_sorted());
}
