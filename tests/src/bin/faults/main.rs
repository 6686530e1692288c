//! `faults SCENARIO [COUNT]` runs into one fault, and prints what it emitted and what was lost.

mod files;
mod foreign;
mod load;
mod process;
mod reentry;
mod scopes;
mod signals;

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use tracegate::{Categories, emit, trace_event};

#[derive(Categories)]
enum Job {
    #[trace(default)]
    Work,
}

/// `check` repeats the numbers, so that a record made of two others would show.
#[trace_event(Job::Work)]
struct Step<'a> {
    worker: u64,
    seq: u64,
    check: u64,
    text: &'a str,
}

static EMITTED: AtomicU64 = AtomicU64::new(0);

fn step(worker: u64, seq: u64) {
    EMITTED.fetch_add(1, Relaxed);
    emit!(Step {
        worker,
        seq,
        check: worker * 1_000_003 + seq,
        text: &"abcdefghijklmnopqrstuvw"[..seq as usize % 24]
    });
}

fn steps(worker: u64, count: u64) {
    (0..count).for_each(|seq| step(worker, seq));
}

fn main() {
    let mut arguments = std::env::args().skip(1);
    let scenario = arguments.next().unwrap();
    let count = arguments.next().map_or(1000, |count| count.parse().unwrap());
    match scenario.as_str() {
        "steps" => steps(0, count),
        "default-signals" => process::with_default_signals(count),
        "recover" => process::recover_from_a_size_limit(count),
        "errno" => process::keep_errno(),
        "fork" => process::fork_under_load(count),
        "exit" => process::end_under_load(count, || std::process::exit(7)),
        "panic" => process::end_under_load(count, || panic!("the program's own")),
        "abort-on-panic" => process::abort_on_panic(count),
        "first-record-unwinding" => process::first_record_while_unwinding(),
        "short-threads" => load::short_threads(count),
        "reconfigure" => load::reconfigure(count),
        "gates" => load::gates(count),
        "dump" => load::dump_under_load(count),
        "debug" => reentry::from_debug(),
        "destructors" => reentry::from_destructors(),
        "sink" => reentry::from_a_sink(count),
        "allocator" => reentry::from_the_allocator(count),
        "dump-from-a-sink" => reentry::dump_from_a_sink(count),
        "set-output-from-an-argument" => reentry::set_output_from_an_argument(),
        "fork-during-a-site" => process::fork_during(|| step(0, 0)),
        "fork-during-a-flush" => process::fork_during(tracegate::flush),
        "key-destructors" => process::first_record_in_a_key_destructor(count),
        "full-ring" => process::panic_with_a_full_ring(count),
        "large-slice" => process::large_slice(count),
        "close-low" => files::close_descriptors(count, 255, false),
        "close-all" => files::close_descriptors(count, 1023, false),
        "take-all" => files::close_descriptors(count, 1023, true),
        "meddle" => files::meddle(count, || {}),
        "meddle-and-wait" => files::meddle_and_wait(count),
        "meddle-and-set-output" => files::meddle(count, files::set_the_same_output),
        "exec" => files::exec(count),
        "exec-in-an-orphan" => files::exec_in_an_orphan(count),
        "change-folder" => files::change_folder(count),
        "interrupted" => files::interrupted_in_a_write(count, false),
        "interrupted-on-another-thread" => files::interrupted_in_a_write(count, true),
        "count-formatting" => files::count_formatting(count),
        "new-reader" => files::new_reader(count),
        "own-write" => files::write_own_file(count),
        "squeezed" => files::squeezed(count),
        "reused-pid" => files::with_a_reused_pid(count),
        "linger" => files::linger(count),
        "killed" => files::killed(count),
        "panic-inside-fern" => foreign::panic_inside_fern(),
        "panic-inside-flush" => foreign::panic_inside_a_sinks_flush(),
        "refused-errors" => foreign::errors_that_layers_refuse(count == 1),
        "errors-that-fern-filters" => foreign::errors_that_fern_filters(),
        "subscriber-in-a-destructor" => foreign::subscriber_in_a_destructor(),
        "clashing-fields" => foreign::clashing_fields(),
        "contexts" => scopes::contexts_in_any_order(),
        "contexts-in-tasks" => scopes::contexts_in_tasks(),
        "spans-out-of-order" => scopes::spans_out_of_order(),
        _ => signals::run(scenario.strip_prefix("signal-").expect("no such scenario"), count as _),
    }
    tracegate::flush();
    println!("emitted {} lost {}", EMITTED.load(Relaxed), tracegate::lost());
}
