//! What `ctf` stores of a process that panics, hangs or restarts, and how much disk it takes.

use crate::support::{Folder, TOOL, assert_has, build, checkout, squeezed};
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::OnceLock;
use tracegate_tests::{Run, Runner, command, json_lines};

fn program() -> &'static Path {
    static PROGRAM: OnceLock<PathBuf> = OnceLock::new();
    PROGRAM
        .get_or_init(|| build("endings", &checkout().join("reader/cli/tests/programs/endings.rs")))
}

fn endings(folder: &Folder, arguments: &str, outputs: &str) -> Command {
    let mut program = command(program());
    program.args(arguments.split(' ')).current_dir(folder.path());
    program.env("TRACEGATE", "all").env("TRACEGATE_OUT", outputs);
    program
}

/// Starts a process that has recorded, and hangs until it is killed or dropped.
fn hanging(folder: &Folder, outputs: &str) -> Child {
    let mut child = endings(folder, "hang", outputs).stdin(Stdio::piped()).spawn().unwrap();
    child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    child
}

/// Runs a script in a new mount, where `$ENDINGS` and `$TOOL` are commands.
fn on_mount(mount: &str, script: &str) -> Run {
    let folder = Folder::new();
    let script = format!("mkdir fs && mount {mount} none fs && cd fs && {{ {script}\n}}");
    let mut shell = command("unshare");
    shell.args(["--map-root-user", "--mount", "sh", "-c", &script]).current_dir(folder.path());
    shell.env("ENDINGS", program()).env("TOOL", TOOL).env("TRACEGATE", "all").run()
}

fn size_of(path: &Path) -> u64 {
    match fs::read_dir(path) {
        Ok(entries) => entries.map(|entry| size_of(&entry.unwrap().path())).sum(),
        Err(_) => fs::metadata(path).unwrap().len(),
    }
}

#[test]
fn a_panic_is_stored_with_its_message_and_place() {
    let folder = Folder::new();
    assert_eq!(endings(&folder, "panic 2", "ctf:run, live.jsonl").run().status.code(), Some(101));
    let shown = json_lines(&folder.output(&["show", "run", "-o", "jsonl:-"]));
    let (panic, before) = shown.split_last().unwrap();
    assert_eq!(before, json_lines(&folder.read("live.jsonl")));
    assert_eq!((&panic["kind"], &panic["severity"]), (&"error".into(), &"error".into()));
    assert!(panic["file"].as_str().unwrap().ends_with("endings.rs"), "{panic}");
    let place = format!("endings.rs:{}:13: block 2 is torn", panic["line"]);
    assert!(panic["message"].as_str().unwrap().ends_with(&place), "{panic}");
}

#[test]
fn how_a_process_ended_is_stored() {
    for (scene, ending) in
        [("exit", "exited"), ("panic", "panicked"), ("catch", "exited"), ("abort", "killed")]
    {
        let folder = Folder::new();
        endings(&folder, scene, "ctf:run").run();
        assert_has(&folder.output(&["list", "run"]), ending);
    }
    let folder = Folder::new();
    let mut child = hanging(&folder, "ctf:run[signals]");
    assert_has(&folder.output(&["list", "run"]), "running");
    command("kill").arg(child.id().to_string()).succeeds();
    let _stdin = child.stdin.take();
    child.wait().unwrap();
    assert_has(&folder.output(&["list", "run"]), "SIGTERM");
}

#[test]
fn a_record_that_is_too_long_keeps_every_field() {
    let folder = Folder::new();
    endings(&folder, "large 5", "ctf:run").succeeds();
    endings(&folder, "large 6", "ctf:other").succeeds();
    let shown = json_lines(&folder.output(&["show", "run", "-o", "jsonl:-"]));
    let [first, second] = [0, 1].map(|at| &shown[at]["fields"]);
    assert_eq!(first["data"].to_string(), "[1,2]");
    for (fields, label, least) in [(first, "a", 65_000), (second, "b", 32_000)] {
        assert_eq!((&fields["label"], &fields["n"]), (&label.into(), &5.into()));
        let (kept, note) = fields["text"].as_str().unwrap().split_once("… [cut: ").unwrap();
        assert_eq!(note, format!("{} bytes more]", 100_000 - kept.len()));
        assert!(kept.len() > least && kept.chars().all(|letter| letter == 'é'));
    }
    let note = format!("{} items more in data", 100_000 - second["data"].as_array().unwrap().len());
    assert_eq!(second["cut"], note);
    assert!(shown[1]["message"].as_str().unwrap().ends_with(&format!(" … [cut: {note}]")));
    assert_has(&squeezed(&folder.output(&["stats", "run", "--by", "n"])), "| 5 2 100.0");
    assert_has(&folder.tool(&["diff", "run", "other"]).run().stdout, "n: 5 in run, 6 in other");

    let dumped = endings(&folder, "large 5", "ring[last=4K]").run();
    assert_eq!(dumped.stdout, "lost 0\n");
}

#[test]
fn a_ring_of_files_takes_only_what_its_records_need() {
    let folder = Folder::new();
    endings(&folder, "threads 2", "ctf:run[last=64M]").succeeds();
    assert!(size_of(&folder.path().join("run")) < 3 << 20);
    assert_eq!(folder.output(&["show", "run"]).lines().count(), 100);

    endings(&folder, "exit 200000", "ctf:long[last=1M]").succeeds();
    let streams = folder.entries(&folder.entries("long")[0]).into_iter();
    let is_stream =
        |path: &PathBuf| path.file_name().unwrap().to_string_lossy().starts_with("stream");
    assert_eq!(streams.filter(is_stream).map(|path| size_of(&path)).sum::<u64>(), 1 << 20);
}

#[test]
fn keep_bounds_the_runs_of_a_program_that_restarts() {
    let folder = Folder::new();
    for (count, scene) in (1..=8).zip(["exit", "abort"].iter().cycle()) {
        endings(&folder, &format!("{scene} {count}"), "ctf:run[last=1M, keep=2]").run();
    }
    assert_eq!(folder.entries("run").len(), 3);
    assert_eq!(folder.output(&["show", "run", "--run", "all"]).lines().count(), 6 + 7 + 8);
}

#[test]
fn keep_deletes_only_what_ended_processes_of_earlier_runs_wrote() {
    let folder = Folder::new();
    let path = |name| folder.path().join(name);
    endings(&folder, "exit", "ctf:run, ctf:linked, ctf:renamed").succeeds();
    let old = folder.entries("run").remove(0);
    fs::write(old.join("notes.txt"), "mine").unwrap();
    fs::rename(&folder.entries("renamed")[0], path("run/the-crash")).unwrap();
    std::os::unix::fs::symlink(&folder.entries("linked")[0], path("run/link-1")).unwrap();
    fs::create_dir(path("run/data-1")).unwrap();
    fs::write(path("run/data-1/metadata"), "mine").unwrap();
    let others = ["linked", "run/the-crash", "run/data-1"].map(|name| size_of(&path(name)));

    // A process that ends while another runs is of the current run.
    let mut running = hanging(&folder, "ctf:run");
    endings(&folder, "exit", "ctf:run").succeeds();
    endings(&folder, "exit", "ctf:run[keep=0]").succeeds();
    assert_eq!(folder.entries(&old), [old.join("notes.txt")]);
    assert_eq!(folder.entries("run").len(), 4 + 3);

    running.kill().unwrap();
    running.wait().unwrap();
    endings(&folder, "exit", "ctf:run[keep=0]").succeeds();
    assert_eq!(folder.entries("run").len(), 4 + 1);
    assert_eq!(others, ["linked", "run/the-crash", "run/data-1"].map(|name| size_of(&path(name))));
}

#[test]
#[ignore = "needs mount namespaces"]
fn keep_leaves_a_process_that_runs_in_another_container() {
    let run = on_mount(
        "-t tmpfs",
        "mkfifo in out
         TRACEGATE_OUT=ctf:run unshare -pf --mount-proc $ENDINGS hang <in >out &
         exec 3>in 4<out; read line <&4
         TRACEGATE_OUT=ctf:run[keep=0] $ENDINGS exit >/dev/null; ls run | wc -l
         exec 3>&-; wait
         TRACEGATE_OUT=ctf:run unshare -pf --mount-proc sh -c '$ENDINGS abort; true'
         TRACEGATE_OUT=ctf:run[keep=0] $ENDINGS exit >/dev/null; ls run | wc -l",
    );
    assert_eq!(squeezed(&run.stdout), "2 | 1", "{}", run.stderr);
}

#[test]
#[ignore = "needs mount namespaces"]
fn a_ring_of_files_goes_on_when_only_the_reserve_is_left() {
    let run = on_mount(
        "-t tmpfs -o size=2m",
        "TRACEGATE_OUT=ctf:run[last=64M] $ENDINGS exit 300000
         $TOOL show run --last 1 -l '{message}'
         head -c 900000 /dev/zero >own && echo written",
    );
    assert_eq!(squeezed(&run.stdout), "lost 0 | 299999 | written", "{}", run.stderr);
}

#[test]
#[ignore = "needs mount namespaces"]
fn where_files_are_not_mapped_an_error_is_stored_at_once_with_all_before_it() {
    let run = on_mount(
        "-t ramfs",
        "TRACEGATE_OUT=ctf:run $ENDINGS error 3; $TOOL show run -l '{message}'",
    );
    assert_eq!(squeezed(&run.stdout), "0 | 1 | 2 | the peer has gone", "{}", run.stderr);
}

#[test]
#[ignore = "needs mpirun, babeltrace2 and mount namespaces"]
fn ranks_that_hang_where_files_are_not_mapped_keep_their_records() {
    // Each rank's stdin stays open, so it hangs until it is killed, which flushes nothing.
    let run = on_mount(
        "-t ramfs",
        r#"mkfifo never; exec 3<>never
           TRACEGATE_OUT=ctf:run mpirun --allow-run-as-root --oversubscribe -n 4 --mca pml ob1 \
               --mca btl self,vader --mca oob_tcp_if_include lo -H localhost:4 \
               sh -c 'echo $$ >>pids; exec $ENDINGS hang 5000 <never' >/dev/null 2>&1 &
           for try in $(seq 300); do
               [ "$($TOOL show run 2>/dev/null | wc -l)" = 20000 ] && break; sleep 0.1
           done
           $TOOL list run | grep -c running
           kill -9 $(cat pids); wait
           $TOOL show run | wc -l; babeltrace2 ./run | wc -l"#,
    );
    assert_eq!(squeezed(&run.stdout), "4 | 20000 | 20000", "{}", run.stderr);
}
