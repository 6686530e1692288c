//! `tracegate timeline`, as Perfetto's own trace processor imports it.

use crate::support::{Folder, checkout, example, spans};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use tracegate_tests::{Runner, command, json_lines};

const SLICES: &str = "select name, count(*), sum(dur) from slice group by name order by name";
const FLOWS: &str = "select count(*) from flow";

/// Draws the trace `run` with these options, and returns the rows that each query gives.
fn imported<const N: usize>(folder: &Folder, options: &str, queries: [&str; N]) -> [Value; N] {
    folder.words(format!("timeline run -o run.pftrace {options}").trim_end());
    let errors = "select name from stats where severity != 'info' and value > 0";
    let mut node = command("node");
    node.arg(checkout().join("reader/cli/tests/programs/perfetto.js")).arg("run.pftrace");
    let printed = node.arg(errors).args(queries).current_dir(folder.path()).succeeds().stdout;
    let answers = printed.lines().filter(|line| line.starts_with('[')).collect::<Vec<_>>();
    let mut answers = json_lines(&answers.join("\n"));
    assert_eq!(answers.remove(0), json!([]));
    answers.try_into().unwrap()
}

fn records(folder: &Folder) -> Vec<Value> {
    json_lines(&folder.output(&["show", "run", "-o", "jsonl:-"]))
}

/// What [`SLICES`] must give for these records.
fn slices(records: &[Value]) -> Value {
    let mut totals = BTreeMap::<&str, [u64; 2]>::new();
    for record in records.iter().filter(|it| it["kind"] != "enter") {
        let [count, duration] = totals.entry(record["name"].as_str().unwrap()).or_default();
        *count += 1;
        *duration += record["elapsed_ns"].as_u64().unwrap_or(0);
    }
    totals
        .iter()
        .map(|(name, [count, sum])| json!([name, count.to_string(), sum.to_string()]))
        .collect()
}

#[test]
#[ignore = "needs node, and python3 with viztracer"]
fn the_simulator_has_its_slices_in_time_and_in_cycles() {
    let folder = Folder::with_l2sim();
    assert_eq!(imported(&folder, "", [SLICES]), [slices(&records(&folder))]);
    let fills =
        "select count(*), sum(dur), count(distinct track_id) from slice where name = 'fill'";
    let options = "--clock cycle --from request --to response --key id";
    let expected = [json!([["1304", "26080", "4"]]), json!([["8192"]])];
    assert_eq!(imported(&folder, options, [fills, FLOWS]), expected);
}

#[test]
#[ignore = "needs node, and python3 with viztracer"]
fn the_service_has_its_counter_and_an_arrow_to_each_span_on_another_thread() {
    let folder = Folder::new();
    folder.record(&mut command(example("service")), "ctf:run");
    let records = records(&folder);
    let depths =
        records.iter().filter_map(|it| Some(json!([it["fields"]["depth"].as_u64()?.to_string()])));
    let counter = "select cast(value as int) from counter order by ts, id";
    let expected = [slices(&records), depths.collect(), json!([["1001"]])];
    assert_eq!(imported(&folder, "--plot queued.depth", [SLICES, counter, FLOWS]), expected);
}

#[test]
#[ignore = "needs node, and python3 with viztracer"]
fn the_stencil_has_an_arrow_for_each_message() {
    let folder = crate::stencil::recorded();
    let arrows = "select a.name, b.name, count(*) from flow join slice a on slice_out = a.id \
                  join slice b on slice_in = b.id where a.track_id != b.track_id group by 1, 2";
    let expected = [slices(&records(&folder)), json!([["sent", "received", "80"]])];
    let options = "--from sent --to received --key src,dst,tag";
    assert_eq!(imported(&folder, options, [SLICES, arrows]), expected);
}

#[test]
#[ignore = "needs node, and python3 with viztracer"]
fn crowded_cycles_overlapping_spans_and_ranks_with_one_pid_show_as_they_were() {
    let cycle = (1_u64 << 53) + 1;
    let crowded = Folder::with_spans(&format!("instant {cycle} 5000"));
    let times = "select ts, count(*) from slice group by ts";
    assert_eq!(
        imported(&crowded, "--clock cycle", [times]),
        [json!([[cycle.to_string(), "5000"]])]
    );

    let extents = "select ts, dur from slice order by ts";
    let overlapping = imported(&Folder::with_spans("overlap"), "--clock cycle", [extents]);
    assert_eq!(overlapping, [json!([["0", "20"], ["10", "30"]])]);

    let twins = Folder::new();
    twins.record(spans("work 10").env("PMI_RANK", "0"), "ctf:run");
    twins.copy(&twins.entries("run")[0], "run/twin");
    twins.shell("sed -i 's/ rank = 0;/ rank = 1;/' run/twin/metadata").succeeds();
    let tracks = "select count(distinct track_id) from slice where name = 'work'";
    assert_eq!(imported(&twins, "", [tracks]), [json!([["2"]])]);
}
