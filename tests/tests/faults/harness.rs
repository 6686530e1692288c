//! Running the `faults` program, and reading its steps back from any output.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use tracegate_tests::{Run, Runner, babeltrace, command, json_lines};

/// The outputs that keep every record in one file.
pub const FILES: [&str; 5] = [
    "text:t.txt",
    "text:t.txt[buffered]",
    "jsonl:t.jsonl",
    "jsonl:t.jsonl[buffered]",
    "chrome:t.json",
];

pub const CTF: &str = "ctf:t.ctf";

/// Two tests of one body: with the outputs that write one file, and with `ctf`.
macro_rules! for_each_output {
    ($name:ident, $body:expr) => {
        mod $name {
            use super::*;

            #[test]
            fn files() {
                $crate::harness::FILES.into_iter().for_each($body);
            }

            #[test]
            #[ignore = "needs babeltrace2"]
            fn ctf() {
                [$crate::harness::CTF].into_iter().for_each($body);
            }
        }
    };
}
pub(crate) use for_each_output;

/// A run in a folder of its own.
pub struct Trial {
    folder: tempfile::TempDir,
    pub command: Command,
}

/// What the outputs hold.
#[derive(Default, Debug)]
pub struct Written {
    /// For each worker, the numbers of its steps, in the order found.
    pub steps: BTreeMap<u64, Vec<u64>>,
    pub messages: u64,
    /// The count in each `lost` record.
    pub gaps: Vec<u64>,
}

impl Trial {
    pub fn new(outputs: &str, scenario: &str, count: u64) -> Self {
        Self::under(&[], outputs, scenario, count)
    }

    /// `launcher` is a program with its arguments, which starts ours.
    pub fn under(launcher: &[&str], outputs: &str, scenario: &str, count: u64) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let words = [launcher, &[env!("CARGO_BIN_EXE_faults"), scenario]].concat();
        let mut command = command(words[0]);
        command
            .args(&words[1..])
            .arg(count.to_string())
            .env("TRACEGATE_OUT", outputs)
            .current_dir(&folder);
        Self { folder, command }
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn files(&self) -> Vec<PathBuf> {
        let mut files: Vec<_> =
            fs::read_dir(&self.folder).unwrap().map(|it| it.unwrap().path()).collect();
        files.sort();
        files
    }

    /// Everything in the folder. A torn or malformed record fails the test.
    pub fn written(&self) -> Written {
        Written::at(&self.files())
    }

    /// Runs it to a good end, and checks the books.
    #[track_caller]
    pub fn balanced(&mut self) -> (Run, Written) {
        let (run, written) = (self.command.succeeds(), self.written());
        assert_eq!(
            written.count() + figure(&run, "lost"),
            figure(&run, "emitted"),
            "{:?}\n{}",
            self.command,
            run.stderr
        );
        (run, written)
    }
}

impl Written {
    pub fn of(lines: &str) -> Self {
        let mut written = Self::default();
        written.add_lines(lines);
        written
    }

    /// Everything in a folder.
    pub fn under(folder: &Path) -> Self {
        Self::at(&Vec::from_iter(fs::read_dir(folder).unwrap().map(|it| it.unwrap().path())))
    }

    /// Everything in these files and traces.
    pub fn at(paths: &[PathBuf]) -> Self {
        let mut written = Self::default();
        for path in paths {
            let name = path.file_name().unwrap().to_str().unwrap();
            if path.is_dir() {
                let run = babeltrace::run(path);
                assert!(
                    run.stderr.lines().all(|line| line.contains("discarded")),
                    "{}",
                    run.stderr
                );
                written.add_lines(
                    &run.stdout.replace(" = ", "=").replace([',', '"'], "").replace(" }", ""),
                );
                continue;
            }
            let text = fs::read_to_string(path).unwrap();
            let message =
                |value: &serde_json::Value| value["message"].as_str().map(|it| format!("{it}\n"));
            written.add_lines(&if name.contains(".jsonl") {
                json_lines(&text).iter().filter_map(message).collect()
            } else if name.contains(".json") && !text.is_empty() {
                let trace: serde_json::Value = serde_json::from_str(&text).unwrap();
                trace["traceEvents"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .filter_map(|it| message(&it["args"]))
                    .collect()
            } else {
                text
            });
        }
        written
    }

    fn add_lines(&mut self, lines: &str) {
        assert!(lines.is_empty() || lines.ends_with('\n'), "the last line is torn");
        for line in lines.lines() {
            let field = |name: &str| {
                line.split(' ').find_map(|word| word.strip_prefix(name)?.strip_prefix('='))
            };
            let number = |name| {
                field(name).unwrap_or_else(|| panic!("torn: {line}")).parse::<u64>().unwrap()
            };
            if let Some(start) = line.strip_suffix(" records could not be written") {
                self.gaps.push(start.rsplit(' ').next().unwrap().parse().unwrap());
            } else if line.contains("tracegate:lost") {
                self.gaps.push(number("count"));
            } else if line.contains(" tracegate:error: ") && line.contains("panicked at") {
                // `ctf` stores a panic, which the program did not emit.
            } else if field("worker").is_some() {
                let (worker, seq) = (number("worker"), number("seq"));
                assert_eq!(number("check"), worker * 1_000_003 + seq, "{line}");
                assert_eq!(
                    field("text"),
                    Some(&"abcdefghijklmnopqrstuvw"[..seq as usize % 24]),
                    "{line}"
                );
                self.steps.entry(worker).or_default().push(seq);
            } else {
                self.messages += 1;
            }
        }
    }

    pub fn count(&self) -> u64 {
        self.steps.values().map(|steps| steps.len() as u64).sum::<u64>() + self.messages
    }

    /// How many steps each worker has, which must be numbered from 0 with none missing or twice.
    #[track_caller]
    pub fn unbroken(&self) -> Vec<u64> {
        let length = |steps: &Vec<u64>| {
            assert!(steps.iter().copied().eq(0..steps.len() as u64), "{steps:?}");
            steps.len() as u64
        };
        self.steps.values().map(length).collect()
    }
}

/// The number after `word` in what the program printed.
pub fn figure(run: &Run, word: &str) -> u64 {
    run.stdout.split_whitespace().skip_while(|it| *it != word).nth(1).unwrap().parse().unwrap()
}
