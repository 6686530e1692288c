//! Building today's cases against another commit's tracegate.

use crate::generated::succeed;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// Returns the program. It is built in this one's target folder, where the peers are built already.
pub fn build(commit: &str) -> PathBuf {
    let bench = Path::new(env!("CARGO_MANIFEST_DIR"));
    let git = |arguments: &[&str]| {
        succeed(Command::new("git").args(arguments).current_dir(bench.join("../..")))
    };
    let hash = git(&["rev-parse", "--verify", "--short=12", &format!("{commit}^{{commit}}")]);
    let (hash, today) = (hash.trim(), env::current_exe().unwrap());
    let target = today.ancestors().nth(2).unwrap();

    let tree = target.join("baselines").join(hash);
    fs::create_dir_all(&tree).unwrap();
    git(&["archive", "--output", tree.join("tree.tar").to_str().unwrap(), hash]);
    succeed(Command::new("tar").args(["-xf", "tree.tar"]).current_dir(&tree));

    // Today's manifest finds that commit's runtime by the same relative path.
    let (package, name) = (tree.join("tests/baseline"), format!("bench-{hash}"));
    let manifest = fs::read_to_string(bench.join("Cargo.toml")).unwrap();
    let manifest = manifest.replace(r#""tracegate/log", "tracegate/tracing-layer""#, "");
    let manifest = manifest.replace(r#"default = ["collect"]"#, "");
    let program = format!("[[bin]]\nname = {name:?}\npath = {:?}\n", bench.join("src/main.rs"));
    fs::create_dir_all(&package).unwrap();
    fs::write(package.join("Cargo.toml"), manifest + &program).unwrap();
    fs::copy(bench.join("Cargo.lock"), package.join("Cargo.lock")).unwrap();
    let mut cargo = Command::new(env!("CARGO"));
    succeed(cargo.args(["build", "--release", "--target-dir"]).arg(target).current_dir(package));
    target.join("release").join(name)
}
