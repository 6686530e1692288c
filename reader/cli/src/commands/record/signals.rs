//! The signals between `record` and the processes that it runs. Only Unix has any.

use std::io;
use std::process::{Child, ExitStatus};
use std::time::Duration;
use tracegate_os::termination;

pub use system::set_paused;

/// Passes on a signal that asks `record` to end, so that the program ends and the pack is finished.
/// Returns whether one came.
pub fn forward(program: &mut Child) -> io::Result<bool> {
    let Some(signal) = termination::take() else { return Ok(false) };
    if program.try_wait()?.is_none() {
        system::forward(program, signal);
    }
    Ok(true)
}

pub fn wait_for(program: &mut Child) -> io::Result<ExitStatus> {
    loop {
        if let Some(ending) = program.try_wait()? {
            return Ok(ending);
        }
        termination::wait(Some(Duration::from_millis(50)));
        forward(program)?;
    }
}

/// Gives the other ranks of a failing job time to finish their packs. A launcher sends them all SIGTERM,
/// and then SIGKILL as soon as one has ended, so the wait begins again at a signal.
pub fn wait_for_other_ranks() {
    const DELAY: Duration = Duration::from_millis(500);
    if termination::wait(Some(DELAY)).is_some() {
        std::thread::sleep(DELAY);
    }
}

/// The program's exit code. If a signal ended the program, it ends this process too.
pub fn exit_code(ending: ExitStatus) -> u8 {
    system::die_like(ending);
    ending.code().and_then(|code| code.try_into().ok()).unwrap_or(u8::MAX)
}

#[cfg(unix)]
mod system {
    use rustix::process::{self, Pid, Resource, Rlimit, Signal};
    use std::fs::File;
    use std::os::unix::process::ExitStatusExt;
    use std::process::{Child, ExitStatus};

    pub fn forward(program: &Child, signal: i32) {
        // A terminal sends its keys' signals to all of its foreground group, and once is enough.
        let foreground = File::open("/dev/tty")
            .ok()
            .and_then(|terminal| rustix::termios::tcgetpgrp(terminal).ok());
        let is_from_terminal = |signal: &Signal| {
            [Signal::INT, Signal::QUIT].contains(signal) && foreground == Some(process::getpgrp())
        };
        if let Some(signal) =
            Signal::from_named_raw(signal).filter(|signal| !is_from_terminal(signal))
        {
            let _may_have_ended = process::kill_process(Pid::from_child(program), signal);
        }
    }

    pub fn set_paused(pid: u32, is_paused: bool) {
        if let Some(pid) = Pid::from_raw(pid as i32) {
            let _may_have_ended =
                process::kill_process(pid, if is_paused { Signal::STOP } else { Signal::CONT });
        }
    }

    pub fn die_like(ending: ExitStatus) {
        if let Some(signal) = ending.signal() {
            // A core file of this process would take the place of the program's.
            let _best_effort =
                process::setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) });
            tracegate_os::termination::die_of(signal);
        }
    }
}

#[cfg(not(unix))]
mod system {
    use std::process::{Child, ExitStatus};

    pub fn forward(_program: &Child, _signal: i32) {}

    pub fn set_paused(_pid: u32, _is_paused: bool) {}

    pub fn die_like(_ending: ExitStatus) {}
}
