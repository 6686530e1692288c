//! `tracegate pack`, and packs as the source of every command.

use crate::support::{Folder, assert_has, assert_same_text, checkout, every_type, example};
use std::fs;
use tracegate_tests::{Runner, command};

/// Each of these prints the same from a folder and from its pack.
const COMMANDS: [&str; 11] = [
    "show TRACE",
    "show TRACE --run all -o jsonl:-",
    "show TRACE --order cycle -l ftrace",
    "show TRACE --last 3 -B 2",
    "show TRACE --since 1ms --until=-1us",
    "show TRACE --slowest 3 --inside",
    "stats TRACE --by thread,name",
    "summary TRACE",
    "stacks TRACE --until 2ms",
    "flame TRACE -o -",
    "export TRACE -o tables",
];

#[track_caller]
fn assert_the_pack_reads_as_the_folder(folder: &Folder) {
    folder.words("pack run -o run.pack");
    for arguments in COMMANDS {
        let [plain, packed] = ["run", "run.pack"].map(|trace| {
            folder.tool(&Vec::from_iter(arguments.replace("TRACE", trace).split(' '))).run()
        });
        assert_eq!(packed.status, plain.status, "{arguments}: {}", packed.stderr);
        assert_same_text(&packed.stdout, &plain.stdout, arguments);
    }
    // Only the sizes of the processes differ.
    let [plain, packed] = ["run", "run.pack"].map(|trace| {
        let listed = folder.tool(&["list", trace]).succeeds().stdout;
        let is_size = |word: &&str| {
            word.trim_end_matches(['K', 'M']).parse::<f64>().is_ok() && word.ends_with(['K', 'M'])
        };
        Vec::from_iter(listed.split_whitespace().filter(|word| !is_size(word))).join(" ")
    });
    assert_eq!(packed, plain);
    folder.tool(&["diff", "run", "run.pack"]).succeeds();
}

#[test]
fn every_command_prints_the_same_from_the_pack_of_every_example() {
    let names = ["l2sim", "service", "rdmavt", "ipath", "offload", "btl", "gpgpusim"];
    for mut program in names.map(|name| command(example(name))).into_iter().chain([every_type()]) {
        let folder = Folder::new();
        folder.record(&mut program, "ctf:run");
        assert_the_pack_reads_as_the_folder(&folder);
    }
    assert_the_pack_reads_as_the_folder(&crate::stencil::recorded());
}

#[test]
fn a_pack_keeps_every_run_and_goes_back_to_ctf() {
    let folder = Folder::new();
    folder.copy(&checkout().join("tests/samples/ctf-v2-runs"), "run");
    folder.words("pack run -o run.pack");
    for run in ["1", "2", "3", "all"] {
        let [plain, packed] =
            ["run", "run.pack"].map(|it| folder.words(&format!("show {it} --run {run}")));
        assert_eq!(packed, plain);
    }
    folder.words("show run.pack --run 2 -o ctf:again");
    assert_eq!(folder.words("show again"), folder.words("show run --run 2"));
}

#[test]
fn a_pack_that_is_in_the_way_is_kept() {
    let folder = Folder::with_scene("steps 3");
    folder.words("pack run -o run.pack");
    let first = fs::read(folder.path().join("run.pack")).unwrap();
    folder.tool(&["pack", "run", "-o", "run.pack"]).succeeds();
    assert_eq!(fs::read(folder.path().join("run.pack.old")).unwrap(), first);
}

#[test]
fn a_damaged_pack_gives_its_sound_blocks_a_message_and_status_2() {
    let folder = Folder::with_scene("steps 400000");
    folder.words("pack run -o run.pack");
    let mut bytes = fs::read(folder.path().join("run.pack")).unwrap();
    let middle = bytes.len() / 2;
    fs::write(folder.path().join("cut.pack"), &bytes[..middle]).unwrap();
    bytes[middle] ^= 4;
    fs::write(folder.path().join("flipped.pack"), bytes).unwrap();
    for pack in ["cut.pack", "flipped.pack"] {
        let run = folder.tool(&["show", pack]).run();
        assert_eq!(run.status.code(), Some(2));
        assert_has(&run.stderr, pack);
        let steps = Vec::from_iter(run.stdout.lines().map(|line| line.parse::<u32>().unwrap()));
        assert!(steps.is_sorted() && (1..400_000).contains(&steps.len()), "{}", steps.len());
    }
}
