//! The traces of many processes.

use crate::support::{Folder, MPIRUN, assert_has, example};
use tracegate_tests::{Runner, command};

#[test]
#[ignore = "needs mpirun"]
fn four_ranks_of_a_real_job_merge_into_one_listing() {
    let (folder, mut mpirun) = (Folder::new(), command("mpirun"));
    mpirun.args(MPIRUN.split_whitespace()).args(["-n", "4"]).arg(example("btl")).arg("500");
    folder.record(&mut mpirun, "ctf:run, jsonl:live{rank}");

    let shown = folder.output(&["show", "run", "-o", "jsonl:-"]);
    let uptimes = folder.output(&["show", "run", "-l", "{uptime}"]);
    assert!(uptimes.lines().map(|line| line.parse::<f64>().unwrap()).is_sorted());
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
    let script = "ulimit -n 256; tracegate show run | wc -l; tracegate show run -o '{pid}.log'; \
                  cat *.log | wc -l; tracegate export run -o tables";
    let printed = folder.shell(script).succeeds().stdout;
    assert_eq!(printed.split_whitespace().filter(|word| *word == "2000").count(), 3, "{printed}");
    assert_eq!(folder.entries("tables/cpu.step").len(), 1000);

    // No pass may empty a file that an earlier one has written.
    let script = "ulimit -n 256; tracegate show run -o 'text:{pid}.both, jsonl:./{pid}.both'; \
                  cat *.both | wc -l; ls *.both | wc -l";
    assert_eq!(folder.shell(script).succeeds().stdout, "4000\n1000\n");
}
