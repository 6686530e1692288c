//! Programs that a test leads record by record, and a tool that it watches line by line.

use crate::support::{Folder, scene};
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

/// A process that is killed when this is dropped.
pub struct Running {
    child: Child,
    lines: Receiver<String>,
}

impl Running {
    pub fn start(command: &mut Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).spawn().unwrap();
        let stdout = BufReader::new(child.stdout.take().unwrap());
        let (sender, lines) = mpsc::channel();
        std::thread::spawn(move || {
            stdout.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Self { child, lines }
    }

    /// Starts the scene `directed` in `folder`, recording into `run`.
    pub fn directed(folder: &Folder, launcher: &[&str]) -> Self {
        let mut command = launched(launcher, &scene("directed"));
        command.current_dir(folder.path()).env("TRACEGATE", "all").env("TRACEGATE_OUT", "ctf:run");
        Self::start(&mut command)
    }

    /// Gives a direction, and waits until it has been followed.
    pub fn direct(&mut self, direction: &str) {
        writeln!(self.child.stdin.as_ref().unwrap(), "{direction}").unwrap();
        self.line();
    }

    #[track_caller]
    pub fn line(&self) -> String {
        self.lines.recv_timeout(Duration::from_secs(60)).unwrap()
    }

    /// Closes its stdin, and waits for it to end.
    pub fn finish(mut self) {
        assert!(self.child.wait().unwrap().success());
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// Waits for it to end, with its stdin open, and returns the signal that ended it.
    #[cfg(unix)]
    pub fn fatal_signal(mut self) -> Option<i32> {
        let _stays_open = self.child.stdin.take();
        std::os::unix::process::ExitStatusExt::signal(&self.child.wait().unwrap())
    }

    /// Kills it, and returns what it printed on stderr.
    pub fn kill(mut self) -> String {
        self.child.kill().unwrap();
        let mut stderr = String::new();
        self.child.stderr.take().unwrap().read_to_string(&mut stderr).unwrap();
        stderr
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// Gives a program the pid 1, in a namespace of its own.
pub const AS_PID_1: [&str; 5] = ["unshare", "--map-root-user", "--pid", "--fork", "--kill-child"];

/// The command that runs `program` through `launcher`, which may be empty.
pub fn launched(launcher: &[&str], program: &Command) -> Command {
    let launcher = launcher.iter().map(AsRef::as_ref);
    let mut words = launcher.chain([program.get_program()]).chain(program.get_args());
    let mut command = tracegate_tests::command(words.next().unwrap());
    command.args(words);
    command
}
