//! The tool reads records that were collected from `log` and `tracing`. The test records itself, so it
//! has a process of its own.

use std::fs;
use tracegate::{span, trace};
use tracegate_tests::dependencies::{ping, poll_a_socket};
use tracegate_tests::{Runner, command, json_lines};
use tracing_subscriber::prelude::*;

#[test]
fn show_prints_and_filters_the_records_of_dependencies() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name).display().to_string();
    tracing_subscriber::registry().with(tracegate::layer()).init();
    tracegate::collect_log().unwrap();
    tracegate::configure("all").unwrap();
    let outputs =
        format!("ctf:'{}', text:'{}', jsonl:'{}'", path("run"), path("text"), path("jsonl"));
    tracegate::set_output(&outputs).unwrap();
    {
        let _span = span!(name = "connect");
        poll_a_socket();
        trace!("pinging");
        ping();
    }
    tracegate::set_output("").unwrap();

    let tool = |arguments: &[&str]| {
        let mut tool = command(env!("CARGO_BIN_EXE_tracegate"));
        let run = tool.args(arguments).current_dir(&folder).succeeds();
        assert_eq!(run.stderr, "", "{arguments:?}");
        run.stdout
    };
    let jsonl = fs::read_to_string(path("jsonl")).unwrap();
    assert_eq!(tool(&["show", "run"]), fs::read_to_string(path("text")).unwrap());
    assert_eq!(tool(&["show", "run", "-o", "jsonl:-"]), jsonl);

    let live = json_lines(&jsonl);
    let selects = |spec, is_selected: &dyn Fn(&serde_json::Value) -> bool| {
        let shown = json_lines(&tool(&["show", "run", "-s", spec, "-o", "jsonl:-"]));
        assert!(!shown.is_empty() && shown.len() < live.len(), "{spec}");
        assert!(shown.iter().eq(live.iter().filter(|record| is_selected(record))), "{spec}");
    };
    // A ping's frame has 17 bytes, and the others have fewer.
    selects("h2[has(read_bytes) && read_bytes == 17]", &|it| it["fields"]["read_bytes"] == 17);
    selects("mio", &|it| it["subsystem"] == "mio");
    selects("h2::codec=debug", &|it| {
        it["category"] == "debug" && it["file"].as_str().unwrap().contains("codec")
    });
    assert!(tool(&["list", "run"]).contains("read_bytes"));
}
