//! A record as a line of text.

use super::Style;
use super::time::{Elapsed, push_rfc3339};
use crate::layout::{Layout, Padding, Piece, Slot};
use crate::record::{Kind, Record};
use crate::severity::Severity;
use crate::text::is_control;
use crate::value::Type;
use core::fmt::{Display, Write};
use std::string::String;

/// How to print, beyond the layout.
#[derive(Clone, Copy, Default)]
pub(super) struct Manner {
    pub colour: bool,
    /// With no layout chosen, print only the message, as `output!` and `error!` do.
    pub bare: bool,
    /// The record is an old one, so the thread that prints says nothing about its CPU.
    pub replayed: bool,
}

/// Appends the record's line. A report has several.
pub(super) fn push(out: &mut String, record: &Record<'_>, style: &Style, manner: Manner) {
    let own_layout =
        || record.category.and_then(|c| c.line).or(record.site.topic().subsystem()?.line);
    let layout = style.layout.or_else(own_layout);
    let mut line = Line { out, record, style, manner, layout };
    match record.schema {
        Type::List(_) => record.value().items().for_each(|text| line.push(text.as_str())),
        _ => line.push(record.plain_text()),
    }
}

struct Line<'a> {
    out: &'a mut String,
    record: &'a Record<'a>,
    style: &'a Style,
    manner: Manner,
    layout: Option<Layout>,
}

impl Line<'_> {
    /// `message` is the text, if it is ready.
    fn push(&mut self, message: Option<&str>) {
        match self.layout {
            None if self.manner.bare => self.coloured(Slot::Severity, |line| line.message(message)),
            None | Some([]) => self.default_layout(message),
            Some(pieces) => pieces.iter().for_each(|piece| self.piece(piece, message)),
        }
        self.out.push('\n');
    }

    /// `TIME [rank 2] subsystem:category[unit] @cycle name: message`, without what is missing.
    fn default_layout(&mut self, message: Option<&str>) {
        let record = self.record;
        self.coloured(Slot::Time, |line| _ = line.slot(Slot::Time));
        if let Some(rank) = record.rank() {
            self.print(format_args!(" [rank {rank}]"));
        }
        self.out.push(' ');
        self.coloured(Slot::Category, |line| {
            line.out.push_str(record.subsystem());
            line.out.extend(record.category().into_iter().flat_map(|name| [":", name]));
        });
        if let Some(unit) = record.unit() {
            self.print(format_args!("[{unit}]"));
        }
        if let Some(cycle) = record.cycle() {
            self.print(format_args!(" @{cycle}"));
        }
        self.out.push(' ');
        if let (Kind::Event, Some(name)) = (record.kind, record.name()) {
            self.out.push_str(name);
            if record.schema.fields().is_empty() && matches!(record.schema, Type::Group(_, None)) {
                return self.suffixes();
            }
            self.out.push_str(": ");
        }
        self.message(message);
    }

    fn piece(&mut self, piece: &Piece, message: Option<&str>) {
        match *piece {
            Piece::Text(text) => self.out.push_str(core::str::from_utf8(text).unwrap_or_default()),
            Piece::Slot(slot, padding) => self.coloured(slot, |line| {
                let start = line.out.len();
                if slot == Slot::Message {
                    line.message(message);
                } else if line.slot(slot).is_none() {
                    line.out.push('-');
                }
                escape(line.out, start);
                pad(line.out, start, padding, slot);
            }),
        }
    }

    /// Prints what `slot` stands for, if the record has it.
    fn slot(&mut self, slot: Slot) -> Option<()> {
        let (record, identity) = (self.record, &self.style.identity);
        let stamp = record.stamp.as_ref()?;
        let text: &str = match slot {
            Slot::Time => {
                return Some(push_rfc3339(self.out, stamp.boot.wrapping_add(stamp.uptime), 6));
            }
            Slot::Uptime => {
                let (seconds, micros) =
                    (stamp.uptime / 1_000_000_000, stamp.uptime / 1000 % 1_000_000);
                return Some(self.print(format_args!("{seconds}.{micros:06}")));
            }
            Slot::Cycle => return record.cycle().map(|cycle| self.print(cycle)),
            Slot::Unit => return record.unit().map(|unit| self.print(unit)),
            Slot::Rank => return stamp.rank.map(|rank| self.print(rank)),
            Slot::Pid => return Some(self.print(identity.pid)),
            Slot::Tid => return Some(self.print(stamp.tid)),
            Slot::Line => return Some(self.print(record.line())),
            Slot::Cpu => {
                return crate::os::cpu().filter(|_| !self.manner.replayed).map(|n| self.print(n));
            }
            Slot::UpperCategory => &record.category()?.to_uppercase(),
            Slot::Host => identity.host.as_ref()?,
            Slot::Job => identity.job.as_ref()?,
            Slot::Process => identity.process.as_ref()?,
            Slot::Thread => &stamp.thread,
            Slot::Subsystem => record.subsystem(),
            Slot::Category => record.category()?,
            Slot::Name => record.name()?,
            Slot::Severity => record.severity.name(),
            Slot::File => record.file(),
            Slot::FileName => record.file().rsplit(['/', '\\']).next()?,
            Slot::Module => record.site.location.module,
            Slot::Function => record.function(),
            Slot::Message => return None,
        };
        (!text.is_empty()).then(|| self.out.push_str(text))
    }

    fn message(&mut self, ready: Option<&str>) {
        let start = self.out.len();
        match ready {
            Some(text) => self.out.push_str(text),
            None => self.print(self.record.text()),
        }
        escape(self.out, start);
        self.suffixes();
    }

    fn suffixes(&mut self) {
        // A layout with no clock promises output that can be diffed.
        let is_clock = |piece: &Piece| matches!(piece, Piece::Slot(Slot::Time | Slot::Uptime, _));
        let has_clock = |pieces: Layout| pieces.is_empty() || pieces.iter().any(is_clock);
        if let Some(elapsed) = self.record.elapsed.filter(|_| self.layout.is_none_or(has_clock)) {
            self.print(format_args!(" ({})", Elapsed(elapsed.into())));
        }
        if let Some(count) = self.record.suppressed() {
            self.print(format_args!(" ({count} suppressed)"));
        }
    }

    fn coloured(&mut self, slot: Slot, write: impl FnOnce(&mut Self)) {
        let code = match (slot, self.record.severity) {
            _ if !self.manner.colour => return write(self),
            (Slot::Time | Slot::Uptime, _) => "2",
            (Slot::Severity, Severity::Info) if self.manner.bare && self.layout.is_none() => {
                return write(self);
            }
            (Slot::Subsystem | Slot::Category | Slot::UpperCategory | Slot::Severity, severity) => {
                ["31", "33", "32", "36", "35"][severity as usize]
            }
            _ => return write(self),
        };
        self.out.extend(["\x1b[", code, "m"]);
        write(self);
        self.out.push_str("\x1b[0m");
    }

    fn print(&mut self, value: impl Display) {
        let _never_fails = write!(self.out, "{value}");
    }
}

/// Escapes the control characters from `start` on, so that no value can forge a line or drive a
/// terminal.
#[inline]
fn escape(line: &mut String, start: usize) {
    let is_printable_ascii = |byte: &u8| (b' '..=b'~').contains(byte);
    // `fold` has no early exit, and so is vectorised.
    if line.as_bytes()[start..].iter().fold(true, |all, byte| all & is_printable_ascii(byte)) {
        return;
    }
    for letter in line.split_off(start).chars() {
        if is_control(letter) { line.extend(letter.escape_default()) } else { line.push(letter) }
    }
}

fn pad(line: &mut String, start: usize, padding: Padding, slot: Slot) {
    use Slot::{Cpu, Cycle, Line, Pid, Rank, Tid, Unit, Uptime};
    if padding.width == 0 {
        return;
    }
    let missing = usize::from(padding.width).saturating_sub(line[start..].chars().count());
    let before = match (padding.align, slot) {
        (Some(b'>' | b'0'), _) | (None, Uptime | Cycle | Unit | Pid | Tid | Cpu | Rank | Line) => {
            missing
        }
        (Some(b'^'), _) => missing / 2,
        _ => 0,
    };
    let fill = core::str::from_utf8(padding.fill).unwrap_or(" ");
    let fill = if fill == "0" && &line[start..] == "-" { " " } else { fill };
    let sign = padding.align == Some(b'0') && fill == "0" && line[start..].starts_with('-');
    (0..before).for_each(|_| line.insert_str(start + usize::from(sign), fill));
    (before..missing).for_each(|_| line.push_str(fill));
}
