//! One record in a packet: the id of its class, the time, the parts that its shape has, and then
//! its fields.

use super::stream::Copied;
use crate::record::{Kind, Outcome, Record, Stamp};
use crate::site::{Class, Place, SiteKind, place};
use crate::value::{Encoded, Encoder, Reader, TraceValue};

/// The bits of a class's shape. The low four are its place's.
pub(crate) mod shape {
    pub(crate) const SUPPRESSED: u64 = 1 << 4;
    pub(crate) const IN_SPAN: u64 = 1 << 5;
    pub(crate) const ENTER: u64 = 1 << 6;
    pub(crate) const EXIT: u64 = 1 << 7;
    pub(crate) const CODE: u64 = 1 << 8;
    /// Of the site's categories, not the first. The direct path must not take this class.
    pub(crate) const OTHER_CATEGORY: u64 = 1 << 9;
    /// Nor this one, which has blank strings.
    pub(crate) const BLANKS: u64 = 1 << 10;
    pub(crate) const LOST: u64 = 1 << 11;
}

const OUTCOMES: [Outcome; 4] =
    [Outcome::Returned, Outcome::Panicked, Outcome::Cancelled, Outcome::Failed];

/// The most bytes before the code and the fields.
pub(super) const LONGEST_HEAD: usize = 4 + 7 * 8 + 1;

/// What stands between a record's time and its fields. The shape says which of these count.
#[derive(Clone, Copy)]
pub(crate) struct Head {
    pub shape: u64,
    pub place: Place,
    pub suppressed: u64,
    pub span: u64,
    pub parent: u64,
    pub elapsed: u64,
    pub outcome: Outcome,
}

pub(super) fn shape_of(record: &Record<'_>) -> u64 {
    let bit = |bit, is_set| if is_set { bit } else { 0 };
    record.place.shape
        | bit(shape::SUPPRESSED, record.suppressed != 0)
        | bit(shape::IN_SPAN, record.span != 0)
        | bit(shape::ENTER, record.kind == Kind::Enter)
        | bit(shape::EXIT, record.kind == Kind::Exit)
        | bit(shape::CODE, record.code.is_some())
        | bit(shape::OTHER_CATEGORY, !record.site.metadata().begins_with(record.category))
        | bit(shape::LOST, record.kind == Kind::Lost)
}

impl Head {
    /// The head of a record at `place`, inside the span `span` unless that is zero.
    #[inline(always)]
    pub(crate) fn new(place: Place, span: u64) -> Self {
        let shape = place.shape | if span == 0 { 0 } else { shape::IN_SPAN };
        Self {
            shape,
            place,
            suppressed: 0,
            span,
            parent: 0,
            elapsed: 0,
            outcome: Outcome::Returned,
        }
    }

    pub(super) fn of(record: &Record<'_>, shape: u64) -> Self {
        let &Record { place, suppressed, span, parent, .. } = record;
        let (elapsed, outcome) =
            (record.elapsed.unwrap_or(0), record.outcome.unwrap_or(Outcome::Returned));
        Self { shape, place, suppressed, span, parent, elapsed, outcome }
    }

    #[inline(always)]
    pub(super) fn encode(&self, class: u32, time: u64, out: &mut impl Encoder) -> Encoded {
        let mut start = [0; 12];
        start[..4].copy_from_slice(&class.to_le_bytes());
        start[4..].copy_from_slice(&time.to_le_bytes());
        out.put(&start)?;
        if self.shape == 0 {
            return Ok(());
        }
        let mut put = |bits: u64, number: u64| match self.shape & bits {
            0 => Ok(()),
            _ => number.encode(out),
        };
        put(place::shape::UNIT, self.place.unit)?;
        put(place::shape::CYCLE, self.place.cycle)?;
        put(shape::SUPPRESSED, self.suppressed)?;
        put(shape::IN_SPAN, self.span)?;
        put(shape::ENTER | shape::EXIT, self.parent)?;
        put(shape::EXIT, self.elapsed)?;
        if self.shape & shape::EXIT == 0 { Ok(()) } else { out.put(&[self.outcome as u8]) }
    }
}

/// The first record in `bytes`, and what follows it. Its stamp lacks the wall clock and the rank.
pub(super) fn read<'a>(
    bytes: &'a [u8],
    classes: &[&'static Class],
    packet: &'a Copied,
) -> Option<(Record<'a>, &'a [u8])> {
    bytes.first()?;
    let mut reader = Reader(bytes);
    let class = *classes.get(reader.u32() as usize)?;
    let uptime = reader.u64();
    let has = |bits| class.shape & bits != 0;
    let mut take = |bits| has(bits).then(|| reader.u64());
    let unit = take(place::shape::UNIT).unwrap_or(0);
    let cycle = take(place::shape::CYCLE).unwrap_or(0);
    let suppressed = take(shape::SUPPRESSED).unwrap_or(0);
    let span = take(shape::IN_SPAN).unwrap_or(0);
    let parent = take(shape::ENTER | shape::EXIT).unwrap_or(0);
    let elapsed = take(shape::EXIT);
    let outcome = elapsed.and_then(|_| OUTCOMES.get(usize::from(reader.array::<1>()[0])).copied());
    reader.take(class.code.map_or(0, |code| code.len() + 1));
    let fields = reader.value(class.schema);
    let stamp =
        Stamp { uptime, boot: 0, thread: (&packet.thread).into(), tid: packet.tid, rank: None };
    let record = Record {
        category: class.category,
        severity: class.severity,
        place: Place { unit, cycle, shape: class.shape & 0xf },
        suppressed,
        span,
        parent,
        elapsed,
        outcome,
        code: class.code,
        stamp: Some(stamp),
        ..Record::new(class.site, kind_of(class), fields)
    };
    Some((record, reader.0))
}

pub(super) fn kind_of(class: &Class) -> Kind {
    match class.site.form {
        _ if class.shape & shape::LOST != 0 => Kind::Lost,
        _ if class.shape & shape::ENTER != 0 => Kind::Enter,
        _ if class.shape & shape::EXIT != 0 => Kind::Exit,
        SiteKind::Event => Kind::Event,
        SiteKind::Error => Kind::Error,
        _ => Kind::Message,
    }
}
