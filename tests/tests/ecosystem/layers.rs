//! Our layer beside another one.

use tracegate_tests::{Runner, command};

#[test]
fn another_layer_gets_exactly_what_it_gets_without_ours() {
    for (filter, count) in [("none", 11), ("own", 7), ("global", 7)] {
        let run = |place, spec| {
            command(env!("CARGO_BIN_EXE_layered"))
                .args([place, filter])
                .env("TRACEGATE", spec)
                .succeeds()
        };
        let alone = run("absent", "").stdout;
        assert_eq!(alone.lines().count(), count, "{alone}");
        for place in ["before", "after"] {
            for spec in ["", "none", "all"] {
                let beside = run(place, spec);
                assert_eq!(beside.stdout, alone, "{filter} {place} {spec}");
                assert_eq!(
                    beside.stderr.contains("log warn 0"),
                    spec != "none",
                    "{}",
                    beside.stderr
                );
            }
        }
    }
}
