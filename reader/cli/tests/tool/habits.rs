//! What any command-line tool should do.

use crate::support::{Folder, assert_has, squeezed};
use tracegate_tests::Runner;

#[test]
fn each_command_has_help_with_examples_and_completions() {
    let folder = Folder::new();
    assert_has(&folder.output(&["--version"]), "tracegate 0.");
    assert_has(&folder.refusal(&[]), "Examples:");
    for command in ["show", "list", "diff", "stats", "export"] {
        assert_has(
            &folder.output(&[command, "--help"]),
            &format!("Examples:\n  tracegate {command} "),
        );
    }
    for shell in ["zsh", "fish"] {
        assert_has(&folder.output(&["completions", shell]), "follow");
    }
    let script = "source <(tracegate completions bash); set +e; COMP_WORDS=(tracegate show --fo) COMP_CWORD=2
                  _tracegate tracegate --fo show; echo $COMPREPLY";
    assert_eq!(folder.shell(script).succeeds().stdout, "--follow\n");
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    let folder = Folder::with_scene("steps 100000");
    for options in ["", "-o jsonl:-", "-s step -C 1", "--follow"] {
        let run = folder.shell(&format!("tracegate show run {options} | head -n 1")).succeeds();
        assert_eq!((run.stdout.lines().count(), &*run.stderr), (1, ""), "{options}");
    }
}

#[test]
fn it_waits_for_a_slow_reader() {
    let folder = Folder::with_scene("steps 30000");
    let script = "slowly() { sleep 2; wc -l; }
                  tracegate show run -o >(slowly) & tracegate show run | slowly; wait $!";
    let run = folder.shell(script).succeeds();
    assert_eq!((&*squeezed(&run.stdout), &*run.stderr), ("30000 | 30000", ""));
}

#[test]
fn it_ignores_the_variables_of_a_traced_program() {
    let folder = Folder::with_scene("steps 2");
    let variables = [
        ("TRACEGATE", "none"),
        ("TRACEGATE_OUT", "out.txt"),
        ("TRACEGATE_LINE", "mpi"),
        ("PMI_RANK", "3"),
    ];
    let run = folder.tool(&["show", "run", "-o", "stdout, own.txt"]).envs(variables).succeeds();
    assert_eq!((&*run.stdout, &*run.stderr, &*folder.read("own.txt")), ("0\n1\n", "", "0\n1\n"));
    assert_eq!(folder.entries("").len(), 2);
}

#[test]
fn it_never_changes_a_trace() {
    let folder = Folder::with_l2sim();
    let script = "cp -R run copy
        tracegate show run --last 3; tracegate list run; tracegate stats run; tracegate export run -o tables
        if tracegate export run -o run/*/ || tracegate show run -o ctf:run; then exit 1; fi
        diff -r run copy";
    folder.shell(script).succeeds();
}

#[test]
#[ignore = "needs script, from util-linux"]
fn only_a_terminal_gets_colour() {
    let folder = Folder::with_scene("steps 2");
    folder.record(&mut crate::support::scene("steps 3"), "ctf:longer");
    for command in ["tracegate show run -l default", "tracegate diff run longer"] {
        let has_colour = |script: String| {
            folder.shell(&script).env("TERM", "xterm").run().stdout.contains("\x1b[")
        };
        assert!(has_colour(format!("script -qc '{command}' /dev/null")));
        assert!(!has_colour(format!("NO_COLOR=1 script -qc '{command}' /dev/null")));
        assert!(!has_colour(command.into()));
    }
}
