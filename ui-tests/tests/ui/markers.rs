//! One mistake, one error, on any compiler: each line that ends in `//~ phrase` gets exactly one
//! error, which has that phrase, and no other line gets any.

use serde_json::Value;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// A case's file and a line in it.
type Place = (PathBuf, u64);

#[test]
fn with_tracing_on() {
    check("on", "2024", &["own", "rustc"], &["std", "trace"]);
    check("on_2021", "2021", &["own", "rustc"], &["std", "trace"]);
}

#[test]
fn with_tracing_removed() {
    check("removed", "2024", &["own", "rustc"], &["std"]);
    check("removed_2021", "2021", &["own", "rustc"], &["std"]);
}

#[test]
fn without_std() {
    check("without_std", "2024", &["without_std"], &["trace"]);
}

/// Each case in `cases/rustc` has a file that lists the source text that its errors underline.
/// rustc's full messages are not compared, because their notes quote the runtime's internals.
#[rustversion::attr(not(stable(1.95)), ignore = "needs Rust 1.95")]
#[test]
fn rustc_underlines_the_culprit() {
    let cases = cases(&["rustc"]);
    let errors = errors("underlined", "2024", &cases, &["std", "trace"]);
    for case in &cases {
        let source = fs::read(case).unwrap();
        let underlined = |error| {
            let span = span_in(case, error).unwrap();
            let [start, end] = ["byte_start", "byte_end"].map(|key| span[key].as_u64().unwrap());
            let text = String::from_utf8_lossy(&source[start as usize..end as usize]);
            format!("{}\n", text.lines().next().unwrap_or_default())
        };
        let own = errors.iter().filter(|((path, _), _)| path == case).flat_map(|(_, all)| all);
        let (found, file) = (own.map(underlined).collect::<String>(), case.with_extension("txt"));
        if std::env::var("TRYBUILD").is_ok_and(|mode| mode == "overwrite") {
            fs::write(&file, &found).unwrap();
        }
        assert_eq!(found, fs::read_to_string(&file).unwrap_or_default(), "{file:?}");
    }
}

fn cases(folders: &[&str]) -> Vec<PathBuf> {
    folders
        .iter()
        .flat_map(|folder| fs::read_dir(here().join("cases").join(folder)).unwrap())
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|extension| extension == "rs"))
        .collect()
}

fn check(name: &str, edition: &str, folders: &[&str], features: &[&str]) {
    let cases = cases(folders);
    let mut errors = errors(name, edition, &cases, features);
    let mut faults = Vec::new();
    for (place, phrase) in cases.iter().flat_map(|case| markers(case)) {
        match errors.remove(&place).unwrap_or_default().as_slice() {
            [only] if says(only).contains(&phrase) && !shows_private_names(only) => {}
            others => {
                faults.push(format!("{place:?}: wanted `{phrase}`, got\n{}", rendered(others)))
            }
        }
    }
    faults.extend(
        errors.iter().map(|(place, all)| format!("{place:?}: unmarked\n{}", rendered(all))),
    );
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

fn here() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn markers(case: &Path) -> Vec<(Place, String)> {
    let text = fs::read_to_string(case).unwrap();
    let marker = |(line, number): (&str, u64)| {
        Some(((case.to_owned(), number), line.split_once("//~ ")?.1.to_owned()))
    };
    let markers: Vec<_> = text.lines().zip(1..).filter_map(marker).collect();
    assert!(!markers.is_empty(), "{case:?} marks no line");
    markers
}

/// Checks the cases as the programs of one package.
fn errors(
    name: &str,
    edition: &str,
    cases: &[PathBuf],
    features: &[&str],
) -> BTreeMap<Place, Vec<Value>> {
    let (scratch, root) = (Path::new(env!("CARGO_TARGET_TMPDIR")), here().parent().unwrap());
    let package = scratch.join("markers").join(name);
    // Only an incremental build, which is what editors run, repeats an error for each item.
    let mut manifest = format!(
        "package = {{ name = {name:?}, edition = {edition:?} }}\n\
         dependencies.tracegate = {{ path = {:?}, default-features = false, features = {features:?} }}\n\
         profile.dev = {{ debug = false, incremental = true }}\n\
         [workspace]\n",
        root.join("runtime"),
    );
    for case in cases {
        manifest += &format!("[[bin]]\nname = {:?}\npath = {case:?}\n", case.file_stem().unwrap());
    }
    fs::create_dir_all(&package).unwrap();
    fs::write(package.join("Cargo.toml"), manifest).unwrap();
    fs::copy(root.join("Cargo.lock"), package.join("Cargo.lock")).unwrap();
    let output = Command::new(env!("CARGO"))
        .args(["check", "--offline", "--keep-going", "--message-format=json", "--target-dir"])
        .arg(scratch.join("crates"))
        .current_dir(package)
        .output()
        .unwrap();

    let mut errors = BTreeMap::<_, Vec<_>>::new();
    for line in String::from_utf8(output.stdout).unwrap().lines() {
        let line: Value = serde_json::from_str(line).unwrap();
        let message = &line["message"];
        if message["level"] == "error" {
            let case = PathBuf::from(line["target"]["src_path"].as_str().unwrap());
            let line = span_in(&case, message).and_then(|span| span["line_start"].as_u64());
            let line = line.unwrap_or(0);
            errors.entry((case, line)).or_default().push(message.clone());
        }
    }
    assert!(!errors.is_empty(), "{}", String::from_utf8_lossy(&output.stderr));
    errors
}

/// What the error underlines, or the call of the macro in which that lies.
fn span_in<'a>(case: &Path, error: &'a Value) -> Option<&'a Value> {
    let mut span = error["spans"].as_array()?.iter().find(|span| span["is_primary"] == true)?;
    while Path::new(span["file_name"].as_str()?) != case {
        span = &span["expansion"]["span"];
    }
    Some(span)
}

/// The error's headline and labels. Its rendering would quote the marker too.
fn says(error: &Value) -> String {
    let labels = error["spans"].as_array().unwrap().iter().map(|span| &span["label"]);
    [&error["message"]].into_iter().chain(labels).filter_map(Value::as_str).collect()
}

fn shows_private_names(error: &Value) -> bool {
    says(error).to_lowercase().contains("__tracegate")
        || ["__", "_field`", "Probe"].iter().any(|it| error["message"].to_string().contains(it))
}

fn rendered(errors: &[Value]) -> String {
    errors.iter().filter_map(|error| error["rendered"].as_str()).collect()
}
