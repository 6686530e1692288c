//! What each directive selects.

use crate::sites::{Btl, FIRST_LINE, Nic};
use crate::support::{EVERYTHING, joined, notices, run, selected};
use tracegate::Mask;

#[track_caller]
fn assert_selects(cases: &[(&str, &str)]) {
    for (spec, expected) in cases {
        assert_eq!(selected(spec), *expected, "{spec}");
    }
}

#[test]
fn all_none_and_nothing() {
    assert_selects(&[("all", EVERYTHING), ("*", EVERYTHING), ("all none", ""), ("all -all", "")]);
    for empty in ["", " ", ",;\n", "# all"] {
        assert_eq!(run(empty, &["sites"]).stderr, "info\n");
    }
    assert_eq!(run("none", &["sites"]).stderr, "");
}

#[test]
fn a_bare_name_is_a_subsystem_or_else_a_member() {
    assert_selects(&[
        ("nic", "info,dbg,pkt"),
        ("qp", "insert 7,remove 300"),
        ("qp_insert", "insert 7"),
        ("post", "enter post len=64,exit post returned"),
        ("debug", "dbg"),
        // Sites with no category belong to their crate.
        ("spec", "net,wire"),
    ]);
}

#[test]
fn a_mask_is_exact_in_every_notation() {
    for mask in ["129", "0x81", "0X8_1", "0b10000001", "0o201", "0201", "info|raw_pkt", "1|0x80"] {
        assert_eq!(selected(&format!("nic, nic={mask}")), "info,pkt", "{mask}");
        assert_eq!(mask.parse(), Ok(Nic::Info | Nic::RawPkt));
    }
    assert_selects(&[
        ("nic=-1", "info,dbg,pkt"),
        ("nic=all", "info,dbg,pkt"),
        ("nic nic=0", ""),
        ("nic nic=none", ""),
    ]);
}

#[test]
fn bits_with_no_name_draw_a_warning_and_the_rest_apply() {
    let run = run("nic=0x302", &["sites"]);
    assert!(run.stderr.contains("no category for the bits 0x300"), "{}", run.stderr);
    assert!(run.stderr.ends_with("^\ndbg\n") && notices(&run) == 1, "{}", run.stderr);
    assert!("0x302".parse::<Mask<Nic>>().is_err());
}

#[test]
fn levels_are_on_up_to_a_threshold() {
    assert_selects(&[
        ("btl=2", "low,mid"),
        ("btl=9", "low,mid"),
        ("btl=100", "low,mid,high"),
        ("btl=mid", "low,mid"),
        ("btl:mid", "low,mid"),
        ("btl btl=1", "low"),
        ("btl -btl:mid", "low"),
        ("btl -btl=mid", "low"),
        ("btl -btl=2", "low"),
        ("btl -btl=3", "low,mid"),
    ]);
    assert_eq!("2".parse(), Ok(Btl::Low | Btl::Mid));
}

#[test]
fn members_and_patterns() {
    assert_selects(&[
        ("rvt:qp", "insert 7,remove 300"),
        ("rvt:qp_remove", "remove 300"),
        ("rvt:qp_*", "insert 7,remove 300"),
        ("rvt:qp?insert", "insert 7"),
        ("rvt:*ove", "remove 300"),
        ("n?c:*_pkt", "pkt"),
        ("nic:info nic:dbg", "info,dbg"),
    ]);
}

#[test]
fn files_and_lines() {
    let (second, third) = (FIRST_LINE + 1, FIRST_LINE + 2);
    assert_selects(&[
        ("sites.rs", EVERYTHING),
        ("spec_child/sites.rs", EVERYTHING),
        (r"spec_child\sites.rs", EVERYTHING),
        ("spec_child/", EVERYTHING),
        (&format!("sites.rs:{second}"), "dbg"),
        (&format!("'sites.rs':{FIRST_LINE}-{third}"), "info,dbg,pkt"),
    ]);
}

#[test]
fn a_line_takes_a_filter_on_an_event_that_has_not_run_yet() {
    let lines = format!("sites.rs:{}-{}[qpn > 100]", FIRST_LINE + 8, FIRST_LINE + 9);
    assert_eq!(run(&format!("none {lines}"), &["sites"]).stderr, "remove 300\n");
}

#[test]
fn modules_include_those_under_them() {
    assert_selects(&[
        ("spec::sites::net", "net,wire"),
        ("spec::sites::net::*", "net,wire"),
        ("spec::sites::net::wire", "wire"),
        ("spec::*", EVERYTHING),
    ]);
}

#[test]
fn a_minus_turns_any_selection_off() {
    assert_selects(&[
        ("nic btl -nic", "low,mid,high"),
        ("nic -nic:dbg", "info,pkt"),
        ("nic -nic=0x3", "pkt"),
        ("qp -rvt:qp_remove", "insert 7"),
        (&format!("nic -sites.rs:{FIRST_LINE}"), "dbg,pkt"),
        ("spec -spec::sites::net::wire", "net"),
    ]);
}

#[test]
fn a_single_site_is_overridden_until_something_later_covers_it() {
    assert_selects(&[
        ("-qp_remove qp", "insert 7,remove 300"),
        ("qp_remove rvt=0", ""),
        ("qp_remove -rvt:tx", "remove 300"),
    ]);
    let run =
        run(&format!("sites.rs:{}", FIRST_LINE + 1), &["masks", "sites", "set-mask=1", "sites"]);
    assert_eq!((&*run.stdout, &*joined(&run.stderr)), ("info none\n", "info,dbg,info"));
}

#[test]
fn a_filter_replaces_an_earlier_one_and_a_plain_directive_clears_it() {
    assert_selects(&[
        ("nic[unit == 1]", "info,dbg"),
        ("nic[unit == 1] nic[unit == 2]", "info,pkt"),
        ("nic[unit == 1] nic", "info,dbg,pkt"),
        ("nic[unit == 9] nic:dbg", "info,dbg"),
        ("nic=0x82[cycle < 40]", "dbg"),
    ]);
}

#[test]
fn bare_filters_turn_nothing_on_and_narrow_everything() {
    assert_selects(&[
        ("[unit == 1]", ""),
        ("[unit == 1] nic", "info,dbg"),
        ("nic [has(unit)] [unit != 1]", "pkt"),
        ("nic[has(unit)] [unit != 2]", "dbg"),
    ]);
}

#[test]
fn separators_spaces_comments_and_case() {
    for spec in [
        "nic=dbg|raw_pkt,rvt:qp_insert",
        "nic = dbg | raw_pkt ; rvt : qp_insert",
        "NIC=DBG|RawPkt\r\n\tRvt:QP-INSERT",
        "# all [ '\nnic=dbg|rawpkt# btl\n,, rvt:qpinsert #",
    ] {
        assert_eq!(selected(spec), "dbg,pkt,insert 7", "{spec}");
    }
}

#[test]
fn help_lists_the_program_and_the_syntax_and_the_program_goes_on() {
    let run = run("help, nic:dbg", &["sites"]);
    for expected in [
        "nic  (also set by SPEC_NIC_DEBUG)  The network card.",
        "*  0x1  info        Link changes.",
        "*  0x2  dbg, debug",
        "0x4  gone        (compiled out)",
        "btl  (a level turns on those below it)",
        "qp_insert (in qp)  qpn: u8\n        A queue pair was added.",
        "post (in tx)  len",
        "bank.name: str",
        "X[FILTER]",
        "X -> ACTION",
        "severity >= warn",
        "jsonl:PATH",
        "TRACEGATE_LINE",
    ] {
        assert!(run.stderr.contains(expected), "{expected}\n{}", run.stderr);
    }
    assert!(run.stderr.ends_with("\ninfo\ndbg\n") && notices(&run) == 1, "{}", run.stderr);
    assert_eq!(run.stdout, "");
}

#[test]
fn naming_what_was_compiled_out_is_a_warning() {
    for (spec, what) in [
        ("removed", "subsystem"),
        ("removed:anything", "subsystem"),
        ("nic:gone", "category"),
        ("gone", "category"),
        ("nic=info|gone", "category"),
    ] {
        let run = run("", &[&format!("configure={spec} btl=1"), "sites"]);
        let expected = format!("tracegate: this {what} was compiled out\n");
        assert!(run.stderr.starts_with(&expected), "{spec}: {}", run.stderr);
        assert!(run.stderr.ends_with("^\ninfo\nlow\n") && run.stdout.is_empty(), "{run:?}");
    }
    // Neither a wider selection nor the program's own defaults draw it.
    assert_eq!(notices(&run("nic all -gone", &["default-spec=gone", "init", "sites"])), 0);
}
