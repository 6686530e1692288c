//! A record as a line of text.

use super::time::Elapsed;
use super::{Desk, Page};
use crate::layout::{Layout, Padding, Piece, Slot};
use crate::os::{self, Identity};
use crate::record::{Kind, Record};
use crate::site::Subsystem;
use crate::value::{Field, Int, Reader, Role, Type, Value};

/// How to print, beyond the layout.
#[derive(Clone, Copy, Default)]
pub(super) struct Manner {
    pub colour: bool,
    /// With no layout chosen, print only the message, as `output!` and `error!` do.
    pub bare: bool,
    /// The record is an old one, so the thread that prints says nothing about its CPU.
    pub replayed: bool,
}

/// Puts the record's line on the desk's page. A report has several.
#[inline(always)]
pub(super) fn push(desk: &mut Desk<'_>, record: &Record<'_>, manner: Manner) {
    let subsystem = record.site.metadata().subsystem();
    let own_layout = || record.category.and_then(|category| category.line).or(subsystem?.line);
    let layout = desk.style.layout.or_else(own_layout);
    let mut line = Line { desk, record, subsystem, manner, layout };
    match record.schema {
        Type::List(_) => {
            for text in record.value().items() {
                line.push(text);
            }
        }
        _ => line.push(record.value()),
    }
}

struct Line<'a, 'd> {
    desk: &'a mut Desk<'d>,
    record: &'a Record<'a>,
    subsystem: Option<&'static Subsystem>,
    manner: Manner,
    layout: Option<Layout>,
}

impl Line<'_, '_> {
    #[inline(always)]
    fn page(&mut self) -> &mut Page {
        self.desk.page
    }

    /// `body` is what the message is made of.
    fn push(&mut self, body: Value<'_>) {
        match self.layout {
            None if self.manner.bare => {
                let slot =
                    if self.record.kind == Kind::Error { Slot::Severity } else { Slot::Message };
                self.coloured(slot, |line| line.message(body));
            }
            None | Some([]) => self.default_layout(body),
            Some(pieces) => {
                for piece in pieces {
                    self.piece(piece, body);
                }
            }
        }
        self.page().push("\n");
    }

    /// `TIME [rank 2] subsystem:category[unit] @cycle name: message`, without what is missing.
    #[inline]
    fn default_layout(&mut self, body: Value<'_>) {
        let record = self.record;
        self.coloured(
            Slot::Time,
            #[inline(always)]
            |line| line.desk.push_time(record, 6),
        );
        self.number(" [rank ", record.rank().map(i128::from), "]");
        self.page().push(" ");
        self.coloured(
            Slot::Category,
            #[inline(always)]
            |line| {
                let subsystem = line.subsystem.map_or_else(|| record.subsystem(), |it| it.name);
                line.page().push(subsystem);
                if let Some(category) = record.category() {
                    line.page().push_between(*b":", category, []);
                }
            },
        );
        self.number("[", record.unit(), "]");
        self.number(" @", record.cycle(), "");
        match (record.kind, record.site.metadata().name, record.schema) {
            (Kind::Event, Some(name), Type::Group([], None)) => {
                self.page().push_between(*b" ", name, [])
            }
            (Kind::Event, Some(name), _) => self.page().push_between(*b" ", name, *b": "),
            _ => self.page().push(" "),
        }
        self.message(body);
    }

    #[inline(always)]
    fn number(&mut self, before: &str, number: Option<i128>, after: &str) {
        if let Some(number) = number {
            self.page().push(before);
            self.page().push_integer(number);
            self.page().push(after);
        }
    }

    fn piece(&mut self, piece: &Piece, body: Value<'_>) {
        match *piece {
            Piece::Text(text) => self.page().push(text),
            Piece::Slot(slot, padding) => self.coloured(slot, |line| {
                let start = line.page().len();
                if slot == Slot::Message {
                    line.message(body);
                } else if line.slot(slot).is_none() {
                    line.page().push("-");
                }
                if padding.width > 0 {
                    pad(line.page(), start, padding, slot);
                }
            }),
        }
    }

    /// Prints what `slot` stands for, if the record has it.
    fn slot(&mut self, slot: Slot) -> Option<()> {
        let (record, identity) = (self.record, &self.desk.style.identity);
        let stamp = record.stamp.as_ref()?;
        match slot {
            Slot::Time => self.desk.push_time(record, 6),
            Slot::Uptime => {
                self.number("", Some((stamp.uptime / 1_000_000_000).into()), ".");
                self.page().push_digits(stamp.uptime / 1000 % 1_000_000, 6);
            }
            Slot::Cycle => self.page().push_integer(record.cycle()?),
            Slot::Unit => self.page().push_integer(record.unit()?),
            Slot::Rank => self.page().push_decimal(stamp.rank?),
            Slot::Pid => self.page().push_decimal(identity.pid.into()),
            Slot::Tid => self.page().push_decimal(stamp.tid),
            Slot::Line => self.page().push_decimal(record.line().into()),
            Slot::Cpu if self.manner.replayed => return None,
            Slot::Cpu => self.page().push_decimal(os::cpu()?.into()),
            Slot::UpperCategory => self.page().push(record.category()?.to_uppercase()),
            _ => {
                let word = word(slot, record, identity).filter(|word| !word.is_empty())?;
                self.page().push_escaped(word.as_bytes());
            }
        }
        Some(())
    }

    #[inline(always)]
    fn message(&mut self, body: Value<'_>) {
        let record = self.record;
        match body.ty {
            _ if record.is_of_a_span() => self.page().print_escaped(record.text()),
            Type::Text => self.page().push_escaped(Reader(body.bytes()).run()),
            Type::Group(fields, None) if fields.iter().all(is_simple) => {
                pairs(self.page(), fields, body)
            }
            _ => self.page().print_escaped(body),
        }

        // A layout with no clock promises output that can be diffed.
        let is_clock = |piece: &Piece| matches!(piece, Piece::Slot(Slot::Time | Slot::Uptime, _));
        let has_clock = |pieces: Layout| pieces.is_empty() || pieces.iter().any(is_clock);
        if let Some(elapsed) = record.elapsed.filter(|_| self.layout.is_none_or(has_clock)) {
            self.page().print(format_args!(" ({})", Elapsed(elapsed.into())));
        }
        self.number(" (", record.suppressed().map(i128::from), " suppressed)");
    }

    #[inline(always)]
    fn coloured(&mut self, slot: Slot, write: impl FnOnce(&mut Self)) {
        let is_coloured = self.manner.colour && self.begin_colour(slot);
        write(self);
        if is_coloured {
            self.page().push("\x1b[0m");
        }
    }

    /// False if the slot has none.
    fn begin_colour(&mut self, slot: Slot) -> bool {
        let code = match slot {
            Slot::Time | Slot::Uptime => 2,
            Slot::Subsystem | Slot::Category | Slot::UpperCategory | Slot::Severity => {
                [31, 33, 32, 36, 35][self.record.severity as usize]
            }
            _ => return false,
        };
        self.page().print(format_args!("\x1b[{code}m"));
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

fn is_simple(field: &Field) -> bool {
    !matches!(field.ty, Type::Group(..) | Type::Option(_) | Type::Absent)
}

/// What a group with no format displays, without `core::fmt` for the commonest types.
#[inline(never)]
fn pairs(page: &mut Page, fields: &[Field], group: Value<'_>) {
    let mut reader = Reader(group.bytes());
    for (index, field) in fields.iter().enumerate() {
        if index == 0 {
            page.push_between([], field.name, *b"=");
        } else {
            page.push_between(*b" ", field.name, *b"=");
        }
        match (field.ty, field.role) {
            (Type::Int(Int { bytes: 8, signed: false }), Role::Plain) => {
                page.push_decimal(reader.u64())
            }
            (Type::Int(Int { bytes: 4, signed: false }), Role::Plain) => {
                page.push_decimal(reader.u32().into())
            }
            (Type::Str | Type::Text, _) => page.push_escaped(reader.run()),
            _ => page.print_escaped(reader.field(field)),
        }
    }
}

fn pad(page: &mut Page, start: usize, padding: Padding, slot: Slot) {
    use Slot::{Cpu, Cycle, Line, Pid, Rank, Tid, Unit, Uptime};
    let text = page.split_off(start);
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
    page.push(sign);
    for _ in 0..before {
        page.push(fill);
    }
    page.push(rest);
    for _ in before..missing {
        page.push(fill);
    }
}
