//! `tracegate export`, read back by the parquet crate, and by DuckDB and pandas.

use crate::support::{Folder, assert_has, checkout, every_type, example, scene, squeezed};
use parquet::file::reader::SerializedFileReader;
use tracegate_tests::{Runner, command};

/// Each row of a table as `name: value, …`, without its times and ids.
fn rows(folder: &Folder, table: &str) -> Vec<String> {
    let files = folder.entries(format!("tables/{table}")).into_iter();
    let rows = files.flat_map(|file| SerializedFileReader::try_from(&*file).unwrap());
    let row = |row: parquet::record::Row| {
        let columns = row.get_column_iter().filter(|(name, _)| {
            !["time", "time_ns", "elapsed_ns", "pid", "tid"].contains(&&***name)
        });
        Vec::from_iter(columns.map(|(name, value)| format!("{name}: {value}"))).join(", ")
    };
    rows.map(Result::unwrap).map(row).collect()
}

fn exported(name: &str) -> Folder {
    let folder = Folder::with_scene(name);
    folder.output(&["export", "run", "-o", "tables"]);
    folder
}

#[test]
fn each_event_has_a_table_and_each_process_a_file() {
    let folder = Folder::new();
    folder.record(scene("steps 2 1").env("PMI_RANK", "0"), "ctf:run");
    folder.record(scene("units 35").env("PMI_RANK", "1"), "ctf:run");
    let printed = folder.output(&["export", "run", "-o", "tables"]);
    assert_eq!(squeezed(&printed), "table rows | tables/cpu.step 3 | tables/cpu.trap 1");
    assert_eq!(
        [folder.entries("tables/cpu.step").len(), folder.entries("tables/cpu.trap").len()],
        [2, 1]
    );
    let expected = [
        r#"cycle: 0, unit: null, thread: "main", rank: 0, span: null, n: 0"#,
        r#"cycle: 1, unit: null, thread: "main", rank: 0, span: null, n: 1"#,
        r#"cycle: null, unit: 3, thread: "main", rank: 1, span: null, n: 35"#,
    ];
    assert_eq!(rows(&folder, "cpu.step"), expected);
}

#[test]
fn groups_are_flattened_lists_stay_lists_and_clashing_names_get_an_underscore() {
    let fields = |row: &String| row.split_once("span: null, ").unwrap().1.to_owned();
    let expected = [
        r#"time__: 1, time_: 2, port.id: 7, port.lanes: [1, 2], gaps: [0, -1], wide: ["18446744073709551616"]"#,
        "time__: 3, time_: 4, port.id: null, port.lanes: null, gaps: [], wide: []",
    ];
    let rows = rows(&exported("awkward"), "cpu.awkward");
    assert_eq!(Vec::from_iter(rows.iter().map(fields)), expected);
}

#[test]
fn a_span_is_one_row_whether_or_not_it_ended() {
    let calls = rows(&exported("calls 2"), "cpu.double.spans");
    assert_eq!(calls.len(), 2);
    assert_has(
        &calls[1],
        r#"span: 3, parent: 1, end_cycle: null, outcome: "returned", code: null, n: 1, ret: 2"#,
    );

    let folder = exported("awkward");
    assert_has(&rows(&folder, "cpu.rare.spans")[0], "outcome: null");
    let generic = rows(&folder, "cpu.generic.spans");
    assert!(generic[0].contains("value: 200,") && generic[1].contains("value: -1,"), "{generic:?}");
}

#[test]
fn names_that_differ_only_in_case_clash_and_a_span_that_never_failed_has_err() {
    for (scene, table, end) in [
        ("cases", "job.cases", "m: 1, M_: 2"),
        ("attempt 1", "job.attempt.spans", "n: 1, err: null"),
    ] {
        let folder = Folder::with_spans(scene);
        folder.words("export run -o tables");
        let row = rows(&folder, table).remove(0);
        assert!(row.ends_with(end), "{row}");
    }
}

#[test]
fn a_trigger_chooses_the_rows_of_its_own_process() {
    let folder = Folder::new();
    for (rank, name) in [("0", "steps 3 0"), ("1", "plain 5")] {
        folder.record(scene(name).env("PMI_RANK", rank), "ctf:run");
    }
    folder.output(&["export", "run", "-s", "trap -> on(step)", "-o", "tables"]);
    assert_eq!(rows(&folder, "cpu.step").len(), 2);
}

#[test]
fn a_large_table_is_written_in_several_row_groups() {
    use parquet::file::reader::FileReader;
    use parquet::record::RowAccessor;
    let folder = exported("steps 600000");
    let file = SerializedFileReader::try_from(&*folder.entries("tables/cpu.step")[0]).unwrap();
    assert!(file.num_row_groups() > 1);
    assert!(file.into_iter().map(|row| row.unwrap().get_ulong(9).unwrap()).eq(0..600_000));
}

#[test]
fn a_second_export_replaces_its_own_files_and_warns_of_others() {
    let folder = exported("steps 3");
    folder.output(&["export", "run", "-o", "tables", "-s", "step[n > 0]"]);
    assert_eq!(rows(&folder, "cpu.step").len(), 2);
    folder.record(&mut scene("steps 1"), "ctf:other");
    let run = folder.tool(&["export", "other", "-o", "tables"]).succeeds();
    assert_has(&run.stderr, "also hold 1 file from another trace");
    assert_has(
        &folder.refusal(&["export", "run", "-o", "/dev/null/tables"]),
        "cannot make /dev/null/tables",
    );
}

fn run_python(folder: &Folder, script: &str, arguments: &[&str]) {
    let script = checkout().join("reader/cli/tests/programs").join(script);
    command("python3").current_dir(folder.path()).arg(script).args(arguments).succeeds();
}

#[test]
#[ignore = "needs valgrind, and python3 with duckdb, pandas and pyarrow"]
fn duckdb_and_pandas_read_l2sim_on_a_real_program() {
    let folder = Folder::new();
    folder.shell("valgrind --tool=lackey --trace-mem=yes --log-file=true.trace true").succeeds();
    let result = folder.record(command(example("l2sim")).arg("true.trace"), "ctf:run").stdout;
    folder.output(&["export", "run", "-o", "tables"]);
    run_python(&folder, "check_l2sim.py", &[&result]);
}

#[test]
#[ignore = "needs python3 with duckdb, pandas and pyarrow"]
fn duckdb_and_pandas_read_fields_of_every_type() {
    let folder = Folder::new();
    folder.record(&mut every_type(), "ctf:run[deferred], live.jsonl");
    folder.record(&mut scene("awkward"), "ctf:run");
    folder.words("export run --run all -o tables");
    run_python(&folder, "check_types.py", &[]);
}
