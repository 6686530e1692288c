//! Properties of the parsers: no input panics, errors point inside what they quote, and
//! equivalent spellings mean the same.

use crate::sites::{self, Btl, Nic};
use crate::support::{child, dissect, seeded, selected, try_capture};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use tracegate::{Mask, SpecError};
use tracegate_tests::Runner;

/// Words of a language, and a few stray characters, in any order.
fn jumble(words: &'static str) -> impl Strategy<Value = String> {
    let word = select(words.split(' ').chain([" "; 3]).collect::<Vec<_>>()).prop_map(String::from);
    // `@` would read a file, and an argument cannot hold a NUL.
    let stray =
        any::<char>().prop_filter("harmless", |c| !"@\0".contains(*c)).prop_map(String::from);
    vec(prop_oneof![12 => word, 1 => stray], 0..10).prop_map(|parts| parts.concat())
}

/// What the error quotes is part of the input, with the marks under it.
#[track_caller]
fn assert_points_into(error: &str, input: &str) {
    let plain = |text: &str| text.chars().filter(char::is_ascii_graphic).collect::<String>();
    assert!(!error.contains(|letter: char| letter.is_control() && letter != '\n'), "{error:?}");
    assert!(plain(input).contains(&plain(dissect(error).1)), "{input:?}\n{error}");
}

#[track_caller]
fn check<T>(input: &str, result: Result<T, SpecError>) -> Option<T> {
    result.map_err(|error| assert_points_into(&error.to_string(), input)).ok()
}

/// Tries each input as `Defaults`. In a child that runs no site, so that nothing is opened.
fn check_defaults(setting: &str, inputs: &[String]) {
    let steps =
        inputs.iter().map(|it| [format!("default-{setting}={it}"), "init".into(), "pid".into()]);
    let folder = tempfile::tempdir().unwrap();
    let stdout = child(&[]).args(steps.flatten()).current_dir(folder.path()).succeeds().stdout;
    let pid = stdout.lines().last().unwrap();
    let mut lines = stdout.lines();
    for input in inputs {
        let error: Vec<_> = lines.by_ref().take_while(|line| *line != pid).collect();
        if !error.is_empty() {
            assert_points_into(&error.join("\n"), input);
        }
    }
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 0);
}

/// One of several ways to write the same thing.
fn any_of(ways: &'static [&'static str]) -> impl Strategy<Value = &'static str> {
    select(ways)
}

/// Each row is one directive, spelled in several ways.
const DIRECTIVES: &[&[&str]] = &[
    &["all", "ALL", "*", "sites.rs spec::*"],
    &["none", "None", "-all", "-*"],
    &["nic=0x82", "nic = 130", "NIC=0202", "nic=debug | Raw-Pkt", "nic=0b10|0o200"],
    &["nic", "nic=-1", "nic:*", "n_i_c=all"],
    &["-nic:dbg", "-nic : DEBUG", "-dbg", "-nic=2"],
    &["btl=2", "btl=mid", "btl = 9", "btl=low|mid"],
    &["-btl:high", "-btl=high", "-btl=10"],
    &["rvt:qp_insert", "QpInsert", "rvt:qp-i*", "r?t:*sert"],
    &["-rvt:tx", "-TX", "-rvt=2"],
    &["qp[qpn > 9]", "rvt:qp[ QPN>=0xa ]", "qp[!(qpn in ..10)]", "qp[qpn\nin 10..]"],
    &["[unit == 1]", "[unit in 1..2]", "[!(unit != 1)]", "[unit >= 1 && unit <= 1]"],
    &["qp[qpn % 4 == 3]", "qp[(qpn&3)==3]", "qp[qpn in 7|11]", "qp[ qpn >> 3 == 0 ]"],
];

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn any_spec(spec in jumble("all none nic btl rvt qp_* dbg - = | : :: , ; # \n [ ] ' \" \\ . / sites.rs 0x 1 09 é [unit==1]")) {
        // Unnamed bits would draw warnings on the harness's stderr.
        prop_assume!(!spec.contains("nic="));
        if let Some(_capture) = check(&spec, try_capture(&spec)) {
            sites::run();
        }
    }

    #[test]
    fn any_filter(filter in jumble("qpn unit len thread has( ( ) ! && || == != < >= & ~ | in .. ..= - 1 0x 1.5 ms * ' \" \\ é qpn==7 unit< % >> [ ] [0] severity warn")) {
        let spec = format!("rvt[{filter}]");
        if let Some(_capture) = check(&spec, try_capture(&spec)) {
            sites::run();
        }
    }

    #[test]
    fn any_trigger(action in jumble("on( off( on(btl) ) ) ( -> -> > dump qp none - , # \n [ ] [skip=1] after= times= 1 ' é")) {
        let spec = format!("rvt -> {action}");
        if let Some(_capture) = check(&spec, try_capture(&spec)) {
            sites::run();
        }
    }

    #[test]
    fn any_mask(text in jumble("info dbg low all none | | - + 0 1 2 9 0x 0b _ ffffffff")) {
        if let Some(mask) = check(&text, text.parse::<Mask<Nic>>()) {
            prop_assert_eq!(mask.to_string().parse(), Ok(mask));
        }
        if let Some(mask) = check(&text, text.parse::<Mask<Btl>>()) {
            prop_assert_eq!(mask.to_string().parse(), Ok(mask));
        }
    }
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn any_list_of_outputs(lists in vec(jumble("stderr text: jsonl: ctf ring a .json / - : , [ ] ' \" { } {rank} only= nic last= 4K append signals é"), 150)) {
        check_defaults("output", &lists);
    }

    #[test]
    fn any_options_of_a_histogram(options in vec(jumble("by= value= top= from= to= key= json clock= cycle , , . [ ] ' \" nic qpn unit 0 all é"), 150)) {
        check_defaults("output", &Vec::from_iter(options.iter().map(|it| format!("hist[{it}]"))));
    }

    #[test]
    fn any_layout(layouts in vec(jumble("{ } {{ }} {message} {unit: {cycle sim : < ^ > 0 7 1000 é"), 150)) {
        check_defaults("line", &layouts);
    }

    #[test]
    fn spellings_of_a_list_of_outputs_mean_the_same(
        kind in any_of(&["stdout", "STDOUT", " std_out ", "text:-", "text : '-'", "/dev/stdout"]),
        options in any_of(&["[only=btl=1,buffered]", " [ Buffered ] [ only = 'btl:low' ]", "[only=\"low, -nic\"]"]),
        end in any_of(&["", ",", " , ", "\r\n"]),
    ) {
        let run = child(&["configure=all", &format!("set-output={kind}{options}{end}"), "sites"]).succeeds();
        prop_assert_eq!((&*run.stdout, &*run.stderr), ("low\n", ""));
    }

    #[test]
    fn spellings_of_a_layout_mean_the_same(
        cycle in any_of(&["{cycle:10}", "{cycle:>10}", "{cycle: >10}", "        {cycle}"]),
        message in any_of(&["{message}", "{message:}", "{message:<}", "{message:^4}"]),
    ) {
        let layout = format!("{cycle} {{subsystem}}:{{category}}[{{unit}}] {message}");
        let line = |layout: &str| child(&["configure=sim", "one-line"]).env("TRACEGATE_LINE", layout).succeeds().stderr;
        prop_assert_eq!(line(&layout), line("sim"));
    }
}

#[test]
fn spellings_of_a_trigger_mean_the_same() {
    for on in ["low -> on(rvt, high)", "low->ON(rvt high)", "btl:low\t->  on ( rvt # )\r\n high; )"]
    {
        for off in ["qp -> off(all)[skip=1,after=1]", "qp->off(*)[after = 0x1][ SKIP=1 ]"] {
            let expected = "mid,high,insert 7,remove 300,enter post len=64,exit post returned";
            assert_eq!(selected(&format!("{on}\r\n{off} # -> dump\nspec::sites::net")), expected);
        }
    }
}

#[test]
fn spellings_of_a_spec_mean_the_same() {
    let directive = select(DIRECTIVES).prop_flat_map(|ways| {
        let separator = any_of(&[",", ";", " ", "\t", "\r\n", " ,\n", " # it's [\n"]);
        (Just(ways[0]), select(ways), separator)
    });
    proptest!(seeded(300), |(directives in vec(directive, 1..7))| {
        let plain: String = directives.iter().flat_map(|(plain, ..)| [plain, ","]).collect();
        let other: String = directives.iter().flat_map(|(_, other, end)| [*other, end]).collect();
        prop_assert_eq!(selected(&plain), selected(&other));
    });
}
