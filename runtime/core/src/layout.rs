//! The syntax of line layouts. The parser is `const`, so one piece of code checks a `line = "…"`
//! at compile time and `TRACEGATE_LINE` at run time.

use crate::text::equal;

pub const PRESETS: [(&str, &str); 4] = [
    ("default", ""),
    ("ftrace", "{thread:>16}-{tid:<7} [{cpu:03}] ..... {uptime:>12}: {name}: {message}"),
    ("mpi", "[{host}][{job},{rank}][{filename}:{line}:{function}] {message}"),
    ("sim", "{cycle:>10} {subsystem}:{category}[{unit}] {message}"),
];

macro_rules! slots {
    ($($slot:ident $name:literal)*) => {
        /// What a placeholder prints.
        #[derive(Clone, Copy, PartialEq)]
        pub enum Slot { $($slot),* }

        pub const NAMES: &[&str] = &[$($name),*];
        const SLOTS: &[(&str, Slot)] = &[$(($name, Slot::$slot)),*];
    };
}
slots! {
    Time "time" Uptime "uptime" Cycle "cycle" Unit "unit" Host "host" Pid "pid" Tid "tid" Cpu "cpu"
    Thread "thread" Rank "rank" Job "job" Process "process" Subsystem "subsystem"
    Category "category" UpperCategory "CATEGORY" Name "name" Severity "severity" File "file"
    FileName "filename" Line "line" Module "module" Function "function" Message "message"
}

/// The pieces of a line. The default layout has none: it leaves out what a record lacks, which no
/// template can.
pub type Layout = &'static [Piece];

#[derive(Clone, Copy)]
pub enum Piece {
    Text(&'static [u8]),
    Slot(Slot, Padding),
}

#[derive(Clone, Copy)]
pub struct Padding {
    pub width: u16,
    /// One character, in UTF-8.
    pub fill: &'static [u8],
    /// `<`, `^`, `>`, or `0` for zeros after the sign. Without one, numbers go right and text left.
    pub align: Option<u8>,
}

/// What is wrong with a layout, and the bytes that it covers.
pub struct LayoutError {
    pub kind: LayoutErrorKind,
    pub start: usize,
    pub end: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum LayoutErrorKind {
    UnknownPreset,
    UnknownSlot,
    Unclosed,
    Unopened,
    BadPadding,
}

impl LayoutErrorKind {
    pub const fn advice(self) -> &'static str {
        match self {
            Self::UnknownPreset => {
                "a layout is `default`, `ftrace`, `mpi`, `sim` or a template with `{message}` in it"
            }
            Self::UnknownSlot => "a layout has no such placeholder",
            Self::Unclosed => "a placeholder is not closed; write `{{` to print `{`",
            Self::Unopened => "this `}` closes nothing; write `}}` to print one",
            Self::BadPadding => "write fill, alignment and a width up to 1000, as in `{cycle:>10}`",
        }
    }
}

/// Reads a layout piece by piece.
pub struct Parser {
    template: &'static [u8],
    at: usize,
}

impl Parser {
    pub const fn new(text: &'static str) -> Result<Self, LayoutError> {
        let mut presets = PRESETS.as_slice();
        while let [(name, template), others @ ..] = presets {
            if equal(name, text) {
                return Ok(Self { template: template.as_bytes(), at: 0 });
            }
            presets = others;
        }
        let parser = Self { template: text.as_bytes(), at: 0 };
        if parser.find(0, b'{', b'{') == text.len() {
            let kind = LayoutErrorKind::UnknownPreset;
            return Err(LayoutError { kind, start: 0, end: text.len() });
        }
        Ok(parser)
    }

    pub const fn next_piece(&mut self) -> Result<Option<Piece>, LayoutError> {
        let start = self.at;
        let kind = match self.part(start, self.template.len()) {
            [] => return Ok(None),
            [b'{', b'{', ..] | [b'}', b'}', ..] => {
                self.at += 2;
                return Ok(Some(Piece::Text(self.part(start, start + 1))));
            }
            [b'}', ..] => LayoutErrorKind::Unopened,
            [b'{', ..] if self.find(start, b'}', b'}') == self.template.len() => {
                LayoutErrorKind::Unclosed
            }
            [b'{', ..] => return self.placeholder(),
            _ => {
                self.at = self.find(start, b'{', b'}');
                return Ok(Some(Piece::Text(self.part(start, self.at))));
            }
        };
        Err(LayoutError { kind, start, end: start + 1 })
    }

    const fn placeholder(&mut self) -> Result<Option<Piece>, LayoutError> {
        let start = self.at + 1;
        let (name_end, end) = (self.find(start, b':', b'}'), self.find(start, b'}', b'}'));
        self.at = end + 1;
        let Some(slot) = slot_named(self.part(start, name_end)) else {
            return Err(LayoutError { kind: LayoutErrorKind::UnknownSlot, start, end: name_end });
        };
        match padding(self.part(if name_end < end { name_end + 1 } else { end }, end)) {
            Some(padding) => Ok(Some(Piece::Slot(slot, padding))),
            None => Err(LayoutError { kind: LayoutErrorKind::BadPadding, start: name_end, end }),
        }
    }

    /// Finds the next of either byte, or else the end.
    const fn find(&self, mut at: usize, one: u8, other: u8) -> usize {
        while at < self.template.len() && self.template[at] != one && self.template[at] != other {
            at += 1;
        }
        at
    }

    const fn part(&self, start: usize, end: usize) -> &'static [u8] {
        self.template.split_at(end).0.split_at(start).1
    }
}

const fn slot_named(name: &[u8]) -> Option<Slot> {
    let Ok(name) = core::str::from_utf8(name) else { return None };
    let mut slots = SLOTS;
    while let [(known, slot), others @ ..] = slots {
        if equal(known, name) {
            return Some(*slot);
        }
        slots = others;
    }
    None
}

const fn padding(text: &'static [u8]) -> Option<Padding> {
    let first_letter = match text {
        [] => 0,
        [0..0x80, ..] => 1,
        [lead, ..] => lead.leading_ones() as usize,
    };
    let (mut fill, mut align, mut digits): (&[u8], _, _) = match text.split_at(first_letter) {
        (fill, [align @ (b'<' | b'^' | b'>'), digits @ ..]) => (fill, Some(*align), digits),
        ([align @ (b'<' | b'^' | b'>')], digits) => (b" ", Some(*align), digits),
        _ => (b" ", None, text),
    };
    if let [b'0', ..] = digits {
        (fill, align) = (b"0", Some(b'0'));
    }
    let mut width = 0;
    while let ([digit @ b'0'..=b'9', rest @ ..], ..=1000) = (digits, width) {
        (width, digits) = (10 * width + (*digit - b'0') as u16, rest);
    }
    if digits.is_empty() && width <= 1000 { Some(Padding { width, fill, align }) } else { None }
}

/// How many pieces a layout has before its first error.
pub const fn count_pieces(text: &'static str) -> usize {
    let Ok(mut parser) = Parser::new(text) else { return 0 };
    let mut count = 0;
    while let Ok(Some(_)) = parser.next_piece() {
        count += 1;
    }
    count
}

/// The pieces of a `line = "…"`, in which the derive has found no error.
pub const fn pieces<const N: usize>(text: &'static str) -> [Piece; N] {
    let (mut pieces, mut count) = ([Piece::Text(b""); N], 0);
    let Ok(mut parser) = Parser::new(text) else { return pieces };
    while let Ok(Some(piece)) = parser.next_piece() {
        pieces[count] = piece;
        count += 1;
    }
    pieces
}
