//! What a command tells the user beside its result: progress, notices and the exit status.

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use std::collections::HashSet;
use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU8, Ordering::Relaxed};
use std::time::Duration;
use tracegate_os as os;
use tracegate_reader::Loss;

/// A command that ends sooner than this shows no progress bar.
const BAR_DELAY: Duration = Duration::from_millis(500);

const DIFFERENT: u8 = 1;
const TROUBLE: u8 = 2;

pub struct Status {
    code: AtomicU8,
    bar: ProgressBar,
    /// Whether the bar is to appear once the delay is over.
    is_bar_due: AtomicBool,
    /// The notices that are printed only once.
    said: Mutex<HashSet<String>>,
}

impl Status {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{wide_bar} {percent:>3}%, {eta} left");
        let bar = ProgressBar::hidden().with_style(style.expect("the template is valid"));
        Self {
            code: AtomicU8::new(0),
            bar,
            is_bar_due: AtomicBool::new(false),
            said: Mutex::default(),
        }
    }

    /// Asks for a progress bar over this many bytes. It is drawn only if stderr is a terminal.
    pub fn expect_bytes(&self, bytes: u64) {
        self.bar.set_length(bytes);
        self.is_bar_due.store(true, Relaxed);
    }

    pub fn note_bytes_read(&self, bytes: u64) {
        self.bar.inc(bytes);
        if self.bar.elapsed() > BAR_DELAY && self.is_bar_due.swap(false, Relaxed) {
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
        }
    }

    pub fn end_progress(&self) {
        self.is_bar_due.store(false, Relaxed);
        self.bar.finish_and_clear();
    }

    pub fn notice(&self, message: impl Display) {
        self.bar.suspend(|| os::print_notice(format_args!("{message}")));
    }

    /// Prints a notice, unless an earlier pass over the trace has.
    pub fn notice_once(&self, message: &str) {
        if os::lock(&self.said).insert(message.into()) {
            self.notice(message);
        }
    }

    /// Makes the tool exit as a program that it ran did.
    pub fn set_code(&self, code: u8) {
        self.code.store(code, Relaxed);
    }

    pub fn note_loss(&self, loss: &Loss) {
        self.notice(loss);
        if loss.is_damage() {
            self.code.fetch_max(TROUBLE, Relaxed);
        }
    }

    pub fn note_difference(&self) {
        self.code.fetch_max(DIFFERENT, Relaxed);
    }

    /// Prints a command's result on stdout. A reader that has gone is not an error.
    pub fn print(&self, text: &[u8]) -> Result<()> {
        self.end_progress();
        let mut stdout = io::stdout().lock();
        match stdout.write_all(text).and_then(|()| stdout.flush()) {
            Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            written => written.context("cannot write to stdout"),
        }
    }

    pub fn finish(self, result: Result<()>) -> ExitCode {
        self.end_progress();
        match result {
            Ok(()) => self.code.into_inner().into(),
            Err(error) => {
                self.notice(format_args!("{error:#}"));
                TROUBLE.into()
            }
        }
    }
}
