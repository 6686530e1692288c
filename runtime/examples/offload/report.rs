//! The lines that `OFFLOAD_REPORT` asks for.

use crate::host::Offload;
use std::fmt::Display;
use std::time::Duration;
use tracegate::{Categories, MessageCatalog, trace};

#[derive(Categories)]
#[trace(verbosity, env = "OFFLOAD_REPORT", line = "[Offload] {message}")]
pub enum Report {
    /// Where each offload is, and how long it took.
    Times = 1,
    /// How much it moved.
    Bytes = 2,
    /// Each state that it passes through.
    States = 3,
}

#[derive(MessageCatalog)]
pub enum Label {
    #[message("HOST")]
    Host,
    #[message("MIC {0}")]
    Mic(u32),
    #[message("File")]
    File,
    #[message("Line")]
    Line,
    #[message("Tag")]
    Tag,
    #[message("Tag {0}")]
    Tagged(u32),
    #[message("State")]
    State,
    #[message("CPU Time")]
    CpuTime,
    #[message("MIC Time")]
    MicTime,
    #[message("CPU->MIC Data")]
    Sent,
    #[message("MIC->CPU Data")]
    Received,
    #[message("{:.6}(seconds)", .0.as_secs_f64())]
    Seconds(Duration),
    #[message("{0} (bytes)")]
    Bytes(usize),
    #[message("Start target")]
    StartTarget,
    #[message("Target done")]
    TargetDone,
}

impl Offload<'_> {
    pub fn report_start(&self) {
        let mic = || Label::Mic(self.device);
        trace!(Report::Times, "{}", row(mic(), &[Label::File], self.caller.file()));
        trace!(Report::Times, "{}", row(mic(), &[Label::Line], self.caller.line()));
        trace!(Report::Times, "{}", row(mic(), &[Label::Tag], Label::Tagged(self.tag)));
    }

    pub fn report_state(&self, state: Label) {
        trace!(Report::States, "{}", self.row(Label::Host, Label::State, state));
    }

    pub fn report_end(&self, cpu: Duration, device: Duration, sent: usize, received: usize) {
        let mic = || Label::Mic(self.device);
        trace!(Report::Times, "{}", self.row(Label::Host, Label::CpuTime, Label::Seconds(cpu)));
        trace!(Report::Bytes, "{}", self.row(mic(), Label::Sent, Label::Bytes(sent)));
        trace!(Report::Times, "{}", self.row(mic(), Label::MicTime, Label::Seconds(device)));
        trace!(Report::Bytes, "{}", self.row(mic(), Label::Received, Label::Bytes(received)));
    }

    fn row(&self, side: Label, label: Label, value: Label) -> String {
        row(side, &[Label::Tagged(self.tag), label], value)
    }
}

fn row(side: Label, labels: &[Label], value: impl Display) -> String {
    let labels: Vec<_> = labels.iter().map(|label| format!("[{label}]")).collect();
    format!("{:<7} {:<25} {value}", format!("[{side}]"), labels.join(" "))
}
