//! The order of `default` variants, `Defaults`, variables and calls.

use crate::support::{child, joined, run};
use tracegate_tests::Runner;

#[test]
fn each_source_overrides_those_before_it() {
    let masks = |steps: &[&str], variables: &[(&str, &str)]| {
        child(steps).arg("masks").envs(variables.iter().copied()).succeeds().stdout
    };
    let defaults = ["default-spec=nic=dbg btl=1", "init"];
    let variables = [("SPEC_NIC_DEBUG", "0x80"), ("TRACEGATE", "nic:info")];
    assert_eq!(masks(&[], &[]), "info none\n");
    assert_eq!(masks(&defaults, &[]), "dbg low\n");
    assert_eq!(masks(&defaults, &variables[..1]), "raw_pkt low\n");
    assert_eq!(masks(&defaults, &variables), "info|raw_pkt low\n");
    assert_eq!(masks(&["configure=-nic:info"], &variables), "raw_pkt none\n");
    assert_eq!(masks(&["set-mask=dbg", "configure=nic:info"], &variables), "info|dbg none\n");
    assert_eq!(masks(&["configure=nic:info", "set-mask=dbg"], &variables), "dbg none\n");
    // The order is that of the sources, not of time.
    assert_eq!(masks(&["set-mask=0", defaults[0], "init"], &[]), "none low\n");
}

#[test]
fn a_subsystems_variable_holds_what_follows_the_equals_sign() {
    let traced = |value| child(&["sites"]).env("SPEC_NIC_DEBUG", value).succeeds().stderr;
    assert_eq!(traced(" dbg | raw_pkt "), "dbg\npkt\n");
    assert_eq!(traced("-1[unit == 2]"), "info\npkt\n");
    assert_eq!(traced(" "), "info\n");
    assert!(traced("dgb").starts_with("tracegate: SPEC_NIC_DEBUG: `nic` has no such category"));
}

#[test]
fn a_later_specs_bare_filters_replace_earlier_ones_from_any_source() {
    let traced = |spec, steps: &[&str]| joined(&run(spec, &[steps, &["sites"]].concat()).stderr);
    let defaults = ["default-spec=nic [unit == 1]", "init"];
    assert_eq!(traced("-btl", &defaults), "info,dbg");
    assert_eq!(traced("[unit == 2]", &defaults), "info,pkt");
    assert_eq!(traced("nic [unit == 1]", &["configure=[unit == 2]"]), "info,pkt");
    assert_eq!(
        traced("nic", &["configure=[unit == 1]", "configure=[unit > 1] [has(unit)]"]),
        "pkt"
    );
    assert_eq!(traced("nic", &["configure=[unit == 1]", "configure=nic", "set-mask=0x82"]), "dbg");
    assert_eq!(traced("nic [unit == 1]", &["configure=[has(thread)]"]), "info,dbg,pkt");
}

#[test]
fn none_drops_all_earlier_calls() {
    let run = run("", &["configure=btl [unit == 1]", "configure=none nic", "sites"]);
    assert_eq!(joined(&run.stderr), "info,dbg,pkt");
}

#[test]
fn many_calls_mean_what_one_long_spec_means() {
    let first = crate::sites::FIRST_LINE;
    let mut directives = vec!["rvt:qp[qpn > 9]".to_string(), "btl".into(), "-nic:info".into()];
    directives.extend((0..600).map(|call| match call % 3 {
        0 => format!("-btl={}", 3 + call),
        1 => format!("-sites.rs:{}-{}", first - call % 7 + 1, first + 2 + call % 2),
        _ => format!("sites.rs:{}-{}[unit != {call}]", first + 10, first + 30 + call),
    }));
    directives.insert(100, format!("sites.rs:{}", first + 7));
    let calls = directives.iter().map(|directive| format!("configure={directive}"));
    let by_calls = child(&[]).args(calls).arg("sites").succeeds();
    assert_eq!(by_calls.stdout, "");
    assert_eq!(joined(&by_calls.stderr), "low,mid,high,remove 300,net,wire");
    assert_eq!(by_calls.stderr, run(&directives.join(","), &["sites"]).stderr);
}

#[test]
fn a_spec_selects_subsystems_of_one_name_together_but_set_mask_does_not() {
    let steps =
        ["twins", "set-first-twin=0", "twins", "configure=-twin", "set-first-twin=1", "twins"];
    assert_eq!(joined(&run("twin", &steps).stdout), "left right,none right,left none");
}

#[test]
fn the_environment_overrides_the_default_output_and_layout() {
    let steps = ["default-output=stdout", "default-line=> {message}", "init", "sites"];
    let own = child(&steps).env_remove("TRACEGATE_LINE").succeeds();
    assert_eq!((&*own.stdout, &*own.stderr), ("> info\n", ""));
    let overridden = child(&steps).env("TRACEGATE_OUT", "stderr").succeeds();
    assert_eq!((&*overridden.stdout, &*overridden.stderr), ("", "info\n"));
}

#[test]
fn defaults_apply_all_or_nothing_and_replace_earlier_ones() {
    for wrong in ["default-spec=btl nci", "default-output=stdot", "default-line={mesage}"] {
        let run = run("", &["default-spec=btl", "default-output=stdout", wrong, "init", "sites"]);
        assert!(run.stdout.starts_with("refused: ") && run.stderr == "info\n", "{run:?}");
    }
    let run = run("", &["default-spec=btl", "init", "default-spec=nic:dbg", "init", "masks"]);
    assert_eq!(run.stdout, "info|dbg none\n");
}
