//! `ipath`: a debug mask. `removed.rs` has the faults of the compiled-out build.

use tracegate_tests::{Runner, command};

const BITS: [(u32, &str); 18] = [
    (0x1, "INFO"),
    (0x2, "DBG"),
    (0x8, "TRSAMPLE"),
    (0x40, "VERBDBG"),
    (0x40, "VERBOSEDBG"),
    (0x80, "PKTDBG"),
    (0x100, "PROCDBG"),
    (0x200, "MMDBG"),
    (0x400, "ERRPKTDBG"),
    (0x1000, "USER_SEND"),
    (0x2000, "KERNEL_SEND"),
    (0x4000, "EPKTDBG"),
    (0x1_0000, "IPATHDBG"),
    (0x2_0000, "IPATHWARN"),
    (0x4_0000, "IPATHERR"),
    (0x8_0000, "IPATHPD"),
    (0x10_0000, "IPATHTABLE"),
    (0x20_0000, "LINKVERBDBG"),
];

pub const ERROR: &str = "ib_ipath: receive: dropping a packet with a bad checksum\n";

fn stderr(mask: &str) -> String {
    let run = command(env!("CARGO_BIN_EXE_ipath")).env("INFINIPATH_DEBUG", mask).succeeds();
    assert_eq!(run.stdout, "");
    run.stderr
}

#[test]
fn the_mask_starts_at_1_and_changes_while_the_driver_runs() {
    let expected = format!(
        "ib_ipath: bring_link_up: the link is up with LID 0x1a\n\
         {ERROR}\
         ib_ipath: main: the debug mask is now 0x401\n\
         {ERROR}\
         ib_ipath: receive: it held 11 22 ff\n"
    );
    assert_eq!(stderr(""), expected);
}

#[test]
fn each_name_has_its_bit() {
    for (bit, name) in BITS {
        let by_name = stderr(&format!("INFO|{name}"));
        assert!(by_name.contains(&format!("is now {:#x}\n", bit | 0x401)), "{name}: {by_name}");
        assert_eq!(stderr(&format!("{:#x}", bit | 1)), by_name);
    }
    let all = BITS.iter().fold(0, |all, (bit, _)| all | bit);
    assert!(stderr("-1").contains(&format!("is now {all:#x}\n")));
}

#[test]
fn a_site_prints_once_when_any_of_its_bits_is_set() {
    for (mask, lines) in [("0x40", 1), ("0x200000", 1), ("0x200040", 1), ("0x80", 0)] {
        assert_eq!(stderr(mask).matches("the link is training").count(), lines, "{mask}");
    }
}

#[test]
fn errors_print_with_no_bit_set_and_a_branch_follows_its_bit() {
    let dump = |bytes| format!("ib_ipath: receive: it held {bytes}\n");
    assert_eq!(stderr("0"), [ERROR, ERROR, &dump("11 22 ff")].concat());
    assert_eq!(stderr("0x400"), [ERROR, &dump("10 20 ff"), ERROR, &dump("11 22 ff")].concat());
}

#[test]
fn the_nameless_bit_of_mask_7_draws_a_warning_and_the_others_apply() {
    let seven = stderr("7");
    let warning = "tracegate: INFINIPATH_DEBUG: `ipath` has no category for the bits 0x4\n";
    assert!(seven.starts_with(warning) && seven.ends_with(&stderr("3")), "{seven}");
    assert!(seven.contains("resetting the chip"));
}
