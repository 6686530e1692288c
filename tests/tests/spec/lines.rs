//! What a line of text looks like.

use crate::support::{child, dissect, joined, notices, run};
use tracegate_tests::{Run, Runner};

fn laid_out(layout: &str, steps: &[&str]) -> Run {
    child(steps).env("TRACEGATE", "all").env("TRACEGATE_LINE", layout).succeeds()
}

fn line(layout: &str) -> String {
    laid_out(layout, &["one-line"]).stderr.strip_suffix('\n').unwrap().into()
}

/// The text with each run of digits as one `9`.
fn shape(text: &str) -> String {
    let mut letters: Vec<_> =
        text.chars().map(|c| if c.is_ascii_digit() { '9' } else { c }).collect();
    letters.dedup_by(|next, last| (*next, *last) == ('9', '9'));
    letters.into_iter().collect()
}

#[test]
fn the_default_layout_leaves_out_what_a_record_lacks() {
    let stderr = laid_out("", &["sites", "rank=2", "one-line"]).stderr;
    let (times, rests): (Vec<_>, Vec<_>) =
        stderr.lines().map(|it| it.split_once(' ').unwrap()).unzip();
    assert!(times.iter().all(|time| shape(time) == "9-9-9T9:9:9.9Z" && time.len() == 27));
    assert_eq!(rests[..3], ["nic:info info", "nic:dbg[1] dbg", "nic:raw_pkt[2] @40 pkt"]);
    assert_eq!(rests[6], "rvt:qp qp_insert: insert 7");
    assert!(shape(rests[9]).starts_with("rvt:tx exit post returned (9"), "{}", rests[9]);
    assert_eq!(rests[11..], ["spec_child wire", "[rank 2] sim:cache[-3] @40 miss"]);
}

#[test]
fn presets() {
    assert_eq!(line("sim"), "        40 sim:cache[-3] miss");
    assert_eq!(line(" SIM "), line("sim"));
    assert_eq!(shape(&line("default")), "9-9-9T9:9:9.9Z sim:cache[-9] @9 miss");
    let ftrace = laid_out("ftrace", &["configure=none qp_insert", "sites"]).stderr;
    let words = shape(&ftrace).split_whitespace().collect::<Vec<_>>().join(" ");
    assert_eq!(words, "main-9 [9] ..... 9.9: qp_insert: insert 9");
    let mpi = laid_out("mpi", &["rank=2", "job=j", "one-line"]).stderr;
    let after_host = &mpi[line("[{host}]").len()..];
    assert_eq!(shape(after_host), "[j,9][scenes.rs:9:one_line] miss\n");
}

#[test]
fn each_placeholder() {
    let layout = "{subsystem} {category} {CATEGORY} {severity} {unit} {cycle} {thread} {process} \
                  {file} {filename} {module} {function} {{{message}}}";
    let expected = "sim cache CACHE warn -3 40 main spec_child \
                    tests/src/bin/spec_child/scenes.rs scenes.rs spec_child::scenes one_line {miss}";
    assert_eq!(line(layout), expected);
    assert_eq!(shape(&line("{time} {uptime} {cpu} {line}")), "9-9-9T9:9:9.9Z 9.9 9 9");
    assert_eq!(line("{name} {rank} {job}"), "- - -");
    let host = std::fs::read_to_string("/proc/sys/kernel/hostname").unwrap();
    assert!(host.starts_with(&line("{host}")) && !line("{host}").is_empty());

    let steps = ["rank=3", "job=j", "process=p", "pid", "one-line"];
    let run = laid_out("{rank} {job} {process} {pid} {tid}", &steps);
    assert_eq!(run.stderr, format!("3 j p {0} {0}\n", run.stdout.trim()));
}

#[test]
fn fill_width_and_alignment_are_rusts() {
    let (message, cycle, unit) = ("miss", 40, -3);
    macro_rules! assert_alike {
        ($($layout:literal),*) => { $(assert_eq!(line($layout), format!($layout));)* };
    }
    assert_alike!(
        "{message:7}|{cycle:7}|{message:2}",
        "{message:>7}|{cycle:<7}|{message:^7}",
        "{message:é^9}|{cycle::>5}|{unit:0>5}|{cycle:0<5}",
        "{cycle:05}|{unit:05}|{cycle:>05}|{unit:<05}"
    );
    assert_eq!(line("{rank:03}"), "  -");
}

#[test]
fn a_layout_with_no_clock_can_be_diffed() {
    let traced = || laid_out("sim", &["sites", "every-key"]).stderr;
    assert_eq!(traced(), traced());
}

#[test]
fn the_variable_beats_the_variant_which_beats_the_subsystem() {
    let own = laid_out("", &["styled"]);
    assert_eq!(
        (&*own.stderr, &*own.stdout),
        ("<styled> plain\nLOUD! either\n", "<styled> result\n")
    );
    let first_that_is_on = laid_out("", &["configure=-loud", "styled"]);
    assert_eq!(joined(&first_that_is_on.stderr), "<styled> plain,<styled> either");
    let chosen = laid_out("{category} {message}", &["styled"]);
    assert_eq!((&*chosen.stderr, &*chosen.stdout), ("plain plain\nloud either\n", "- result\n"));
}

#[test]
fn a_bad_layout_gets_one_message_and_the_default_serves() {
    for (layout, culprit, cause) in [
        ("{cycel} {message}", "cycel", "the nearest is `cycle`"),
        ("ftarce", "ftarce", "a layout is `default`"),
        ("{unit} {message", "{", "not closed"),
        ("{message} }", "}", "closes nothing"),
        ("{unit:>1001}", ":>1001", "a width up to 1000"),
        ("{unit:x}", ":x", "write fill"),
    ] {
        let run = laid_out(layout, &["one-line"]);
        let (error, traced) = run.stderr.trim_end().rsplit_once('\n').unwrap();
        let (said, quoted, marked) = dissect(error);
        assert!(said.contains(cause) && quoted == layout && marked == culprit, "{error}");
        assert!(notices(&run) == 1 && traced.ends_with("Z sim:cache[-3] @40 miss"), "{traced}");
    }
}

#[test]
fn a_value_cannot_forge_a_line_or_drive_a_terminal() {
    let text = "a\nb\r\t\x1b[2J\x7f\u{85}\u{9b}\u{2028}\"é";
    let shown = r#"a\nb\r\t\u{1b}[2J\u{7f}\u{85}\u{9b}\u{2028}"é"#;
    let expected = "%,text=%,enter open_bank name=%,exit open_bank failed [SIM0007] err=no bank %: % is busy,\
                    %,error[SIM0007]: no bank %,  caused by: % is busy,  help: try %";
    // On the console an error keeps its line breaks, which the tests of reports cover.
    let folder = tempfile::tempdir().unwrap();
    let mut program = child(&[&format!("echo={text}")]);
    program.env("TRACEGATE", "sim").env("TRACEGATE_OUT", "text:t").current_dir(folder.path());
    program.env("TRACEGATE_LINE", "{message}").succeeds();
    let file = std::fs::read_to_string(folder.path().join("t")).unwrap();
    assert_eq!(joined(&file), expected.replace('%', shown));
    let steps = [&*format!("job={text}"), &format!("process={text}"), "one-line"];
    assert_eq!(laid_out("{job} {process}", &steps).stderr, format!("{shown} {shown}\n"));
}

#[test]
fn a_long_line_is_not_cut() {
    let text = "x".repeat(100_000);
    assert_eq!(run("sim", &[&format!("echo={text}")]).stderr.lines().next(), Some(&*text));
}

#[test]
fn set_line_overrides_the_variable_from_then_on_unless_it_is_wrong() {
    let steps = ["one-line", "set-line=b {message}", "one-line", "set-line={mesage}", "one-line"];
    let run = laid_out("a {message}", &steps);
    assert_eq!(run.stderr, "a miss\nb miss\nb miss\n");
    assert!(run.stdout.starts_with("refused: ") && run.stdout.contains("`message`"));
}

#[test]
fn the_help_function_gives_the_list_without_the_syntax() {
    let run = child(&["print-help", "one-line"]).env("TRACEGATE", "help").succeeds();
    let (_, whole) = run.stderr.split_once("tracegate: ").unwrap();
    assert_eq!(
        run.stdout.lines().take(5).collect::<String>(),
        whole.lines().take(5).collect::<String>()
    );
    assert!(whole.contains("TRACEGATE_OUT") && !run.stdout.contains("TRACEGATE_OUT"));
}
