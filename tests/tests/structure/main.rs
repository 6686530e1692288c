//! The rules of `docs/architecture.md` that the compiler does not hold.

mod imports;
mod modules;

use imports::Imports;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};
use tracegate_tests::{Runner, command};

/// Imports that may close a circle, because the types in the two files are recursive by nature.
const RECURSIVE: [(&str, &str); 1] = [
    // `Categories::ALL` is a `Mask<Self>`, and a `Mask<C>` needs `C: Categories`.
    ("runtime/src/categories/derived.rs", "runtime/src/categories/mask.rs"),
];

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// The root file of each library and program that is published.
fn published_crates() -> Vec<PathBuf> {
    let metadata = command(env!("CARGO"))
        .args(["metadata", "--no-deps", "--offline", "--format-version=1"])
        .output()
        .unwrap();
    let metadata: serde_json::Value = serde_json::from_slice(&metadata.stdout).unwrap();
    let packages = metadata["packages"].as_array().unwrap().iter();
    packages
        .filter(|package| package["publish"].is_null())
        .flat_map(|package| package["targets"].as_array().unwrap())
        .filter(|target| {
            ["lib", "proc-macro", "bin"].contains(&target["kind"][0].as_str().unwrap())
        })
        .map(|target| target["src_path"].as_str().unwrap().into())
        .collect()
}

/// The shortest circle through each file that lies on one, as a line for each import.
fn circles(imports: &Imports, base: &Path) -> Vec<String> {
    let shortest = |start: &PathBuf| {
        let (mut ways, mut queue) =
            (BTreeMap::from([(start, Vec::new())]), VecDeque::from([start]));
        while let Some(file) = queue.pop_front() {
            for ((_, next), name) in imports.iter().filter(|((from, _), _)| from == file) {
                let [from, to] = [file, next].map(|it| it.strip_prefix(base).unwrap().display());
                let mut way =
                    [&ways[file][..], &[format!("{from} takes {name} from {to}")]].concat();
                if next == start {
                    way.sort();
                    return Some(way.join("\n"));
                }
                ways.entry(next).or_insert_with(|| {
                    queue.push_back(next);
                    way
                });
            }
        }
        None
    };
    let files: BTreeSet<_> = imports.keys().map(|(from, _)| from).collect();
    files.into_iter().filter_map(shortest).collect::<BTreeSet<_>>().into_iter().collect()
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let mut imports: Imports = published_crates().iter().flat_map(|it| imports::of(it)).collect();
    assert!(imports.len() > 100, "the crates were not read");
    for (from, to) in RECURSIVE {
        let import = imports.remove(&(root().join(from), root().join(to)));
        assert!(import.is_some(), "{from} needs no exception for {to} any more");
    }
    let circles = circles(&imports, root());
    assert!(circles.is_empty(), "\n{}\n", circles.join("\n\n"));
}

#[test]
fn a_circle_is_found_through_reexports_globs_and_macro_calls() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("inner")).unwrap();
    let circles_with = |last: &str| {
        for (file, source) in [
            ("lib.rs", "mod a; mod c; mod inner; pub use a::A as First;"),
            ("a.rs", "use crate::inner::{self as parts}; pub struct A(parts::B);"),
            ("inner/mod.rs", "mod b; pub use b::*;"),
            ("inner/b.rs", "pub struct B; fn f() { dbg!(super::super::c::c()); }"),
            ("c.rs", last),
        ] {
            fs::write(folder.path().join(file), source).unwrap();
        }
        circles(&imports::of(&folder.path().join("lib.rs")), folder.path())
    };
    let circle =
        "a.rs takes B from inner/b.rs\nc.rs takes First from a.rs\ninner/b.rs takes c from c.rs";
    assert_eq!(circles_with("pub fn c() { use crate::{First}; }"), [circle]);
    assert_eq!(circles_with("pub use crate::First; pub fn c(_: First) {}"), [circle]);
    assert_eq!(circles_with("pub use crate::First; pub fn c() {}"), [""; 0]);
}

/// The packages that `cargo tree` lists with these arguments, in order.
fn dependencies(arguments: &str) -> Vec<String> {
    let mut tree = command(env!("CARGO"));
    tree.args(["tree", "--offline", "--prefix=none", "--format={p}"]).args(arguments.split(' '));
    let printed = tree.succeeds().stdout;
    let names = printed.lines().filter_map(|line| Some(line.split(' ').next()?.replace('-', "_")));
    names.collect::<BTreeSet<_>>().into_iter().collect()
}

#[test]
fn a_library_or_a_driver_compiles_only_the_macros_the_core_and_the_catalog() {
    let expected = [
        "itoa",
        "pin_project_lite",
        "proc_macro2",
        "quote",
        "syn",
        "tracegate",
        "tracegate_catalog",
        "tracegate_core",
        "tracegate_macros",
        "unicode_ident",
    ];
    for features in ["trace", "trace,alloc", "trace,std-types"] {
        let arguments = format!("-p tracegate -e normal --no-default-features -F {features}");
        // With an allocator, the catalog can check a snapshot, and has a JSON parser for that.
        let parser = ["hifijson"].into_iter().filter(|_| features != "trace");
        assert_eq!(dependencies(&arguments), Vec::from_iter(parser.chain(expected)), "{features}");
    }
}

#[test]
fn a_program_without_recorders_compiles_nothing_of_the_stored_format() {
    let has_ctf = |features: &str| {
        let arguments = format!("-p tracegate -e normal --no-default-features -F {features}");
        dependencies(&arguments).contains(&"tracegate_ctf".into())
    };
    assert!(has_ctf("recorders") && !has_ctf("std"));
}

#[test]
fn a_traced_program_builds_nothing_of_the_reader_and_the_reader_no_output() {
    // An example is built with the dependencies for development too.
    let traced = dependencies("-p tracegate -e normal,dev --all-features");
    assert!(traced.contains(&"tracegate_engine".into()));
    assert!(!traced.contains(&"tracegate_reader".into()));

    let mut ours = dependencies("-p tracegate-reader -e normal");
    ours.retain(|name| name.starts_with("tracegate"));
    let expected =
        ["tracegate_core", "tracegate_ctf", "tracegate_os", "tracegate_reader", "tracegate_spec"];
    assert_eq!(ours, expected);
}
