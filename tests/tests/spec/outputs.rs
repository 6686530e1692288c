//! Lists of outputs, files, `only=` and sinks.

use crate::support::{EVERYTHING, child, dissect, joined, notices};
use std::fs;
use tempfile::TempDir;
use tracegate_tests::{Run, Runner, json_lines};

struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    #[track_caller]
    fn run(&self, list: &str, steps: &[&str]) -> Run {
        child(steps).env("TRACEGATE_OUT", list).current_dir(self.0.path()).succeeds()
    }

    #[track_caller]
    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }
}

#[test]
fn a_file_is_replaced_unless_appended_to() {
    let folder = Folder::new();
    for (list, expected) in
        [("text:t", "info"), ("text:t[append]", "info,info"), ("text:t", "info")]
    {
        assert_eq!(folder.run(list, &["sites"]).stderr, "");
        assert_eq!(joined(&folder.read("t")), expected);
    }
}

#[test]
fn a_line_is_written_at_once_unless_buffered() {
    let (folder, steps) = (Folder::new(), ["sites", "size=t", "flush", "size=t", "sites"]);
    assert_eq!(folder.run("text:t", &steps).stdout, "5\n5\n");
    assert_eq!(folder.run("text:t[buffered, signals=off]", &steps).stdout, "0\n5\n");
    assert_eq!(folder.read("t"), "info\ninfo\n");
    folder.run("text:t[buffered, append]", &["sites"]);
    folder.run("text:t[append][buffered]", &["sites"]);
    assert_eq!(folder.read("t").lines().count(), 4);
}

#[test]
fn a_bare_path_takes_its_kind_from_its_ending() {
    let folder = Folder::new();
    let run = folder.run("a.jsonl, b.JSON, c.ctf, d.log, ./e, 'f, [g].txt', 'h:i.txt'", &["sites"]);
    assert_eq!(run.stderr, "");
    assert_eq!(json_lines(&folder.read("a.jsonl"))[0]["message"], "info");
    assert!(folder.read("b.JSON").contains(r#""ph":"#));
    assert!(folder.0.path().join("c.ctf").is_dir());
    for name in ["d.log", "e", "f, [g].txt", "h:i.txt"] {
        assert_eq!(folder.read(name), "info\n");
    }
}

#[test]
fn paths_take_placeholders() {
    let folder = Folder::new();
    let run = folder.run("text:{job}-{rank}-{pid},text:t", &["rank=2", "job=a/b", "pid", "sites"]);
    assert_eq!(folder.read(&format!("a_b-2-{}", run.stdout.trim())), "info\n");
    assert_eq!(folder.read("t.2"), "info\n");
    let mut child = child(&["sites"]);
    child.env("TRACEGATE_OUT", "text:on-{host},stdout").env("TRACEGATE_LINE", "{host}");
    let host = child.current_dir(folder.0.path()).succeeds().stdout;
    assert_eq!(folder.read(&format!("on-{}", host.trim())), host);
}

#[test]
fn only_narrows_what_one_output_gets() {
    let folder = Folder::new();
    for (only, expected) in [
        ("btl=2", "low,mid"),
        ("'nic:dbg, qp_insert'", "dbg,insert 7"),
        ("nic:dbg qp_insert", "dbg,insert 7"),
        ("qp[qpn > 9]", "remove 300"),
        ("post[len == 64]", "enter post len=64,exit post returned"),
        ("post[len == 1]", ""),
        ("none", ""),
        ("-nic -btl -rvt", "net,wire"),
        ("[has(unit)]", "dbg,pkt"),
        ("[has(unit)] nic:dbg", "dbg,pkt"),
    ] {
        let run = folder.run(&format!("stdout[only={only}],stderr"), &["configure=all", "sites"]);
        assert_eq!(
            (&*joined(&run.stdout), &*joined(&run.stderr)),
            (expected, EVERYTHING),
            "{only}"
        );
    }
    assert_eq!(folder.run("stdout[only=all]", &["sites"]).stdout, "info\n", "it turns nothing on");
}

#[test]
fn an_output_that_cannot_be_opened_is_named_once_and_stderr_stands_in() {
    let folder = Folder::new();
    let expected = "tracegate: cannot open no/t: No such file or directory (os error 2); \
                    its records go to stderr\ninfo\ninfo\n";
    for (list, first) in
        [("text:no/t", "flush"), ("jsonl:no/t,stderr", "flush"), ("stdout", "set-output=no/t")]
    {
        let run =
            folder.run(list, &[first, "sites", "configure=nic:info", "job=j", "sites", "lost"]);
        assert_eq!((&*run.stdout, &*run.stderr), ("0\n", expected), "{list}");
    }
}

#[test]
fn a_bad_entry_points_at_its_place() {
    let folder = Folder::new();
    for (entry, culprit, cause) in [
        ("stdrr", "stdrr", "the nearest is `stderr`"),
        ("text", "text", "needs a path"),
        ("stderr:x", "x", "takes no path"),
        ("text:t{rnak}", "rnak", "a path takes"),
        ("stderr[append]", "append", "takes the options"),
        ("stderr[buffered=1]", "buffered=1", "takes no value"),
        ("stderr[only=nic,btl]", "btl", "needs quotes"),
        ("stderr[only=nci]", "nci", "in `only`: no subsystem"),
        ("stderr[buffered", "[", "not closed"),
        ("stderr[buffered]x", "x", "ends at its options"),
        ("ring[last=lots]", "lots", "a size is a whole number"),
        ("ring[last=99999999999G]", "99999999999G", "from 4K to 64G"),
        ("text:u[last=1M,append]", "text:u[last=1M,append]", "choose one"),
        ("jsonl:-[last=1M]", "jsonl:-[last=1M]", "`last` needs a file"),
        ("summary[signal]", "signal", "the nearest is `signals`"),
        ("summary[signals=int]", "int", "write `on` or `off`"),
        ("signals", "signals", "an option, as in `summary[signals]`"),
        ("chrome:u[clock=cycles]", "cycles", "write `clock=cycle`"),
        ("text:u[clock=cycle]", "clock", "takes the options"),
        ("chrome:-", "chrome:-", "standard stream"),
        ("jsonl:t", "jsonl:t", "an earlier output writes there too"),
    ] {
        let run = folder.run("", &[&format!("set-output=text:t,{entry}"), "sites"]);
        let (said, _, marked) = dissect(&run.stdout);
        assert!(said.contains(cause) && marked == culprit, "{}", run.stdout);
        assert_eq!(run.stderr, "info\n", "nothing changes");
    }
    assert_eq!(fs::read_dir(folder.0.path()).unwrap().count(), 0);
}

#[test]
fn in_the_environment_stderr_stands_in_for_a_bad_entry() {
    let run = Folder::new().run("stdot, stdout", &["sites"]);
    assert!(run.stderr.starts_with("tracegate: TRACEGATE_OUT: ") && notices(&run) == 1, "{run:?}");
    assert!(run.stderr.ends_with("^\ninfo\n") && run.stdout == "info\n", "{run:?}");
}

#[test]
fn set_output_replaces_the_list_and_a_file_keeps_what_it_has() {
    let folder = Folder::new();
    let steps = [
        "sites",
        "set-output=stdout",
        "size=t",
        "sites",
        "set-output=",
        "sites",
        "set-output=text:t",
        "sites",
        "lost",
    ];
    let run = folder.run("text:t[buffered]", &steps);
    assert_eq!((&*run.stdout, &*run.stderr), ("5\ninfo\n0\n", ""));
    assert_eq!(folder.read("t"), "info\ninfo\n");
}

#[test]
fn a_sink_gets_what_is_on_beside_the_outputs_and_is_flushed() {
    let steps = ["sites", "add-sink", "sites", "flush", "set-output=", "configure=post", "sites"];
    let run = Folder::new().run("stderr", &steps);
    let expected = "sink message info,sink flush,sink message info,\
                    sink enter enter post len=64,sink exit exit post returned,sink flush";
    assert_eq!((&*joined(&run.stdout), &*run.stderr), (expected, "info\ninfo\n"));
}
