//! Mistakes in a spec: where the message points, and what still applies.

use crate::support::{child, dissect, notices, run, try_capture};
use tracegate_tests::Runner;

#[test]
fn every_error_points_at_its_place() {
    for (directive, culprit, cause) in [
        ("nci", "nci", "the nearest is `nic`"),
        ("hlep", "hlep", "the nearest is `help`"),
        ("ni", "ni", "has this name"),
        ("_", "_", "expected a name"),
        ("-", "", "expected a name"),
        ("nci:info", "nci", "no such subsystem; the nearest is `nic`"),
        ("rvt:qp_isnert", "qp_isnert", "the nearest is `qp_insert`"),
        ("rvt:zz*", "zz*", "no such category, event or span"),
        ("nic=info|dgb", "dgb", "the nearest is `dbg`"),
        ("nic=0x1_0000_0000_0000_0000", "0x1_0000_0000_0000_0000", "at most 64 bits"),
        ("warn", "warn", "did you mean `all`?"),
        ("off", "off", "did you mean `none`?"),
        ("nic::info", "nic::info", "did you mean `nic:info`?"),
        ("Cargo.toml", "Cargo.toml", "did you mean `@Cargo.toml`?"),
        ("btl=off", "off", "the nearest is `none`"),
        ("spec=off", "off", "`spec` has no categories; write `spec` or `-spec`"),
        ("qp_insert[qpn == None]", "None", "write `!has(qpn)`"),
        ("nic=09", "09", "not a number"),
        ("nic=-2", "-2", "the one negative mask"),
        ("nic=info|", "", "expected a number or a category's name"),
        ("nic:info|dbg", "|", "use a comma"),
        ("né$c", "$", "a name has only"),
        ("ites.rs", "ites.rs", "the nearest is `sites.rs`"),
        ("sites.rs:1", "1", "no site begins on these lines"),
        ("sites.rs:9-3", "9-3", "comes after the last"),
        ("sites.rs:x", "x", "expected a line"),
        ("'sites.rs", "'", "not closed"),
        ("spec::sites::nte", "spec::sites::nte", "the nearest is `spec::sites::net`"),
        ("@", "@", "expected the path"),
        ("-nic[unit == 1]", "[unit == 1]", "takes no filter"),
        ("nic[unit == 1", "[", "not closed"),
        ("nic[unit == 1]x", "x", "ends at its filter"),
        ("nic[]", "]", "expected the name of a field"),
        ("nic[unit = 1]", "=", "expected one of `==`"),
        ("nic[unit ==]", "]", "expected a number"),
        ("nic[unit == 1 and cycle == 2]", "and", "expected `&&`"),
        ("nic[(unit == 1]", "]", "expected `)`"),
        ("nic[unit in 3]", "]", "expected a range"),
        ("nic[unti == 1]", "unti", "the nearest is `unit`"),
        ("nic[qpn == 1]", "qpn", "no selected site has this field"),
        ("nic[unit == three]", "three", "write a whole number"),
        ("nic[rank == -1]", "-1", "does not fit"),
        ("qp_insert[qpn == 300]", "300", "`qpn` has the type u8"),
        ("qp_insert[qpn in 0..257]", "257", "does not fit"),
    ] {
        let error =
            try_capture(&format!("btl, {directive}, rvt")).expect_err(directive).to_string();
        let (said, quoted, marked) = dissect(&error);
        assert!(said.contains(cause) && quoted == directive && marked == culprit, "{error}");
    }
}

#[test]
fn in_the_environment_a_bad_directive_gets_one_message_and_the_others_apply() {
    for (bad, message) in [
        (
            "nic:dgb",
            "`nic` has no such category, event or span; the nearest is `dbg`\n    nic:dgb\n        ^^^",
        ),
        (
            "nic=dbg|ptk",
            "`nic` has no such category; the nearest is `dbg`\n    nic=dbg|ptk\n            ^^^",
        ),
        (
            "nic=0x1ffffffffffffffff",
            "a mask has at most 64 bits\n    nic=0x1ffffffffffffffff\n        ^^^^^^^^^^^^^^^^^^^",
        ),
        (
            "nic[unit == 1",
            "this `[`, or a quote after it, is not closed\n    nic[unit == 1\n       ^",
        ),
    ] {
        let run = run(&format!("btl=1, {bad}, qp_insert"), &["sites", "configure=btl=1", "masks"]);
        assert_eq!(run.stderr, format!("tracegate: TRACEGATE: {message}\ninfo\nlow\ninsert 7\n"));
    }
    assert_eq!(notices(&run("nci, btl, rvt:x", &["sites"])), 2);
}

#[test]
fn configure_with_one_bad_directive_changes_nothing() {
    let run = run("", &["configure=none, btl, help, nci, rvt", "sites"]);
    assert!(run.stdout.starts_with("refused: no subsystem"), "{}", run.stdout);
    assert_eq!(run.stderr, "info\n");
}

#[test]
fn only_rank_zero_prints_errors_and_help() {
    let said = |rank| {
        notices(&child(&["sites"]).env("TRACEGATE", "help nci").env("PMI_RANK", rank).succeeds())
    };
    assert_eq!((said("0"), said("1")), (2, 0));
    assert_eq!(notices(&run("help nci", &["rank=1", "sites"])), 0);
}

#[test]
fn an_error_neither_drives_the_terminal_nor_floods_it() {
    let error = try_capture("nic\x1b[2J\x07]").unwrap_err().to_string();
    assert!(!error.contains(['\x1b', '\x07']), "{error:?}");
    let long = format!("nic[{}unit = 2{}]", "unit == 1 || ".repeat(999), " || x".repeat(999));
    let error = try_capture(&long).unwrap_err().to_string();
    assert!(error.len() < 400 && dissect(&error).2 == "=", "{error}");
}

#[test]
fn a_variable_that_is_not_unicode_spoils_only_its_own_directive() {
    use std::os::unix::ffi::OsStrExt;
    let spec = std::ffi::OsStr::from_bytes(b"n\xffc btl=1");
    let run = child(&["sites"]).env("TRACEGATE", spec).succeeds();
    assert!(notices(&run) == 1 && run.stderr.ends_with("info\nlow\n"), "{}", run.stderr);
}
