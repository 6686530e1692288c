//! Outputs that cannot take any more.

use crate::harness::{FILES, Trial, Written, figure, for_each_output};
use crate::mounts::on;
use std::io::Read;
use tracegate_tests::{Runner, command};

const COMPLAINT: &str = "records are lost while that lasts";

#[test]
fn a_full_disk_is_named_once_and_counted() {
    for output in
        ["text:/dev/full", "text:/dev/full[buffered]", "jsonl:/dev/full", "chrome:/dev/full"]
    {
        let (run, _) = Trial::new(output, "steps", 1000).balanced();
        assert_eq!(figure(&run, "lost"), 1000);
        assert_eq!(run.stderr.lines().count(), 1, "{}", run.stderr);
        assert!(run.stderr.contains("/dev/full: No space left on device"), "{}", run.stderr);
    }
    let run = Trial::new("summary:/dev/full", "steps", 10).command.succeeds();
    assert_eq!(run.stderr.matches(COMPLAINT).count(), 1);
    assert!(run.stderr.ends_with("job:step     10\n"), "{}", run.stderr);
}

#[test]
#[ignore = "needs mount namespaces"]
fn half_of_a_small_disk_is_left_to_the_program() {
    for output in FILES.into_iter().chain(["t.txt[append, buffered]"]) {
        let mut trial = on("-t tmpfs -o size=1m", output, "own-write", 10_000);
        let (run, _) = trial.balanced();
        let size = std::fs::metadata(&trial.files()[0]).unwrap().len();
        assert!((490 << 10..530 << 10).contains(&size), "{output}: {size}");
        assert_eq!(run.stderr.matches("is left to the program").count(), 1, "{}", run.stderr);
    }
}

#[test]
#[ignore = "needs mount namespaces"]
fn an_output_stops_when_the_program_has_used_the_room() {
    for output in FILES {
        let (run, _) = on("-t tmpfs -o size=1m", output, "squeezed", 1000).balanced();
        assert_eq!(figure(&run, "lost"), 1000, "{output}");
    }
    let mut summary = on("-t tmpfs -o size=1m", "summary:t.txt", "squeezed", 1000);
    assert_eq!(summary.command.succeeds().stderr, "");
    let table = std::fs::read_to_string(&summary.files()[0]).unwrap();
    assert_eq!(table, "event     count\njob:step   1500\n");
}

#[test]
fn one_failing_output_does_not_cost_the_others() {
    let mut trial = Trial::new("text:/dev/full, jsonl:t.jsonl", "steps", 100);
    assert_eq!(figure(&trial.command.succeeds(), "lost"), 100);
    assert_eq!(trial.written().unbroken(), [100]);
}

fn limited(blocks: &str, output: &str) -> Trial {
    let script = format!("ulimit -f {blocks}; exec \"$0\" \"$@\"");
    Trial::under(&["sh", "-c", &script], output, "default-signals", 5000)
}

for_each_output!(a_file_size_limit_tears_nothing, |output| {
    // The limit leaves room for a trace's metadata, which describes every site of the program.
    let (run, written) = limited("41", output).balanced();
    assert!(written.count() > 10);
    // `ctf` goes on in smaller files.
    let complaints = usize::from(!output.starts_with("ctf"));
    assert_eq!(run.stderr.matches(COMPLAINT).count(), complaints, "{}", run.stderr);
});

/// The limit falls in the header, in each record, between them and in the trailer.
#[test]
#[allow(unsafe_code, reason = "`ulimit` counts in blocks")]
fn a_chrome_file_is_whole_at_whichever_byte_the_space_ends() {
    use std::os::unix::process::CommandExt;
    for bytes in 0.. {
        let mut trial = Trial::new("chrome:t.json", "steps", 3);
        let limit = libc::rlimit { rlim_cur: bytes, rlim_max: bytes };
        let set_limit = move || {
            // SAFETY: the call only reads `limit`.
            assert_eq!(unsafe { libc::setrlimit(libc::RLIMIT_FSIZE, &limit) }, 0);
            Ok(())
        };
        // SAFETY: `setrlimit` may be called between `fork` and `exec`.
        unsafe { trial.command.pre_exec(set_limit) };
        if trial.balanced().1.count() == 3 {
            break;
        }
        assert!(bytes < 4096, "three records never fitted");
    }
}

#[test]
fn no_space_at_the_opening_is_a_loss_and_not_a_flood_on_stderr() {
    for output in FILES.into_iter().chain([crate::harness::CTF]) {
        let run = limited("0", output).command.succeeds();
        assert_eq!((figure(&run, "lost"), run.stderr.lines().count()), (5000, 1), "{}", run.stderr);
    }
}

for_each_output!(a_gap_is_marked_when_the_output_recovers, |output| {
    let (run, written) = Trial::new(output, "recover", 30_000).balanced();
    let lost = figure(&run, "lost");
    assert!(lost > 0);
    assert_eq!(written.gaps, [lost]);
    assert_eq!(written.steps[&0].last(), Some(&29_999));
    assert_eq!(run.stderr.matches(COMPLAINT).count(), 1);
});

#[test]
fn a_closed_pipe_kills_nothing() {
    for output in ["stderr", "stderr[buffered]", "jsonl:/dev/stderr"] {
        let mut trial = Trial::new(output, "default-signals", 1000);
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        assert_eq!(figure(&trial.command.stderr(writer).succeeds(), "lost"), 1000);
    }
}

#[test]
fn a_fifo_with_no_reader_cannot_be_opened() {
    let mut trial = Trial::new("text:./fifo", "steps", 10);
    command("mkfifo").arg(trial.folder().join("fifo")).succeeds();
    let run = trial.command.succeeds();
    let (complaint, records) = run.stderr.split_once('\n').unwrap();
    assert!(complaint.contains("cannot open ./fifo"), "{complaint}");
    assert_eq!(Written::of(records).unbroken(), [10]);
}

#[test]
fn a_reader_that_has_stopped_delays_but_does_not_hang_the_program() {
    use std::os::unix::fs::OpenOptionsExt;
    let mut trial = Trial::new("text:./fifo", "steps", 20_000);
    let fifo = trial.folder().join("fifo");
    command("mkfifo").arg(&fifo).succeeds();
    let mut reader =
        std::fs::File::options().read(true).custom_flags(libc::O_NONBLOCK).open(fifo).unwrap();
    let run = trial.command.succeeds();
    let mut text = String::new();
    reader.read_to_string(&mut text).unwrap();
    assert!(figure(&run, "lost") > 0);
    assert_eq!(Written::of(&text).count() + figure(&run, "lost"), 20_000);
}

#[test]
fn a_ring_that_gets_no_memory_says_so_and_counts() {
    let launcher = ["sh", "-c", "ulimit -v 30000; exec \"$0\" \"$@\""];
    let run = Trial::under(&launcher, "ring[last=8G]", "steps", 600_000).command.succeeds();
    assert!((1..600_000).contains(&figure(&run, "lost")), "{}", run.stdout);
    assert_eq!(run.stderr.matches("cannot write to the ring: out of memory").count(), 1);
}

#[test]
fn errno_is_as_the_program_left_it() {
    for output in ["stderr", "text:/dev/full", "ctf:t.ctf", "text:no/such/folder"] {
        assert_eq!(figure(&Trial::new(output, "errno", 0).command.succeeds(), "emitted"), 3);
    }
}

#[test]
fn records_for_a_closed_pipe_are_counted_and_not_formatted() {
    for output in ["stderr", "stderr[buffered], stderr", "jsonl:/dev/stderr"] {
        let mut trial = Trial::new(output, "count-formatting", 20_000);
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let run = trial.command.stderr(writer).succeeds();
        assert_eq!(figure(&run, "lost"), 60_000);
        assert!(figure(&run, "formatted") < 5000, "{}", run.stdout);
    }
}

#[test]
fn a_closed_pipe_does_not_cost_the_other_outputs() {
    let mut trial = Trial::new("stderr, t.jsonl", "steps", 1000);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert_eq!(figure(&trial.command.stderr(writer).succeeds(), "lost"), 1000);
    assert_eq!(trial.written().unbroken(), [1000]);
}

#[test]
fn a_fifos_next_reader_learns_of_the_gap() {
    let mut trial = Trial::new("text:./fifo", "new-reader", 1000);
    command("mkfifo").arg(trial.folder().join("fifo")).succeeds();
    let (_, written) = trial.balanced();
    assert_eq!((written.unbroken(), written.gaps), (vec![3], vec![1000]));
}

#[test]
fn what_stands_in_for_a_bounded_output_keeps_to_the_bound() {
    let run = Trial::new("ctf:/dev/null/t[last=16K]", "steps", 5000).command.succeeds();
    let (complaint, records) = run.stderr.split_once('\n').unwrap();
    assert!(complaint.contains("cannot open /dev/null/t"), "{complaint}");
    let steps = &Written::of(records).steps[&0];
    assert!((150..400).contains(&steps.len()) && steps.ends_with(&[4999]), "{}", steps.len());
}

#[test]
fn a_recorder_formats_no_more_of_a_large_slice_than_it_keeps() {
    let run = Trial::new("ring", "large-slice", 4_000_000).command.succeeds();
    assert!(run.stderr.ends_with(" items more in data\n"));
    assert!(run.stderr.contains("data=ab ab ab") && run.stderr.len() > 65_000);
    // The fields are copied once. Their whole text would have three times their size.
    assert!(figure(&run, "peak") < 5_000_000, "{}", run.stdout);
}
