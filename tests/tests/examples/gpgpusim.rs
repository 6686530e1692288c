//! `gpgpusim`: six streams, sampled by unit, on a simulated clock.

use std::collections::BTreeSet;
use tracegate_tests::{Run, Runner, command};

fn run(spec: &str) -> Run {
    command(env!("CARGO_BIN_EXE_gpgpusim")).env("TRACEGATE", spec).succeeds()
}

/// What stands between the cycle and the text: the stream, and any unit.
fn sources(spec: &str) -> BTreeSet<String> {
    let source = |line: &str| line.split_once(": ").unwrap().1.rsplit_once(" - ").unwrap().0.into();
    run(spec).stdout.lines().map(source).collect()
}

#[test]
fn each_stream_has_its_layout_on_stdout() {
    let run = run("all [cycle == 250]");
    let expected = "\
GPGPU-Sim Cycle 250: LIVENESS - scale is at its cycle 250
GPGPU-Sim Cycle 250: WARP_SCHEDULER - Core 0 - issued warp 1
GPGPU-Sim Cycle 250: SCOREBOARD - Core 0 - reserved w0:r4 w1:r4
GPGPU-Sim Cycle 250: INTERCONNECT - routing 0x8300 to bank 6
GPGPU-Sim Cycle 250: MEMORY_SUBPARTITION_UNIT -  6 - miss at 0x8300
GPGPU-Sim Cycle 250: MEMORY_PARTITION_UNIT -  3 - reading 0x8300
GPGPU-Sim Cycle 250: WARP_SCHEDULER - Core 1 - issued warp 1
GPGPU-Sim Cycle 250: SCOREBOARD - Core 1 - reserved w0:r4 w1:r4
GPGPU-Sim Cycle 250: INTERCONNECT - routing 0x8380 to bank 7
GPGPU-Sim Cycle 250: MEMORY_SUBPARTITION_UNIT -  7 - miss at 0x8380
GPGPU-Sim Cycle 250: MEMORY_PARTITION_UNIT -  3 - reading 0x8380
";
    assert_eq!((&*run.stdout, &*run.stderr), (expected, ""));
}

#[test]
fn the_clock_counts_the_earlier_kernels_too() {
    let stdout = run("none liveness").stdout;
    assert!(stdout.contains("Cycle 750: LIVENESS - reduce is at its cycle 250\n"), "{stdout}");
}

#[test]
fn each_kind_of_unit_is_sampled_by_its_own_number() {
    let sampled = [
        "LIVENESS",
        "MEMORY_PARTITION_UNIT -  3",
        "MEMORY_SUBPARTITION_UNIT -  6",
        "SCOREBOARD - Core 0",
    ];
    assert_eq!(sources(""), sampled.map(String::from).into());
    let all_cores = ["SCOREBOARD - Core 0", "SCOREBOARD - Core 1"];
    assert_eq!(sources("none scoreboard"), all_cores.map(String::from).into());
}

#[test]
fn a_stream_prints_under_the_name_that_switches_it() {
    let streams = "WARP_SCHEDULER SCOREBOARD MEMORY_PARTITION_UNIT MEMORY_SUBPARTITION_UNIT \
                   INTERCONNECT LIVENESS";
    for stream in streams.split(' ') {
        let sources = sources(&format!("none {stream}"));
        let names = sources.iter().map(|source| source.split(' ').next().unwrap());
        assert_eq!(BTreeSet::from_iter(names), [stream].into());
    }
}

#[test]
fn a_name_matches_whole_and_a_typo_is_named() {
    for name in ["NO_SCOREBOARD", "SCOREBORD", "SCOREBOAR"] {
        let run = run(&format!("none {name}"));
        assert_eq!(run.stdout, "");
        assert!(run.stderr.contains("the nearest is `scoreboard`"), "{}", run.stderr);
    }
}
