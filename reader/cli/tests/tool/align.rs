//! `--align`, on two ranks of which one has the other's records and a clock that is behind.

use crate::support::{Folder, assert_has, spans};
use std::fs;

const SKEW: u64 = 200_000;

/// Makes a copy of rank 0 that is rank 1, on another host.
fn add_a_rank_that_is_behind(folder: &Folder) {
    let copy = folder.copy(&folder.entries("run")[0], "run/rank1-other-1").join("metadata");
    let text = fs::read_to_string(&copy).unwrap();
    let value =
        |key: &str| text.split_once(&format!(" {key} = ")).unwrap().1.split_once(';').unwrap().0;
    let offset = value("tracegate_wall_offset").parse::<u64>().unwrap() - SKEW;
    let changes = [
        ("rank", "1".to_owned()),
        ("tracegate_boot_id", "\"another\"".to_owned()),
        ("tracegate_wall_offset", offset.to_string()),
        ("offset_s", (offset / 1_000_000_000).to_string()),
        ("offset", (offset % 1_000_000_000).to_string()),
    ];
    let changed = changes.iter().fold(text.clone(), |changed, (key, new)| {
        changed.replace(&format!(" {key} = {};", value(key)), &format!(" {key} = {new};"))
    });
    fs::write(copy, changed).unwrap();
}

#[test]
fn a_skewed_clock_draws_a_notice_and_align_gives_the_true_latencies() {
    let folder = Folder::new();
    folder.record(spans("exchanges 200").env("PMI_RANK", "0"), "ctf:run");
    let truth = folder.words("stats run --from ask --to answer --key id");
    add_a_rank_that_is_behind(&folder);

    let across = "stats run --from ask[rank==0] --to answer[rank==1] --key id";
    let skewed = folder.words(across);
    assert_has(&skewed, "before their requests");
    assert_has(&skewed, "`--align`");
    assert_eq!(folder.words(&format!("{across} --align sample")), truth);
}

#[test]
fn ranks_that_share_a_clock_are_not_moved_against_each_other() {
    let folder = Folder::new();
    // The ranks run one after the other, so their samples are far from simultaneous.
    for rank in ["0", "1"] {
        folder.record(spans("exchanges 20").env("PMI_RANK", rank), "ctf:run");
    }
    let across = "stats run --run all --from ask[rank==0] --to answer[rank==1] --key id";
    assert_eq!(folder.words(&format!("{across} --align sample")), folder.words(across));
}
