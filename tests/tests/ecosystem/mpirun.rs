//! The `btl` example on four ranks of a real Open MPI, on loopback.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Command;
use tracegate_tests::{Runner, command, json_lines};

const BTL: &str = env!("CARGO_BIN_EXE_btl");
const RANKS: [usize; 4] = [0, 1, 2, 3];

fn mpirun() -> Command {
    let options = "--allow-run-as-root --oversubscribe -n 4 --mca pml ob1 --mca btl self,vader \
                   --mca oob_tcp_if_include lo -H localhost:4";
    let mut mpirun = command("mpirun");
    mpirun.args(options.split_whitespace()).env("BTL_BASE_DEBUG", "2");
    mpirun
}

/// What a rank traces, sorted.
fn traced(fragments: usize) -> Vec<String> {
    let rail = |rail| {
        let sends = (0..fragments).map(move |n| format!("rail {rail} sends fragment {n}"));
        sends.chain([format!("rail {rail} is connected")])
    };
    sorted((0..2).flat_map(rail))
}

fn greeting(fragments: usize) -> String {
    format!("sending {fragments} fragments on each of 2 rails")
}

fn farewell() -> String {
    "the peer left before it acknowledged".into()
}

fn everything(fragments: usize) -> Vec<String> {
    sorted(traced(fragments).into_iter().chain([greeting(fragments), farewell()]))
}

fn sorted(messages: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut messages = Vec::from_iter(messages);
    messages.sort();
    messages
}

/// Each rank's messages, sorted. It fails the test on a line that is not whole.
fn by_rank(text: &str) -> [Vec<String>; 4] {
    let mut ranks = RANKS.map(|_| Vec::new());
    for line in text.lines() {
        let parts = || {
            let (rank, rest) = line.strip_prefix("[0,1,")?.split_once("][btl.rs:")?;
            let (place, message) = rest.split_once("] ")?;
            let (_, function) = place.split_once(':')?;
            ["run", "drive", "send_frag"].contains(&function).then_some(())?;
            Some((rank.parse::<usize>().ok()?, message))
        };
        let (rank, message) = parts().unwrap_or_else(|| panic!("a torn line: {line}"));
        ranks[rank].push(message.to_owned());
    }
    ranks.map(sorted)
}

/// Open MPI relays a rank's pipe about 4 KiB at a time, wherever the lines end. So this stays
/// below that, and the next test takes the relay away.
#[test]
#[ignore = "needs mpirun"]
fn lines_arrive_whole_through_mpirun() {
    let run = mpirun().args([BTL, "30"]).succeeds();
    assert_eq!(by_rank(&run.stdout), RANKS.map(|_| vec![greeting(30)]));
    let on_stderr = sorted(traced(30).into_iter().chain([farewell()]));
    assert_eq!(by_rank(&run.stderr), RANKS.map(|_| on_stderr.clone()));
}

#[test]
#[ignore = "needs mpirun"]
fn lines_stay_whole_when_all_ranks_and_threads_share_one_stream() {
    let folder = tempfile::tempdir().unwrap();
    let script = "exec \"$0\" 5000 >>all.log 2>&1";
    mpirun().current_dir(&folder).args(["sh", "-c", script, BTL]).succeeds();
    let text = fs::read_to_string(folder.path().join("all.log")).unwrap();
    assert!(by_rank(&text) == RANKS.map(|_| everything(5000)));
}

#[test]
#[ignore = "needs mpirun"]
fn a_filter_selects_one_rank() {
    let run = mpirun().env("TRACEGATE", "[rank == 2]").args([BTL, "3"]).succeeds();
    // Errors print whatever the spec says.
    let mut expected = RANKS.map(|_| vec![farewell()]);
    expected[2] = sorted(traced(3).into_iter().chain([farewell()]));
    assert_eq!(by_rank(&run.stderr), expected);
}

#[test]
#[ignore = "needs mpirun"]
fn the_job_complains_once_and_has_one_name() {
    let mut job = mpirun();
    let run = job.env("TRACEGATE", "btl:verbos").env("TRACEGATE_LINE", "mpi").arg(BTL).succeeds();
    assert_eq!(run.stderr.matches("the nearest is `verbose`").count(), 1, "{}", run.stderr);
    let tags = sorted(run.stdout.lines().map(|line| line.split("][").nth(1).unwrap().into()));
    let name = tags[0].strip_suffix(",0").unwrap();
    assert_ne!(name, "-");
    assert_eq!(tags, RANKS.map(|rank| format!("{name},{rank}")));
}

#[test]
#[ignore = "needs mpirun"]
fn four_ranks_given_one_file_name_lose_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let outputs = "text:run.log,jsonl:run.jsonl[buffered]";
    mpirun().current_dir(&folder).env("TRACEGATE_OUT", outputs).args([BTL, "2000"]).succeeds();
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 8);
    for rank in RANKS {
        let read = |name| fs::read_to_string(folder.path().join(format!("{name}.{rank}"))).unwrap();
        assert!(by_rank(&read("run.log"))[rank] == everything(2000));
        let records = json_lines(&read("run.jsonl"));
        assert!(records.iter().all(|record| record["rank"] == rank));
        let messages = records.iter().map(|record| record["message"].as_str().unwrap().into());
        assert!(sorted(messages) == everything(2000));
    }
}

#[test]
#[ignore = "needs mpirun and babeltrace2"]
fn babeltrace2_merges_the_ranks_in_time_order() {
    let folder = tempfile::tempdir().unwrap();
    let run = mpirun()
        .current_dir(&folder)
        .env("TRACEGATE_OUT", "ctf:run[deferred=off]")
        .args([BTL, "2000"])
        .succeeds();
    assert!(!run.stderr.contains("tracegate:"), "{}", run.stderr);
    let read =
        command("babeltrace2").current_dir(&folder).args(["--clock-seconds", "run"]).succeeds();
    assert_eq!(read.stderr, "");

    let between = |line: &str, start: &str, end: &str| -> String {
        line.split_once(start).unwrap().1.split_once(end).unwrap().0.into()
    };
    let nanoseconds = |line| between(line, "[", "]").replace('.', "").parse::<u64>().unwrap();
    assert!(read.stdout.lines().map(nanoseconds).is_sorted());

    let folders = fs::read_dir(folder.path().join("run")).unwrap();
    let names = sorted(folders.map(|entry| entry.unwrap().file_name().into_string().unwrap()));
    assert_eq!(names.len(), 4);
    for (rank, name) in names.iter().enumerate() {
        assert!(name.starts_with(&format!("rank{rank}-")), "{name}");
        let pid = format!(":({}) ", name.rsplit('-').next().unwrap());
        let own = read.stdout.lines().filter(|line| line.contains(&pid));
        assert!(sorted(own.map(|line| between(line, " message = \"", "\""))) == everything(2000));
    }
}

#[test]
#[ignore = "needs mpirun"]
fn four_ranks_keep_their_summaries_after_sigterm() {
    for output in ["summary:s", "summary:s", "summary:s[signals]"] {
        let folder = tempfile::tempdir().unwrap();
        let mut job = mpirun();
        job.current_dir(&folder).env("TRACEGATE_OUT", output);
        let program = [env!("CARGO_BIN_EXE_faults"), "signal-from-outside", "15"];
        let mut job = job.args(program).spawn().unwrap();
        let mut lines = BufReader::new(job.stdout.as_mut().unwrap()).lines();
        RANKS.iter().for_each(|_| assert_eq!(lines.next().unwrap().unwrap(), "ready"));
        command("sh").args(["-c", &format!("kill -TERM {}", job.id())]).succeeds();
        job.wait_with_output().unwrap();
        for rank in RANKS {
            let table = fs::read_to_string(folder.path().join(format!("s.{rank}"))).unwrap();
            assert_eq!(table, "event     count\njob:step    100\n", "{output}, rank {rank}");
        }
    }
}
