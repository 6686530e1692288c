//! The bytes of one record in a packet: the id of its class, the time, the optional parts that the
//! class's shape names, and then the fields.

use tracegate_core::record::{Kind, Outcome, Record, Stamp};
use tracegate_core::site::unit_cycle::shape::{CYCLE, UNIT};
use tracegate_core::site::{Class, Site, SiteKind, UnitCycle};
use tracegate_core::value::{Blanks, Decoder, Encoded, Slot, Type, Value};

/// The bits of a class's shape. The low four are those of its records' `UnitCycle`.
pub mod shape {
    pub const UNIT_CYCLE: u64 = 0xf;
    pub const SUPPRESSED: u64 = 1 << 4;
    pub const IN_SPAN: u64 = 1 << 5;
    pub const ENTER: u64 = 1 << 6;
    pub const EXIT: u64 = 1 << 7;
    pub const CODE: u64 = 1 << 8;
    /// The category is not the site's first. This bit keeps the fast path, which compares only shape
    /// and schema, from taking the class.
    pub const OTHER_CATEGORY: u64 = 1 << 9;
    pub const LOST: u64 = 1 << 10;
    /// The record's timestamp is the running maximum of its stream's cycles, and an exit has no
    /// elapsed time.
    pub const BY_CYCLE: u64 = 1 << 11;
    /// The fields are a message's arguments.
    pub const ARGUMENTS: u64 = 1 << 12;

    /// The bits that say which strings are blank.
    #[inline(always)]
    pub fn of_blanks(blanks: tracegate_core::value::Blanks) -> u64 {
        u64::from(blanks.bits) << 32
    }
}

/// The bytes of the class's id and the timestamp.
pub const SHORTEST_HEAD: usize = 4 + 8;
/// The most bytes before the code and the fields.
pub const LONGEST_HEAD: usize = SHORTEST_HEAD + 6 * 8 + 1;

/// A class, and the site whose records it has.
#[derive(Clone, Copy)]
pub struct SiteClass {
    pub site: &'static Site,
    pub class: &'static Class,
}

impl SiteClass {
    /// The kind of its records.
    #[inline]
    pub fn kind(self) -> Kind {
        match self.site.kind {
            _ if self.class.shape & shape::LOST != 0 => Kind::Lost,
            _ if self.class.shape & shape::ENTER != 0 => Kind::Enter,
            _ if self.class.shape & shape::EXIT != 0 => Kind::Exit,
            SiteKind::Event => Kind::Event,
            SiteKind::Error => Kind::Error,
            _ => Kind::Message,
        }
    }
}

/// Whether the record is a message that holds its arguments, not its text.
pub(super) fn has_arguments(record: &Record<'_>) -> bool {
    record.kind == Kind::Message && matches!(record.schema, Type::Group(..))
}

pub(super) fn shape_of(record: &Record<'_>) -> u64 {
    let bit = |bit, is_set| if is_set { bit } else { 0 };
    record.unit_cycle.shape
        | bit(shape::SUPPRESSED, record.suppressed != 0)
        | bit(shape::IN_SPAN, record.span != 0)
        | bit(shape::ENTER, record.kind == Kind::Enter)
        | bit(shape::EXIT, record.kind == Kind::Exit)
        | bit(shape::CODE, record.code.is_some())
        | bit(shape::OTHER_CATEGORY, !record.site.metadata().begins_with(record.category))
        | bit(shape::LOST, record.kind == Kind::Lost)
        | bit(shape::ARGUMENTS, has_arguments(record))
        | shape::of_blanks(Blanks::of(record.payload()))
}

/// What stands between a record's time and its fields. The shape says which of these are stored.
#[derive(Clone, Copy)]
pub struct Head {
    pub shape: u64,
    pub unit_cycle: UnitCycle,
    pub suppressed: u64,
    pub span: u64,
    pub parent: u64,
    pub elapsed: u64,
    pub outcome: Outcome,
}

impl Head {
    /// Makes the head of a record that stands inside `span`, or inside none if that is zero.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn new(unit_cycle: UnitCycle, span: u64) -> Self {
        let shape = unit_cycle.shape | if span == 0 { 0 } else { shape::IN_SPAN };
        let outcome = Outcome::Returned;
        Self { shape, unit_cycle, suppressed: 0, span, parent: 0, elapsed: 0, outcome }
    }

    pub(super) fn of(record: &Record<'_>, shape: u64) -> Self {
        let &Record { unit_cycle, suppressed, span, parent, elapsed, outcome, .. } = record;
        let (elapsed, outcome) = (elapsed.unwrap_or(0), outcome.unwrap_or(Outcome::Returned));
        Self { shape, unit_cycle, suppressed, span, parent, elapsed, outcome }
    }

    /// Writes the optional parts that the shape names.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn write(&self, out: &mut Slot<'_>) -> Encoded {
        let has = |bits| self.shape & bits != 0;
        out.put_if(has(UNIT), &self.unit_cycle.unit.to_le_bytes())?;
        out.put_if(has(CYCLE), &self.unit_cycle.cycle.to_le_bytes())?;
        out.put_if(has(shape::SUPPRESSED), &self.suppressed.to_le_bytes())?;
        out.put_if(has(shape::IN_SPAN), &self.span.to_le_bytes())?;
        out.put_if(has(shape::ENTER | shape::EXIT), &self.parent.to_le_bytes())?;
        out.put_if(has(shape::EXIT) && !has(shape::BY_CYCLE), &self.elapsed.to_le_bytes())?;
        out.put_if(has(shape::EXIT), &[self.outcome as u8])
    }
}

/// Reads the first record in `bytes`, and returns it with the bytes that follow. Its stamp is
/// `stamp` with the record's time.
pub(super) fn read<'a>(
    bytes: &'a [u8],
    classes: &[SiteClass],
    stamp: Stamp<'a>,
) -> Option<(Record<'a>, &'a [u8])> {
    let found = *classes.get(class_id(bytes)?)?;
    let (record, fields) = read_head(bytes, found, Some(stamp));
    let mut decoder = Decoder(fields);
    decoder.skip(record.schema);
    Some((record, decoder.0))
}

/// The id of the class of the first record in `bytes`.
#[inline(always)]
pub fn class_id(bytes: &[u8]) -> Option<usize> {
    bytes.first_chunk().map(|id| u32::from_le_bytes(*id) as usize)
}

/// The timestamp of the first record in `bytes`.
#[inline(always)]
pub fn timestamp(bytes: &[u8]) -> u64 {
    Decoder(bytes.get(4..).unwrap_or_default()).u64()
}

/// Reads the record of this class that begins `bytes`, without looking for its end. It also returns
/// the record's own `bytes`, which are all that follows its head.
#[inline(always)]
pub fn read_head<'a>(
    bytes: &'a [u8],
    found @ SiteClass { site, class }: SiteClass,
    stamp: Option<Stamp<'a>>,
) -> (Record<'a>, &'a [u8]) {
    let mut decoder = Decoder(bytes);
    let (_id, uptime) = (decoder.u32(), decoder.u64());
    let mut take = |bits| (class.shape & bits != 0).then(|| decoder.u64());
    let (unit, cycle) = (take(UNIT).unwrap_or(0), take(CYCLE).unwrap_or(0));
    let suppressed = take(shape::SUPPRESSED).unwrap_or(0);
    let span = take(shape::IN_SPAN).unwrap_or(0);
    let parent = take(shape::ENTER | shape::EXIT).unwrap_or(0);
    let (is_exit, has_time) = (class.shape & shape::EXIT != 0, class.shape & shape::BY_CYCLE == 0);
    let elapsed = (is_exit && has_time).then(|| decoder.u64());
    let outcome = is_exit.then(|| Outcome::ALL.get(usize::from(decoder.array::<1>()[0]))).flatten();
    decoder.take(class.code.map_or(0, |code| code.len() + 1));
    let record = Record {
        category: class.category,
        severity: class.severity,
        unit_cycle: UnitCycle { unit, cycle, shape: class.shape & shape::UNIT_CYCLE },
        suppressed,
        span,
        parent,
        elapsed,
        outcome: outcome.map(|(outcome, _)| *outcome),
        code: class.code,
        stamp: stamp.map(|stamp| Stamp { has_time, uptime, ..stamp }),
        ..Record::new(site, found.kind(), Value::new(class.schema, decoder.0))
    };
    (record, decoder.0)
}
