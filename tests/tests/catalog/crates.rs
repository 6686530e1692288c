//! The workspace in `crates/catalogs`: catalogs in several crates, without `std` or tracing.

use std::path::Path;
use std::process::Command;

/// Runs cargo there and returns what the program printed.
fn cargo(arguments: &[&str]) -> String {
    let output = Command::new(env!("CARGO"))
        .args(arguments)
        .args(["--quiet", "--offline", "--locked", "--target-dir"])
        .arg(Path::new(env!("CARGO_TARGET_TMPDIR")).join("catalogs"))
        .current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("crates/catalogs"))
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn the_catalogs_of_every_crate_are_found_in_every_profile() {
    let expected = "\
        entries: APP0001 DRV0001 DRV0002 DRV0002 DRV0003\n\
        found: DRV0001\n\
        DRV0002 is shared by app::Borrowed and driver::Fault::Reset; give each its own code\n\
        DRV0003 is retired by driver::Fault but used by app::Revived; choose a new code\n";
    assert_eq!(cargo(&["run"]), expected);
    assert_eq!(cargo(&["run", "--release"]), expected);
    assert_eq!(cargo(&["run", "--release", "--config", "profile.release.lto=true"]), expected);
}
