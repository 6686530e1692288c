//! Compiles the programs in `tests/corpus` with and without `#[trace_event]`, and compares what
//! the tools say of them. Each comparison runs in two editions, with tracing kept and removed.

use serde_json::Value;
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use tempfile::TempDir;
use tracegate_tests::{Runner, command, json_lines};

/// What a plain `#[trace_event]` in the corpus becomes. The form `bare` has no attribute at all.
const FORMS: [(&str, &str); 3] = [
    ("plain", "#[trace_event]"),
    ("options", "#[trace_event(Sim::Step, fields(port = 1))]"),
    ("result", "#[trace_event(Sim::Step, ret)]"),
];

/// What the forms refer to. It follows the program, so that the lines keep their numbers.
const SUPPORT: &str = "
#[allow(unused_imports)]
use tracegate::trace_event;
#[derive(tracegate::Categories)]
enum Sim { Step }
";

/// A package that has one program of the corpus in each form.
struct Package {
    folder: TempDir,
    /// The edition and the features, for the message of a failure.
    label: String,
    is_kept: bool,
    /// The names of the targets. They differ between packages, which share a target folder.
    bare: String,
    traced: Vec<String>,
}

fn source(program: &str) -> String {
    fs::read_to_string(root().join(format!("tests/corpus/{program}.rs"))).unwrap()
}

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// `kind` is the kind of target: `bin`, or `lib` for a program with no `main`.
fn packages(program: &str, kind: &str) -> impl Iterator<Item = Package> {
    let configurations = [(2021, true), (2024, true), (2021, false), (2024, false)];
    configurations
        .into_iter()
        .map(move |(edition, is_kept)| Package::new(program, kind, edition, is_kept))
}

impl Package {
    fn new(program: &str, kind: &str, edition: u32, is_kept: bool) -> Self {
        let (folder, source) = (TempDir::new().unwrap(), source(program));
        let features = if is_kept { &["std", "trace"][..] } else { &["std"] };
        let label = format!("{program}_{edition}_{}", features.join("_"));
        let mut manifest = format!(
            "package = {{ name = {label:?}, edition = \"{edition}\" }}\n\
             dependencies.tracegate = {{ path = {:?}, default-features = false, features = {features:?} }}\n\
             profile.dev = {{ debug = false, incremental = false }}\n\
             [workspace]\n",
            root().join("runtime"),
        );
        let mut add = |form: &str, text: String| {
            let name = format!("{label}_{form}");
            fs::write(folder.path().join(format!("{name}.rs")), text + SUPPORT).unwrap();
            manifest += &format!(
                "[[example]]\nname = {name:?}\npath = \"{name}.rs\"\ncrate-type = [{kind:?}]\n"
            );
            name
        };
        let lines = source
            .lines()
            .map(|line| if line.trim().starts_with("#[trace_event") { "" } else { line });
        let bare = add("bare", lines.collect::<Vec<_>>().join("\n"));
        let traced =
            FORMS.map(|(form, attribute)| add(form, source.replace("#[trace_event]", attribute)));
        fs::write(folder.path().join("Cargo.toml"), manifest).unwrap();
        fs::copy(root().join("Cargo.lock"), folder.path().join("Cargo.lock")).unwrap();
        Self { folder, label, is_kept, bare, traced: traced.into() }
    }

    fn cargo(&self, subcommand: &str) -> Command {
        let mut cargo = tracegate_tests::cargo("callers", env!("CARGO_TARGET_TMPDIR"));
        cargo.current_dir(&self.folder).args([subcommand, "--offline", "--message-format=json"]);
        cargo
    }

    fn build(&self, target: &str, flags: &[&str]) -> PathBuf {
        let run = self.cargo("rustc").args(["--example", target, "--"]).args(flags).succeeds();
        json_lines(&run.stdout).iter().find_map(|line| line["executable"].as_str()).unwrap().into()
    }
}

/// A line of the program, and the name of a lint.
type Warning = (u64, String);

fn warnings_of(target: &str, messages: &[Value]) -> BTreeSet<Warning> {
    let warning = |message: &Value| {
        let mut span =
            message["spans"].as_array()?.iter().find(|span| span["is_primary"] == true)?;
        while !span["file_name"].as_str()?.contains(target) {
            span = &span["expansion"]["span"];
        }
        Some((span["line_start"].as_u64()?, message["code"]["code"].as_str()?.to_owned()))
    };
    let of_target = messages.iter().filter(|line| line["target"]["name"] == target);
    of_target.filter_map(|line| warning(&line["message"])).collect()
}

/// Returns the warnings of `tool` that the corpus marks with `// lost:` or `// added:`.
fn marked(marker: &str, tool: &str) -> BTreeSet<Warning> {
    let warning =
        |(line, number): (&str, u64)| Some((number, line.split_once(marker)?.1.to_owned()));
    // clippy gets each function as it was written, so none of rustc's own warnings differs there.
    let is_of_tool = |(_, lint): &Warning| lint.starts_with("clippy::") == (tool == "clippy");
    source("warnings").lines().zip(1..).filter_map(warning).filter(is_of_tool).collect()
}

/// The warnings that differ must be exactly those that the corpus marks.
fn compare_warnings(tool: &str, at_least: usize) {
    let (mut lost, mut added) = (BTreeSet::new(), BTreeSet::new());
    for package in packages("warnings", "lib") {
        let run = package.cargo(tool).args(["--examples", "--keep-going"]).run();
        let messages = json_lines(&run.stdout);
        let expected = warnings_of(&package.bare, &messages);
        assert!(expected.len() >= at_least, "{}: {expected:?}\n{}", package.label, run.stderr);
        for target in &package.traced {
            let seen = warnings_of(target, &messages);
            added.extend(seen.difference(&expected).cloned());
            lost.extend(expected.difference(&seen).cloned());
            let may_differ = package.is_kept || tool == "clippy";
            assert!(may_differ || seen == expected, "{target}: {:?}", &seen ^ &expected);
        }
    }
    assert_eq!((added, lost), (marked("// added: ", tool), marked("// lost: ", tool)));
}

#[test]
fn rustc_gives_the_same_warnings() {
    compare_warnings("check", 20);
}

#[test]
#[ignore = "needs clippy"]
fn clippy_gives_the_same_warnings() {
    compare_warnings("clippy", 40);
}

#[test]
fn futures_keep_their_auto_traits_and_nearly_their_size() {
    for package in packages("futures", "bin") {
        let describe = |target: &str| -> Vec<(String, usize, String)> {
            let row = |line: &str| {
                let columns: Vec<_> = line.split('\t').collect();
                (columns[0].to_owned(), columns[1].parse().unwrap(), columns[2].to_owned())
            };
            command(package.build(target, &[])).succeeds().stdout.lines().map(row).collect()
        };
        let bare = describe(&package.bare);
        assert_eq!(bare[0], ("empty()".into(), 1, "Send Sync - UnwindSafe RefUnwindSafe".into()));
        for target in &package.traced {
            let traced = describe(target);
            assert_eq!(traced.len(), bare.len());
            for ((call, size, traits), (_, bare_size, bare_traits)) in traced.iter().zip(&bare) {
                assert_eq!(traits, bare_traits, "{target}: {call}");
                let fits =
                    if package.is_kept { *size <= bare_size + 128 } else { size == bare_size };
                assert!(fits, "{target}: {call} has {size} bytes, for {bare_size}");
            }
        }
    }
}

#[test]
#[ignore = "needs llvm-cov and llvm-profdata, of rustc's version of LLVM"]
fn coverage_counts_the_same_lines() {
    let version = command("rustc").arg("-vV").succeeds().stdout;
    let major = version.split_once("LLVM version: ").unwrap().1.split('.').next().unwrap();
    let last_line = source("coverage").lines().count();
    for package in packages("coverage", "bin") {
        let counts = |target: &str| -> BTreeSet<(usize, u64)> {
            let program = package.build(target, &["-Cinstrument-coverage"]);
            let [raw, merged] = ["raw", "merged"].map(|name| package.folder.path().join(name));
            command(&program).env("LLVM_PROFILE_FILE", &raw).succeeds();
            command(format!("llvm-profdata-{major}"))
                .arg("merge")
                .arg(&raw)
                .arg("-o")
                .arg(&merged)
                .succeeds();
            let report = command(format!("llvm-cov-{major}"))
                .args(["export", "--format=lcov", "--instr-profile"])
                .args([&merged, &program, &package.folder.path().join(format!("{target}.rs"))])
                .succeeds();
            let count = |line: &str| {
                let (line, count) = line.strip_prefix("DA:")?.split_once(',')?;
                Some((line.parse().unwrap(), count.parse().unwrap()))
            };
            report.stdout.lines().filter_map(count).filter(|(line, _)| *line <= last_line).collect()
        };
        let bare = counts(&package.bare);
        assert!(bare.len() > 70 && bare.iter().any(|(_, count)| *count == 0), "{bare:?}");
        for target in &package.traced {
            let traced = counts(target);
            assert!(traced == bare, "{target} has {:?} for {:?}", &traced - &bare, &bare - &traced);
        }
    }
}

#[test]
fn rustdoc_shows_an_async_function_as_it_was_written() {
    let package = Package::new("warnings", "lib", 2024, true);
    let run = package.cargo("doc").args(["--no-deps", "--example", &package.traced[2]]).succeeds();
    let messages = json_lines(&run.stdout);
    let mut files = messages.iter().filter_map(|line| line["filenames"][0].as_str());
    let index = Path::new(files.find(|file| file.ends_with("index.html")).unwrap());
    let page = fs::read_to_string(index.with_file_name("trait.Device.html")).unwrap();
    assert!(page.contains("async fn <a href=\"#method.reset\""), "{page}");
}

#[test]
fn a_function_that_is_not_kept_leaves_no_name_in_the_binary() {
    for package in packages("unkept", "bin") {
        let target = &package.traced[0];
        let names = [&format!("{target}.rs"), "unkept_plain", "unkept_watched", "unkept_field"];
        let found = |cfg: &str| {
            let program =
                package.build(target, &["-Copt-level=3", "-Cstrip=symbols", "--cfg", cfg]);
            let binary = String::from_utf8_lossy(&fs::read(program).unwrap()).into_owned();
            names.map(|name| binary.contains(name))
        };
        assert_eq!(
            (found("keep"), found("remove")),
            ([package.is_kept; 4], [false; 4]),
            "{target}"
        );
    }
}
