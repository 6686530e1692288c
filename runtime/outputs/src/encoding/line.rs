//! A record as a line of text.

use super::LineBuffer;
use super::error_part::ErrorPart;
use super::time::Elapsed;
use tracegate_core::layout::{Layout, Padding, Piece, Slot};
use tracegate_core::record::{Kind, Record};
use tracegate_core::value::{Decoder, Type};
use tracegate_os::{self as os, Identity};

/// What a line takes from its process rather than from its record.
#[derive(Clone)]
pub struct Style {
    pub identity: Identity,
    /// The layout that overrides those of the subsystems.
    pub layout: Option<Layout>,
}

/// How one output prints its lines, beyond their layout.
#[derive(Clone, Copy, Default)]
pub struct LineOptions {
    pub colour: bool,
    /// Print as the console does: only the message unless a layout is chosen, and an error with its
    /// line breaks.
    pub bare: bool,
    /// The record was made earlier, so the CPU of the thread that prints is not its CPU.
    pub replayed: bool,
}

/// Appends the record's line to `out`. A report has several.
#[inline(always)]
pub fn push(out: &mut LineBuffer, record: &Record<'_>, style: &Style, options: LineOptions) {
    let own_layout = || {
        record.category.and_then(|category| category.line).or(record
            .site
            .metadata()
            .subsystem()?
            .line)
    };
    let layout = style.layout.or_else(own_layout);
    let mut line = Line { out, record, identity: &style.identity, options, layout, part: None };
    match record.kind {
        Kind::Error => line.push_error(),
        _ => line.push(),
    }
}

struct Line<'a> {
    out: &'a mut LineBuffer,
    record: &'a Record<'a>,
    identity: &'a Identity,
    options: LineOptions,
    layout: Option<Layout>,
    /// What stands in place of the record's whole message.
    part: Option<ErrorPart<'a>>,
}

impl Line<'_> {
    #[cold]
    fn push_error(&mut self) {
        let parts = match self.record.schema {
            _ if self.options.bare => ErrorPart::for_console(self.record),
            Type::Report(_) => self.record.payload().items().map(ErrorPart::Stored).collect(),
            _ => return self.push(),
        };
        for part in parts {
            self.part = Some(part);
            self.push();
        }
    }

    fn push(&mut self) {
        match self.layout {
            None if self.options.bare => {
                let is_error = self.record.kind == Kind::Error;
                self.coloured(if is_error { Slot::Severity } else { Slot::Message }, Self::message);
            }
            None | Some([]) => self.default_layout(),
            Some(pieces) => pieces.iter().for_each(|piece| self.piece(piece)),
        }
        self.out.push("\n");
    }

    /// Prints `TIME [rank 2] subsystem:category[unit] @cycle name: message`, less what is missing.
    #[inline]
    fn default_layout(&mut self) {
        let record = self.record;
        if let Some(time) = record.wall_time() {
            self.coloured(Slot::Time, |line| line.out.push_time(time, 6));
            self.out.push(" ");
        }
        self.number("[rank ", record.rank().map(i128::from), "] ");
        self.coloured(Slot::Category, |line| {
            line.out.push(record.subsystem());
            if let Some(category) = record.category() {
                line.out.push(":");
                line.out.push(category);
            }
        });
        self.number("[", record.unit(), "]");
        self.number(" @", record.cycle(), "");
        self.out.push(" ");
        if let (Kind::Event, Some(name)) = (record.kind, record.site.metadata().name) {
            self.out.push(name);
            if !matches!(record.schema, Type::Group([], None)) {
                self.out.push(": ");
            }
        }
        self.message();
    }

    #[inline(always)]
    fn number(&mut self, before: &str, number: Option<i128>, after: &str) {
        if let Some(number) = number {
            self.out.push(before);
            self.out.push_integer(number);
            if !after.is_empty() {
                self.out.push(after);
            }
        }
    }

    fn piece(&mut self, piece: &Piece) {
        match *piece {
            Piece::Text(text) => self.out.push(text),
            Piece::Slot(slot, padding) => self.coloured(slot, |line| {
                let start = line.out.end();
                if line.slot(slot).is_none() {
                    line.out.push("-");
                }
                if padding.width > 0 {
                    pad(line.out, start, padding, slot);
                }
            }),
        }
    }

    /// Prints what `slot` stands for, if the record has it.
    fn slot(&mut self, slot: Slot) -> Option<()> {
        let (record, stamp) = (self.record, self.record.stamp.as_ref());
        match slot {
            Slot::Message => self.message(),
            Slot::Time => self.out.push_time(record.wall_time()?, 6),
            Slot::Uptime => {
                let uptime = stamp.filter(|stamp| stamp.has_time)?.uptime;
                self.out.push_integer(uptime / 1_000_000_000);
                self.out.push(".");
                self.out.push_digits(uptime / 1000, 6);
            }
            Slot::Cycle => self.out.push_integer(record.cycle()?),
            Slot::Unit => self.out.push_integer(record.unit()?),
            Slot::Rank => self.out.push_integer(record.rank()?),
            Slot::Pid => self.out.push_integer(self.identity.pid),
            Slot::Tid => self.out.push_integer(stamp?.tid),
            Slot::Line => self.out.push_integer(record.line()),
            Slot::Cpu if self.options.replayed => return None,
            Slot::Cpu => self.out.push_integer(os::cpu()?),
            Slot::UpperCategory => self.out.push(record.category()?.to_uppercase()),
            _ => {
                let start = self.out.end();
                self.out.push(word(slot, record, self.identity).filter(|word| !word.is_empty())?);
                self.out.escape_controls(start);
            }
        }
        Some(())
    }

    #[inline(always)]
    fn message(&mut self) {
        let (record, start) = (self.record, self.out.end());
        if let Some(part) = &self.part {
            part.push(self.out);
        } else {
            if matches!(record.schema, Type::Text) && !record.is_of_a_span() {
                self.out.push(Decoder(&record.bytes).run());
            } else {
                _ = record.write_message(self.out);
            }
            self.out.escape_controls(start);
        }

        // A layout with no clock promises output that can be diffed, so it gets no elapsed time.
        let is_clock = |piece: &Piece| matches!(piece, Piece::Slot(Slot::Time | Slot::Uptime, _));
        let has_clock = |pieces: Layout| pieces.is_empty() || pieces.iter().any(is_clock);
        if let Some(elapsed) = record.elapsed.filter(|_| self.layout.is_none_or(has_clock)) {
            self.out.print(format_args!(" ({})", Elapsed(elapsed.into())));
        }
        self.number(" (", record.suppressed().map(i128::from), " suppressed)");
    }

    /// Runs `write`, in the colour of `slot` if the output has colour and the slot has one.
    #[inline(always)]
    fn coloured(&mut self, slot: Slot, write: impl FnOnce(&mut Self)) {
        let is_coloured = self.options.colour && self.begin_colour(slot);
        write(self);
        if is_coloured {
            self.out.push("\x1b[0m");
        }
    }

    fn begin_colour(&mut self, slot: Slot) -> bool {
        let code = match slot {
            Slot::Time | Slot::Uptime => 2,
            Slot::Subsystem | Slot::Category | Slot::UpperCategory | Slot::Severity => {
                [31, 33, 32, 36, 35][self.record.severity as usize]
            }
            _ => return false,
        };
        self.out.print(format_args!("\x1b[{code}m"));
        true
    }
}

fn word<'a>(slot: Slot, record: &'a Record<'_>, identity: &'a Identity) -> Option<&'a str> {
    match slot {
        Slot::Host => identity.host.as_deref(),
        Slot::Job => identity.job.as_deref(),
        Slot::Process => identity.process.as_deref(),
        Slot::Thread => record.thread(),
        Slot::Subsystem => Some(record.subsystem()),
        Slot::Category => record.category(),
        Slot::Name => record.name(),
        Slot::Severity => Some(record.severity.name()),
        Slot::File => Some(record.file()),
        Slot::FileName => record.file().rsplit(['/', '\\']).next(),
        Slot::Module => Some(record.site.location.module),
        Slot::Function => Some(record.function()),
        _ => None,
    }
}

/// Pads the text from `start` on. Without an alignment, numbers go right and words left.
fn pad(out: &mut LineBuffer, start: usize, padding: Padding, slot: Slot) {
    use Slot::{Cpu, Cycle, Line, Pid, Rank, Tid, Unit, Uptime};
    let text = out.split_off(start);
    let missing = usize::from(padding.width).saturating_sub(text.chars().count());
    let before = match (padding.align, slot) {
        (Some(b'>' | b'0'), _) | (None, Uptime | Cycle | Unit | Pid | Tid | Cpu | Rank | Line) => {
            missing
        }
        (Some(b'^'), _) => missing / 2,
        _ => 0,
    };
    let fill = if padding.fill == b"0" && text == "-" { b" " } else { padding.fill };
    let has_sign = padding.align == Some(b'0') && fill == b"0" && text.starts_with('-');
    let (sign, rest) = text.split_at(has_sign.into());
    out.push(sign);
    (0..before).for_each(|_| out.push(fill));
    out.push(rest);
    (before..missing).for_each(|_| out.push(fill));
}
