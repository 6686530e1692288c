//! Outputs that cannot take any more.

use crate::harness::{Trial, Written, figure, for_each_output};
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
    let (run, written) = limited("21", output).balanced();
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
    for output in crate::harness::FILES.into_iter().chain([crate::harness::CTF]) {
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
    let launcher = ["sh", "-c", "ulimit -v 500000; exec \"$0\" \"$@\""];
    let (run, _) = Trial::under(&launcher, "ring[last=8G]", "steps", 100).balanced();
    assert_eq!(run.stderr.matches("cannot write to the ring: out of memory").count(), 1);
}

#[test]
fn errno_is_as_the_program_left_it() {
    for output in ["stderr", "text:/dev/full", "ctf:t.ctf", "text:no/such/folder"] {
        assert_eq!(figure(&Trial::new(output, "errno", 0).command.succeeds(), "emitted"), 3);
    }
}
