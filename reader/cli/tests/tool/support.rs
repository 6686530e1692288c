//! Building traced programs, recording them in a temporary folder, and running the tool there.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{LazyLock, OnceLock};
use tempfile::TempDir;
use tracegate_tests::{Run, Runner, command};

pub const TOOL: &str = env!("CARGO_BIN_EXE_tracegate");

/// The options with which `mpirun` runs four ranks here, over loopback.
pub const MPIRUN: &str = "--allow-run-as-root --oversubscribe --mca pml ob1 --mca btl self,vader \
                          --mca oob_tcp_if_include lo -H localhost:4";

pub fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap()
}

/// The folder that holds the library and its examples, built with the default features.
static BUILT: LazyLock<PathBuf> = LazyLock::new(|| build_library("--examples").join("debug"));

fn build_library(option: &str) -> PathBuf {
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).join("programs");
    let mut cargo = command(env!("CARGO"));
    cargo.current_dir(checkout()).args(["build", "--locked", "-p", "tracegate", "--lib", option]);
    cargo.arg("--target-dir").arg(&target).succeeds();
    target
}

pub fn example(name: &str) -> PathBuf {
    BUILT.join("examples").join(name)
}

/// Builds a program that depends only on tracegate. No two tests may use one name.
pub fn build(name: &str, source: &Path) -> PathBuf {
    compile(name, source, &BUILT, "-Copt-level=0")
}

/// The same for release, for a fault that shows only if a record takes nanoseconds.
pub fn build_optimised(name: &str, source: &Path) -> PathBuf {
    // The other tests would wait for cargo's lock, so their build goes first.
    LazyLock::force(&BUILT);
    compile(name, source, &build_library("--release").join("release"), "-Copt-level=3")
}

fn compile(name: &str, source: &Path, built: &Path, level: &str) -> PathBuf {
    let mut rustc = command(std::env::var_os("RUSTC").unwrap_or("rustc".into()));
    rustc.args(["--edition=2024", level, "--crate-name", name]).arg(source);
    rustc.arg(format!("--extern=tracegate={}", built.join("libtracegate.rlib").display()));
    rustc.arg("--out-dir").arg(built).arg("-L").arg(built.join("deps")).succeeds();
    built.join(name)
}

/// The program in `tests/programs/scenes.rs`, about to play one of its scenes.
pub fn scene(name: &str) -> Command {
    static PROGRAM: OnceLock<PathBuf> = OnceLock::new();
    let source = checkout().join("reader/cli/tests/programs/scenes.rs");
    let mut program = command(PROGRAM.get_or_init(|| build("scenes", &source)));
    program.args(name.split(' '));
    program
}

/// The same for `tests/programs/spans.rs`.
pub fn spans(name: &str) -> Command {
    static PROGRAM: OnceLock<PathBuf> = OnceLock::new();
    let source = checkout().join("reader/cli/tests/programs/spans.rs");
    let mut program = command(PROGRAM.get_or_init(|| build("spans", &source)));
    program.args(name.split(' '));
    program
}

/// A program with fields of every type and records of every kind.
pub fn every_type() -> Command {
    static PROGRAM: OnceLock<PathBuf> = OnceLock::new();
    let source = checkout().join("tests/src/bin/recorded/main.rs");
    let mut program = command(PROGRAM.get_or_init(|| build("recorded", &source)));
    program.arg("sample");
    program
}

/// A copy of l2sim's source, with each text replaced in the file that it is in, built under `name`.
pub fn changed_l2sim(name: &str, changes: &[(&str, &str, &str)]) -> Command {
    let folder = Folder::new();
    let source = folder.copy(&checkout().join("runtime/examples/l2sim"), "source");
    for (file, old, new) in changes {
        let text = fs::read_to_string(source.join(file)).unwrap();
        assert!(text.contains(old), "{file} has no {old}");
        fs::write(source.join(file), text.replace(old, new)).unwrap();
    }
    command(build(name, &source.join("main.rs")))
}

pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// A folder in which the trace `run` holds the scene.
    pub fn with_scene(name: &str) -> Self {
        let folder = Self::new();
        folder.record(&mut scene(name), "ctf:run");
        folder
    }

    /// The same for a scene of [`spans`].
    pub fn with_spans(name: &str) -> Self {
        let folder = Self::new();
        folder.record(&mut spans(name), "ctf:run");
        folder
    }

    /// A folder in which the trace `run` holds l2sim's built-in workload.
    pub fn with_l2sim() -> Self {
        let folder = Self::new();
        folder.record(&mut command(example("l2sim")), "ctf:run");
        folder
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    #[track_caller]
    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path().join(file)).unwrap()
    }

    /// What is in a folder, sorted.
    pub fn entries(&self, folder: impl AsRef<Path>) -> Vec<PathBuf> {
        let entries = fs::read_dir(self.path().join(folder)).unwrap();
        let mut paths = Vec::from_iter(entries.map(|entry| entry.unwrap().path()));
        paths.sort();
        paths
    }

    pub fn copy(&self, from: &Path, to: &str) -> PathBuf {
        command("cp").current_dir(self.path()).arg("-R").arg(from).arg(to).succeeds();
        self.path().join(to)
    }

    /// Runs a program here, with everything on.
    #[track_caller]
    pub fn record(&self, program: &mut Command, outputs: &str) -> Run {
        program
            .current_dir(self.path())
            .env("TRACEGATE", "all")
            .env("TRACEGATE_OUT", outputs)
            .succeeds()
    }

    pub fn tool(&self, arguments: &[&str]) -> Command {
        let mut tool = command(TOOL);
        tool.current_dir(self.path()).args(arguments);
        tool
    }

    /// What the tool prints. It must succeed, and have nothing to say on stderr.
    #[track_caller]
    pub fn output(&self, arguments: &[&str]) -> String {
        let run = self.tool(arguments).succeeds();
        assert_eq!(run.stderr, "", "{arguments:?}");
        run.stdout
    }

    /// The [`squeezed`] output for arguments that have spaces between them.
    #[track_caller]
    pub fn words(&self, arguments: &str) -> String {
        squeezed(&self.output(&Vec::from_iter(arguments.split(' '))))
    }

    /// The tool's message. It must exit with 2, and print nothing else.
    #[track_caller]
    pub fn refusal(&self, arguments: &[&str]) -> String {
        let run = self.tool(arguments).run();
        assert_eq!(
            (run.status.code(), &*run.stdout),
            (Some(2), ""),
            "{arguments:?}: {}",
            run.stderr
        );
        run.stderr
    }

    /// A shell in which `tracegate` and the examples are commands.
    pub fn shell(&self, script: &str) -> Command {
        let ours = [Path::new(TOOL).parent().unwrap().to_owned(), BUILT.join("examples")];
        let inherited = std::env::var_os("PATH").unwrap();
        let path =
            std::env::join_paths(ours.into_iter().rev().chain(std::env::split_paths(&inherited)));
        let mut shell = command("bash");
        shell
            .current_dir(self.path())
            .env("PATH", path.unwrap())
            .env("TMPDIR", self.path())
            .args(["-o", "pipefail", "-ec", script]);
        shell
    }
}

/// Compares two long texts, and shows only the first line in which they differ.
#[track_caller]
pub fn assert_same_text(actual: &str, expected: &str, what: &str) {
    for (number, (actual, expected)) in actual.lines().zip(expected.lines()).enumerate() {
        assert_eq!(actual, expected, "line {} of {what}", number + 1);
    }
    assert_eq!(actual.lines().count(), expected.lines().count(), "the lines of {what}");
    assert!(actual == expected, "the line ends of {what}");
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no `{part}` in:\n{text}");
}

/// The text with one space between words, and ` | ` between lines.
pub fn squeezed(text: &str) -> String {
    let lines = text.lines().map(|line| Vec::from_iter(line.split_whitespace()).join(" "));
    Vec::from_iter(lines).join(" | ")
}
