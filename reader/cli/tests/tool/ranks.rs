//! The traces of many processes.

use crate::support::{Folder, assert_has, example};
use tracegate_tests::{Runner, command, json_lines};

#[test]
#[ignore = "needs mpirun"]
fn four_ranks_of_a_real_job_merge_into_one_listing() {
    let options = "--allow-run-as-root --oversubscribe -n 4 --mca pml ob1 --mca btl self,vader \
                   --mca oob_tcp_if_include lo -H localhost:4";
    let (folder, mut mpirun) = (Folder::new(), command("mpirun"));
    mpirun.args(options.split_whitespace()).arg(example("btl")).arg("500");
    folder.record(&mut mpirun, "ctf:run, jsonl:live{rank}");

    let shown = folder.output(&["show", "run", "-o", "jsonl:-"]);
    assert!(json_lines(&shown).iter().map(|record| record["time"].as_str().unwrap()).is_sorted());
    let live = String::from_iter((0..4).map(|rank| folder.read(&format!("live{rank}"))));
    let [shown, live] = [&shown, &live].map(|text| {
        let mut lines = Vec::from_iter(text.lines());
        lines.sort();
        lines
    });
    assert!(shown.len() == 4 * 1004 && shown == live);

    let listed = folder.output(&["list", "run"]);
    assert_eq!(listed.lines().filter(|line| line.contains(" 1004 ")).count(), 4, "{listed}");
    assert_has(&folder.output(&["show", "run", "-s", "[rank == 2]", "--last", "1"]), "[0,1,2]");
}

#[test]
fn a_thousand_processes_need_few_open_files() {
    let folder = Folder::with_scene("steps 2");
    let process = folder.entries("run").remove(0);
    for copy in 1..1000 {
        let to = folder.path().join(format!("run/{copy}"));
        std::fs::create_dir(&to).unwrap();
        for file in folder.entries(&process) {
            std::fs::hard_link(&file, to.join(file.file_name().unwrap())).unwrap();
        }
    }
    let script = "ulimit -n 256; tracegate show run | wc -l; tracegate export run -o tables";
    let printed = folder.shell(script).succeeds().stdout;
    assert_eq!(printed.split_whitespace().filter(|word| *word == "2000").count(), 2, "{printed}");
    assert_eq!(folder.entries("tables/cpu.step").len(), 1000);
}
