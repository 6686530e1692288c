//! A program that holds two versions of tracegate, with different features.

use std::fs;
use std::path::Path;
use tempfile::tempdir;
use tracegate_tests::{Run, Runner, cargo, command};

/// Each module uses one version, and checks that it sees only its own catalog.
const PROGRAM: &str = r#"
macro_rules! user {
    ($module:ident, $tracegate:ident, $categories:ident, $variable:literal, $prefix:literal) => {
        mod $module {
            #[derive($tracegate::Categories)]
            #[trace(env = $variable, crate = $tracegate)]
            enum $categories { Work }

            #[derive(Debug, $tracegate::ErrorCatalog)]
            #[catalog(prefix = $prefix, crate = $tracegate)]
            enum Failure { #[error("failed")] #[catalog(code = 1)] Failed }

            pub fn run() {
                $tracegate::trace!($categories::Work, "{}", $prefix);
                let erased: Box<dyn std::error::Error> = Failure::Failed.into();
                assert_eq!($tracegate::catalog::entries(), [$tracegate::catalog::find(&*erased).unwrap()]);
            }
        }
    };
}
user!(app, today, App, "APP_DEBUG", "APP");
user!(library, other, Library, "LIBRARY_DEBUG", "LIB");

fn main() {
    app::run();
    library::run();
    assert!(today::configure("library").is_err() && other::configure("app").is_err());
}
"#;

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// Builds the program with today's tracegate and the one in the folder `other`. Cargo tells
/// packages of one name apart by their versions, so those in that folder are changed.
fn build(name: &str, other: &Path) -> impl Fn(&[(&str, &str)]) -> Run + use<> {
    fn change_version(path: &Path) {
        if path.is_dir() {
            fs::read_dir(path).unwrap().for_each(|entry| change_version(&entry.unwrap().path()));
        } else if path.ends_with("Cargo.toml") {
            let manifest = fs::read_to_string(path).unwrap().replace("0.1.0\"", "0.1.99\"");
            fs::write(path, manifest).unwrap();
        }
    }
    change_version(other);
    let (package, scratch) = (tempdir().unwrap(), env!("CARGO_TARGET_TMPDIR"));
    let manifest = format!(
        "package = {{ name = {name:?}, edition = '2024' }}
         bin = [{{ name = {name:?}, path = 'main.rs' }}]
         profile.dev = {{ debug = false, incremental = false }}
         [dependencies]
         today = {{ package = 'tracegate', path = {:?} }}
         other = {{ package = 'tracegate', path = {:?}, default-features = false, features = ['std', 'trace'] }}",
        root().join("runtime"),
        other.join("runtime"),
    );
    fs::write(package.path().join("Cargo.toml"), manifest).unwrap();
    fs::write(package.path().join("main.rs"), PROGRAM).unwrap();
    fs::copy(root().join("Cargo.lock"), package.path().join("Cargo.lock")).unwrap();
    cargo("", scratch).current_dir(&package).arg("build").succeeds();
    let program = Path::new(scratch).join("crates/debug").join(name);
    move |variables| {
        command(&program)
            .env("TRACEGATE_LINE", "{message}")
            .envs(variables.iter().copied())
            .succeeds()
    }
}

const OWN_VARIABLES: [(&str, &str); 2] = [("APP_DEBUG", "work"), ("LIBRARY_DEBUG", "work")];

#[test]
fn each_of_two_versions_sees_only_its_own_entries() {
    let other = tempdir().unwrap();
    let sources = ["Cargo.toml", "README.md", "macros", "runtime"].map(|it| root().join(it));
    command("cp").arg("-R").args(sources).arg(other.path()).succeeds();
    let run = build("two_versions", other.path());
    assert_eq!(run(&OWN_VARIABLES).stderr, "APP\nLIB\n");
    assert_eq!(run(&[("TRACEGATE", "app, library")]).stderr, "APP\nLIB\n");
}

#[test]
#[ignore = "needs git"]
fn so_does_each_beside_a_release() {
    let entries = fs::read_dir(root().join("tests/releases")).unwrap().map(Result::unwrap);
    for release in entries.filter(|entry| entry.path().is_dir()) {
        let other = tempdir().unwrap();
        let archive = other.path().join("release.tar");
        let mut git = command("git");
        git.current_dir(root())
            .args(["archive", "-o"])
            .arg(&archive)
            .arg(release.file_name())
            .succeeds();
        command("tar").current_dir(&other).arg("-xf").arg(archive).succeeds();
        let run = build("beside_a_release", other.path());
        assert_eq!(run(&OWN_VARIABLES).stderr, "APP\nLIB\n");
        assert_eq!(run(&[("TRACEGATE", "all")]).stderr, "APP\nLIB\n");
    }
}
