//! Building today's cases against another commit's tracegate, and against the working tree's.

use crate::generated::succeed;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const BENCH: &str = env!("CARGO_MANIFEST_DIR");

/// Returns the program of `commit`, and then that of the working tree. Both are built alike, without
/// the features that an earlier commit may lack, because a program's code counts in its memory.
pub fn build(commit: &str) -> [PathBuf; 2] {
    let tree = extract(commit);
    let hash = tree.file_name().unwrap().to_str().unwrap();
    [program(hash, &tree), program("today", &Path::new(BENCH).join("../.."))]
}

/// Writes the files of `commit` to a folder that is named after its hash, and returns that folder.
pub fn extract(commit: &str) -> PathBuf {
    let root = Path::new(BENCH).join("../..");
    let git = |arguments: &[&str]| succeed(Command::new("git").args(arguments).current_dir(&root));
    let hash = git(&["rev-parse", "--verify", "--short=12", &format!("{commit}^{{commit}}")]);
    let tree = target().join("baselines").join(hash.trim());
    fs::create_dir_all(&tree).unwrap();
    git(&["archive", "--output", tree.join("tree.tar").to_str().unwrap(), hash.trim()]);
    succeed(Command::new("tar").args(["-xf", "tree.tar"]).current_dir(&tree));
    tree
}

/// Cargo's target folder for this program.
pub fn target() -> PathBuf {
    env::current_exe().unwrap().ancestors().nth(2).unwrap().to_owned()
}

/// Builds the cases with the tracegate in `tree`. The peers are built already in the target folder.
fn program(name: &str, tree: &Path) -> PathBuf {
    let target = target();
    let (bench, name) = (Path::new(BENCH), format!("bench-{name}"));
    let manifest = fs::read_to_string(bench.join("Cargo.toml"))
        .unwrap()
        .replace(r#""../../runtime""#, &format!("{:?}", tree.join("runtime")))
        .replace(r#""tracegate/log", "tracegate/tracing-layer""#, "")
        .replace(r#"default = ["collect"]"#, "");
    let program = format!("[[bin]]\nname = {name:?}\npath = {:?}\n", bench.join("src/main.rs"));
    let package = target.join("baselines").join(&name);
    fs::create_dir_all(&package).unwrap();
    fs::write(package.join("Cargo.toml"), manifest + &program).unwrap();
    fs::copy(bench.join("Cargo.lock"), package.join("Cargo.lock")).unwrap();
    let mut cargo = Command::new(env!("CARGO"));
    succeed(cargo.args(["build", "--release", "--target-dir"]).arg(&target).current_dir(package));
    target.join("release").join(name)
}
