use crate::recorded;
use std::collections::BTreeMap;
use std::fs;
use std::io::{BufRead, BufReader};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Duration;
use tempfile::tempdir;
use tracegate_tests::{Runner, babeltrace};

/// Each event without what changes from run to run: the time, the process and the thread's id.
fn steady(trace: &Path) -> Vec<String> {
    let steady = |line: &str| {
        let (head, rest) = line.split_once(": { tid = ").unwrap();
        let (name, rest) = (head.rsplit(' ').next().unwrap(), rest.split_once(", ").unwrap().1);
        let rest = match rest.split_once("elapsed_ns = ") {
            Some((before, after)) => {
                format!("{before}elapsed_ns = N{}", after.trim_start_matches(char::is_numeric))
            }
            None => rest.into(),
        };
        format!("{name}: {{ {rest}")
    };
    babeltrace::read(trace).lines().map(steady).collect()
}

/// The worker, the sequence number and the length of the padding of each tick in a trace.
type TickReader = fn(&Path) -> Vec<[u64; 3]>;

fn ticks_by_babeltrace(trace: &Path) -> Vec<[u64; 3]> {
    let tick = |line: &str| {
        let field = |name| line.split_once(name).unwrap().1.split([',', ' ']).next().unwrap();
        let number = |name| field(name).parse().unwrap();
        [number("worker = "), number("seq = "), field(" pad = ").trim_matches('"').len() as u64]
    };
    babeltrace::read(trace).lines().map(tick).collect()
}

fn ticks_by_our_reader(trace: &Path) -> Vec<[u64; 3]> {
    let mut ticks = Vec::new();
    let losses = tracegate_reader::Trace::open(trace).unwrap().query().for_each(|record| {
        let number = |name| record.field(name).unwrap().as_u64().unwrap();
        let padding = record.field("pad").unwrap().as_str().unwrap();
        ticks.push([number("worker"), number("seq"), padding.len() as u64]);
    });
    assert_eq!(losses.unwrap().len(), 0);
    ticks
}

/// For each worker, its ticks, which must follow each other.
fn runs(trace: &Path, read: TickReader) -> Vec<Range<u64>> {
    let mut runs: BTreeMap<u64, Range<u64>> = BTreeMap::new();
    for [worker, seq, padding] in read(trace) {
        let run = runs.entry(worker).or_insert(seq..seq);
        assert_eq!((run.end, padding), (seq, seq % 17));
        run.end += 1;
    }
    runs.into_values().collect()
}

fn files(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let contents = |path: PathBuf| {
        if path.is_dir() { files(&path) } else { [(path.clone(), fs::read(path).unwrap())].into() }
    };
    fs::read_dir(folder).unwrap().flat_map(|entry| contents(entry.unwrap().path())).collect()
}

#[test]
#[ignore = "needs babeltrace2"]
fn every_type_reads_back_with_its_value() {
    let expected: Vec<_> = include_str!("types.txt").lines().collect();
    // Beside another output, records take the long way.
    for outputs in ["ctf:trace", "ctf:trace, summary:/dev/null"] {
        let folder = tempdir().unwrap();
        recorded(&folder, outputs, &["types"]).succeeds();
        assert_eq!(steady(&folder.path().join("trace")), expected.repeat(2));
    }
}

#[test]
#[ignore = "needs babeltrace2"]
fn the_stored_sample_equals_the_same_records_written_afresh() {
    let folder = tempdir().unwrap();
    recorded(&folder, "ctf:trace[deferred=off]", &["sample"]).succeeds();
    let stored = steady(&Path::new(env!("CARGO_MANIFEST_DIR")).join("samples/ctf-v1"));
    assert_eq!((stored.len(), stored), (21, steady(&folder.path().join("trace"))));
}

/// Levels and print formats are in the metadata alone, so comparing printed events misses them.
#[test]
fn the_metadata_keeps_the_stored_samples_names_levels_and_formats() {
    let folder = tempdir().unwrap();
    recorded(&folder, "ctf:trace[deferred=off]", &["sample"]).succeeds();
    let attributes = |trace: &Path| -> Vec<String> {
        let (_, text) =
            files(trace).into_iter().find(|(path, _)| path.ends_with("metadata")).unwrap();
        let keys = ["tracer_name = ", "name = \"", "loglevel = ", "model.emf.uri = "];
        let is_kept = |line: &&str| keys.iter().any(|key| line.starts_with(key));
        let text = String::from_utf8(text).unwrap();
        text.lines().map(str::trim).filter(is_kept).map(String::from).collect()
    };
    let fresh = attributes(folder.path());
    assert_eq!(fresh, attributes(&Path::new(env!("CARGO_MANIFEST_DIR")).join("samples/ctf-v1")));
    assert!(fresh.iter().any(|line| line.contains("{opcode} {opcode:x} {raw:#04x},{raw}")));
}

#[test]
#[ignore = "needs babeltrace2"]
fn random_and_huge_records_read_with_no_warning() {
    for (scenario, count) in [("random", 1300), ("huge", 8)] {
        let folder = tempdir().unwrap();
        recorded(&folder, "ctf:trace", &[scenario, "1"]).succeeds();
        assert_eq!(babeltrace::read(&folder.path().join("trace")).lines().count(), count);
    }
}

#[test]
#[ignore = "needs babeltrace2"]
fn threads_keep_everything_or_their_newest() {
    let folder = tempdir().unwrap();
    recorded(&folder, "ctf:all, ctf:newest[last=64K]", &["ticks", "20000"]).succeeds();
    assert_eq!(runs(&folder.path().join("all"), ticks_by_babeltrace), vec![0..20_000; 3]);
    let newest = runs(&folder.path().join("newest"), ticks_by_babeltrace);
    assert!(
        newest.len() == 3
            && newest
                .iter()
                .all(|run| run.end == 20_000 && (1100..1700).contains(&run.clone().count()))
    );
}

#[test]
fn after_a_kill_at_any_moment_every_thread_has_an_unbroken_run() {
    check_kills(ticks_by_our_reader);
}

#[test]
#[ignore = "needs babeltrace2"]
fn babeltrace_finds_the_same_after_a_kill() {
    check_kills(ticks_by_babeltrace);
}

fn check_kills(read: TickReader) {
    let mut seed = 1_u64;
    for kill in 0..50 {
        let (folder, is_ring) = (tempdir().unwrap(), kill % 2 == 0);
        let output = if is_ring { "ctf:trace[last=8K]" } else { "ctf:trace" };
        let mut child = recorded(&folder, output, &["forever"]).spawn().unwrap();
        let mut said = BufReader::new(child.stdout.take().unwrap()).lines();
        assert_eq!(said.by_ref().take(3).count(), 3);
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        std::thread::sleep(Duration::from_micros(seed >> 49));
        child.kill().unwrap();
        child.wait().unwrap();
        let runs = runs(&folder.path().join("trace"), read);
        assert!(runs.len() == 3 && runs.iter().all(|run| is_ring || run.start == 0), "{runs:?}");
    }
}

#[test]
fn an_earlier_run_is_left_as_it_is() {
    let folder = tempdir().unwrap();
    assert_eq!(recorded(&folder, "ctf:trace", &["ticks", "10"]).succeeds().stderr, "");
    let earlier = files(folder.path());
    let run = recorded(&folder, "ctf:trace[last=4K]", &["ticks", "1000"]).succeeds();
    assert_eq!(run.stderr, "");
    let now = files(folder.path());
    assert!(now.len() > earlier.len() && earlier.iter().all(|(path, bytes)| now[path] == *bytes));
}

#[test]
#[ignore = "needs babeltrace2"]
fn a_slice_beside_its_length_and_an_enum_above_the_largest_i64_are_read() {
    let folder = tempdir().unwrap();
    recorded(&folder, "ctf:trace", &["awkward"]).succeeds();
    let fields = "{ _data_len_ = 1, data = [ [0] = 7 ], data_len = 9, \
                  region = ( \"Kernel\" : container = -140737488355328 ) }";
    assert_eq!(steady(folder.path()), [format!("dev:awkward: {{ thread = \"main\" }}, {fields}")]);
}
