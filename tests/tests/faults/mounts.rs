//! Other file systems, mounted where only the child sees them.

use crate::harness::{CTF, FILES, Trial, Written, figure};
use tracegate_tests::Runner;

/// Runs on a fresh mount, and copies what is there back to the trial's folder.
pub fn on(mount: &str, output: &str, scenario: &str, count: u64) -> Trial {
    let script = format!(
        "mkdir fs && mount {mount} none fs && (cd fs && \"$0\" \"$@\") && cp -r fs/. . && umount fs && rmdir fs"
    );
    Trial::under(
        &["unshare", "--map-root-user", "--mount", "sh", "-c", &script],
        output,
        scenario,
        count,
    )
}

#[test]
#[ignore = "needs babeltrace2 and mount namespaces"]
fn a_disk_that_fills_up_keeps_whole_records_and_raises_no_sigbus() {
    for output in FILES.into_iter().chain([CTF]) {
        let (run, written) = on("-t tmpfs -o size=200k", output, "steps", 20_000).balanced();
        let steps = &written.steps[&0];
        assert!(steps[100] == 100 && steps.is_sorted() && figure(&run, "lost") > 0);
        // The last page may take a few more records later, and each gap before them is marked.
        let gaps = steps.windows(2).map(|pair| pair[1] - pair[0] - 1).filter(|gap| *gap > 0);
        assert!(gaps.zip(0..).all(|(gap, at)| written.gaps.get(at) == Some(&gap)), "{output}");
        assert_eq!(run.stderr.matches("records are lost while").count(), 1, "{}", run.stderr);
    }
}

#[test]
#[ignore = "needs babeltrace2 and mount namespaces"]
fn where_mapping_is_not_safe_ctf_writes_its_files() {
    let ramfs = |output, scenario, count| on("-t ramfs", output, scenario, count);
    let (run, written) = ramfs(CTF, "steps", 20_000).balanced();
    assert_eq!(written.unbroken(), [20_000]);
    assert_eq!(run.stderr, "");
    assert_eq!(ramfs(CTF, "short-threads", 500).balanced().1.unbroken(), [3; 500]);

    let (run, written) = ramfs(CTF, "recover", 30_000).balanced();
    assert!(figure(&run, "lost") > 0 && written.steps[&0].ends_with(&[29_999]));

    let mut newest = ramfs("ctf:t.ctf[last=16K]", "steps", 5000);
    newest.command.succeeds();
    let steps = &newest.written().steps[&0];
    assert!(steps.len() > 150 && steps.iter().copied().eq(5000 - steps.len() as u64..5000));
}

#[test]
#[ignore = "needs babeltrace2, mount namespaces, and temporary files on ext4 or XFS"]
fn on_an_overlay_files_are_mapped_only_if_what_lies_beneath_is_safe() {
    for (beneath, is_safe) in [("true", true), ("mount -t ramfs none disk", false)] {
        let script = format!(
            "mkdir disk fs && {beneath} && mkdir disk/lower disk/upper disk/work &&
             mount -t overlay -o lowerdir=disk/lower,upperdir=disk/upper,workdir=disk/work none fs &&
             (cd fs && \"$0\" \"$@\"; cp -r t.ctf ..) && umount fs && chmod -R u+rwx disk"
        );
        let launcher = ["unshare", "--map-root-user", "--mount", "sh", "-c", &script];
        let mut trial = Trial::under(&launcher, CTF, "killed", 100);
        trial.command.succeeds();
        let trace = trial.folder().join("t.ctf");
        let process = std::fs::read_dir(&trace).unwrap().next().unwrap().unwrap().path();
        // A kill leaves a mapped file read-only.
        let is_mapped = process.join("stream0-0").metadata().unwrap().permissions().readonly();
        assert_eq!(is_mapped, is_safe);
        assert!(Written::at(&[trace]).count() == 100 || !is_mapped);
    }
}
