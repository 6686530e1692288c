//! `rdmavt`: 18 typed events in the layout of ftrace.

use crate::pattern::matches;
use std::collections::BTreeSet;
use tracegate_tests::{Runner, command};

/// The group, the events of a class, and their text after `[dev]`.
const CLASSES: [(&str, &str, &str); 11] = [
    ("rvt", "dbg", ": %s"),
    ("qp", "qpinsert qpremove", " qpn 0x%x bucket %u"),
    (
        "qp",
        "rnrnak_add rnrnak_timeout rnrnak_stop",
        " qpn 0x%x hrtimer 0x%p s_flags 0x%x timeout %u us",
    ),
    (
        "tx",
        "post_one_wr",
        " wqe %p wr_id %x send_flags %x qpn %x qpt %u psn %x lpsn %x ssn %x length %u opcode 0x%s \
         size %u avail %u head %u last %u pid %u num_sge %u wr_num_sge %u",
    ),
    (
        "tx",
        "qp_send_completion",
        " qpn 0x%x qpt %u wqe %p idx %u wr_id %x length %u ssn %u opcode %x send_flags %x",
    ),
    (
        "mr",
        "mr_page_seg mr_fmr_seg mr_user_seg",
        " lkey %x iova %x user_base %x mr_len %u vaddr %x page %p m %u n %u len %u off %u",
    ),
    (
        "mr",
        "sge_adjacent sge_new",
        " mr %p sge %p isge %p vaddr %p ivaddr %x lkey %x sge_length %u length %u ilength %u \
         m %u n %u user %u",
    ),
    ("mr", "map_mr_sg", " ibmr_iova %x iova %x user_base %x length %x sg_nents %d sg_offset %u"),
    ("cq", "create_cq", " user cq true cqe %u comp_vector %d comp_vector_cpu %d flags %x"),
    (
        "cq",
        "cq_enter cq_poll",
        " idx %u wr_id %x status %u opcode %u,%s length %u qpn %x flags %x imm %x",
    ),
    (
        "rc",
        "rc_timeout",
        " qpn 0x%x s_flags 0x%x psn 0x%x s_psn 0x%x s_next_psn 0x%x s_sending_psn 0x%x \
         sending_hpsn 0x%x r_psn 0x%x",
    ),
];

fn stderr(spec: &str) -> String {
    command(env!("CARGO_BIN_EXE_rdmavt")).env("TRACEGATE", spec).succeeds().stderr
}

/// The name and the text of each event.
fn events(stderr: &str) -> Vec<(&str, &str)> {
    stderr.lines().filter_map(|line| line.split_once(": rvt_")?.1.split_once(": ")).collect()
}

fn names(stderr: &str) -> BTreeSet<&str> {
    events(stderr).into_iter().map(|(name, _)| name).collect()
}

#[test]
fn all_18_events_print_in_the_format_of_their_class() {
    let stderr = stderr("");
    assert_eq!((names(&stderr).len(), events(&stderr).len()), (18, stderr.lines().count()));
    for (name, text) in events(&stderr) {
        let class = CLASSES.iter().find(|(_, names, _)| names.split(' ').any(|it| it == name));
        assert!(matches(&format!("[hfi1_0]{}", class.unwrap().2), text), "{name}: {text}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_line_starts_as_one_of_ftrace_does() {
    for line in stderr("").lines() {
        let (start, _) = line.split_once(": rvt_").unwrap();
        let numbers = start.split(|it: char| !it.is_ascii_digit()).filter(|it| !it.is_empty());
        let numbers: Vec<u64> = numbers.map(|digits| digits.parse().unwrap()).collect();
        let [tid, cpu, seconds, micros] = numbers[..] else { panic!("{line}") };
        let thread = "main";
        assert_eq!(
            start,
            format!("{thread:>16}-{tid:<7} [{cpu:03}] ..... {seconds:5}.{micros:06}")
        );
    }
}

#[test]
fn an_opcode_prints_as_a_number_and_as_a_name() {
    let stderr = stderr("");
    for opcode in ["0x02,SEND", "0x20,0x20", "0,SEND", "32,0x20"] {
        assert!(stderr.contains(&format!(" opcode {opcode} ")), "{opcode}");
    }
}

#[test]
fn each_group_and_each_event_has_its_own_switch() {
    for (group, class, _) in CLASSES {
        let of_group = CLASSES.iter().filter(|it| it.0 == group).flat_map(|it| it.1.split(' '));
        assert_eq!(names(&stderr(&format!("rvt={group}"))), of_group.collect());
        for name in class.split(' ') {
            assert_eq!(names(&stderr(&format!("none rvt:rvt_{name}"))), [name].into());
        }
    }
}

#[test]
fn events_of_one_class_have_their_own_filters() {
    let spec = "none rvt_cq_enter[opcode == SEND && dev.name ~ hfi*] rvt_cq_poll[opcode == 0x20]";
    let stderr = stderr(spec);
    let starts = events(&stderr).into_iter().map(|(name, text)| (name, &text[..23]));
    assert_eq!(
        Vec::from_iter(starts),
        [("cq_enter", "[hfi1_0] idx 0 wr_id a1"), ("cq_poll", "[hfi1_0] idx 1 wr_id a2")]
    );
}

#[test]
fn a_bad_filter_is_named_and_leaves_the_previous_one_in_force() {
    for bad in ["timeuot == 640", "timeout =="] {
        let stderr = stderr(&format!("none rvt_rnrnak_add[timeout > 1000] rvt_rnrnak_add[{bad}]"));
        assert_eq!(stderr.matches("tracegate: ").count(), 1, "{stderr}");
        assert!(
            matches!(events(&stderr)[..], [(_, text)] if text.ends_with(" 1280 us")),
            "{stderr}"
        );
    }
}

#[test]
fn a_constant_too_wide_for_its_field_is_refused_rather_than_cut() {
    // Cut to 8 bits, it would be SEND.
    let stderr = stderr("none rvt_post_one_wr[opcode == 0x102]");
    assert!(stderr.contains("does not fit") && events(&stderr).is_empty(), "{stderr}");
}
