//! `app` and `driver` in `crates/callers`: catalogs in several crates, without `std` or tracing.

use tracegate_tests::{Runner, cargo};

fn run(options: &[&str]) -> String {
    let mut cargo = cargo("callers", env!("CARGO_TARGET_TMPDIR"));
    cargo.args(["run", "--locked", "-p", "app"]).args(options).succeeds().stdout
}

#[test]
fn the_catalogs_of_every_crate_are_found_in_every_profile() {
    let expected = "\
        entries: APP0001 DRV0001 DRV0002 DRV0002 DRV0003\n\
        found: DRV0001\n\
        DRV0002 is shared by app::Borrowed and driver::Fault::Reset; give each its own code\n\
        DRV0003 is retired by driver::Fault but used by app::Revived; choose a new code\n";
    assert_eq!(run(&[]), expected);
    assert_eq!(run(&["--release"]), expected);
    assert_eq!(run(&["--release", "--config", "profile.release.lto=true"]), expected);
}
