//! The examples with their tracing compiled out.

use crate::ipath::ERROR;
use crate::pattern::assert_lines;
use std::fs;
use std::path::{Path, PathBuf};
use tracegate_tests::{Runner, cargo, command, json_lines};

/// Builds an example for release. Returns it, and the library that it was linked with.
fn build(example: &str, features: &str) -> (PathBuf, PathBuf) {
    let mut cargo = cargo("../..", env!("CARGO_TARGET_TMPDIR"));
    cargo.args(["build", "--release", "--offline", "--message-format=json", "-p", "tracegate"]);
    cargo.args(["--example", example, "--no-default-features", "--features", features]);
    let messages = json_lines(&cargo.succeeds().stdout);
    let about_example = messages.iter().filter(|it| it["target"]["name"] == example);
    let warnings: String =
        about_example.filter_map(|it| it["message"]["rendered"].as_str()).collect();
    assert_eq!(warnings, "");
    let artifact = |name: &str| {
        let message = messages.iter().rfind(|it| it["target"]["name"] == name).unwrap();
        PathBuf::from(message["filenames"][0].as_str().unwrap())
    };
    (artifact(example), artifact("tracegate"))
}

fn holds(program: &Path, text: &str) -> bool {
    fs::read(program).unwrap().windows(text.len()).any(|bytes| bytes == text.as_bytes())
}

/// What the compiler says about `ipath` with `from` changed to `to`.
fn check_ipath(library: &Path, from: &str, to: &str) -> String {
    let source = include_str!("../../../runtime/examples/ipath.rs");
    let folder = tempfile::tempdir().unwrap();
    assert!(source.contains(from));
    fs::write(folder.path().join("ipath.rs"), source.replace(from, to)).unwrap();
    let dependencies = library.ancestors().find(|it| it.ends_with("release")).unwrap().join("deps");
    let mut rustc = command("rustc");
    rustc.current_dir(&folder).args(["--edition=2024", "--emit=metadata", "ipath.rs"]);
    rustc.arg(format!("--extern=tracegate={}", library.display()));
    rustc.arg(format!("-Ldependency={}", dependencies.display())).run().stderr
}

#[test]
fn ipath_keeps_its_errors_its_bits_and_its_type_checks() {
    let (ipath, library) = build("ipath", "std");
    let stderr = command(&ipath).succeeds().stderr;
    assert_eq!(stderr, [ERROR, ERROR].concat());
    for text in ["resetting the chip", "it held "] {
        assert!(
            !holds(&ipath, text) && holds(env!("CARGO_BIN_EXE_ipath").as_ref(), text),
            "{text}"
        );
    }

    let all_bits = "const _: () = assert!(Ipath::ALL.bits().count_ones() == 17); fn main()";
    assert_eq!(check_ipath(&library, "fn main()", all_bits), "");
    let misspelt =
        check_ipath(&library, "\"{} bytes\", packet.len()", "\"{} bytes\", packet.lne()");
    assert!(misspelt.contains("error[E0599]"), "{misspelt}");
    let mistyped = check_ipath(&library, "{:#x}\", 0x1a", "{:#x}\", \"lid\"");
    assert!(mistyped.contains("error[E0277]"), "{mistyped}");
}

#[test]
fn btl_has_its_debug_levels_only_in_a_debug_build() {
    let (btl, _) = build("btl", "std,trace");
    let run = command(&btl).env("BTL_BASE_DEBUG", "2").succeeds();
    assert!(run.stderr.contains("compiled out"), "{}", run.stderr);
    let lines = run.stdout.lines().chain(run.stderr.lines());
    assert_lines(
        lines.filter(|line| line.starts_with('[')),
        &[
            "[0,1,0][btl.rs:%u:run] sending 2 fragments on each of 2 rails",
            "[0,1,0][btl.rs:%u:run] the peer left before it acknowledged",
        ],
    );
    assert!(!holds(&btl, "sends fragment"));
}
