//! An *entry* is the bytes of one record in a packet. Its *head* is the id of its class, its timestamp,
//! and the optional parts that the class's shape names. Its code and its fields follow.

use crate::class::{Class, shape};
use tracegate_core::record::{Outcome, Record, Stamp};
use tracegate_core::site::UnitCycle;
use tracegate_core::site::unit_cycle::shape::{CYCLE, UNIT};
use tracegate_core::value::{Decoder, Value};

/// The bytes of the class's id.
const ID: usize = 4;
/// The bytes of the class's id and the timestamp.
pub const SHORTEST_HEAD: usize = ID + 8;
/// The most bytes before the code and the fields.
pub const LONGEST_HEAD: usize = SHORTEST_HEAD + 6 * 8 + 1;

/// The optional parts of a head. The shape says which of them are stored.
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
        // The mask tells the compiler which parts the head cannot have.
        let shape =
            unit_cycle.shape & shape::UNIT_CYCLE | if span == 0 { 0 } else { shape::IN_SPAN };
        let outcome = Outcome::Returned;
        Self { shape, unit_cycle, suppressed: 0, span, parent: 0, elapsed: 0, outcome }
    }

    #[inline(always)]
    pub fn enter(unit_cycle: UnitCycle, span: u64, parent: u64) -> Self {
        let shape = unit_cycle.shape & shape::UNIT_CYCLE | shape::IN_SPAN | shape::ENTER;
        Self { shape, parent, ..Self::new(unit_cycle, span) }
    }

    #[inline(always)]
    pub fn exit(
        unit_cycle: UnitCycle,
        span: u64,
        parent: u64,
        elapsed: u64,
        outcome: Outcome,
    ) -> Self {
        let shape = unit_cycle.shape & shape::UNIT_CYCLE | shape::IN_SPAN | shape::EXIT;
        Self { shape, parent, elapsed, outcome, ..Self::new(unit_cycle, span) }
    }

    #[inline(always)]
    pub fn of(record: &Record<'_>, shape: u64) -> Self {
        let &Record { unit_cycle, suppressed, span, parent, elapsed, outcome, .. } = record;
        let (elapsed, outcome) = (elapsed.unwrap_or(0), outcome.unwrap_or(Outcome::Returned));
        Self { shape, unit_cycle, suppressed, span, parent, elapsed, outcome }
    }

    /// Writes the head except for the class's id, and returns its size.
    #[inline(always)]
    pub fn write(&self, timestamp: u64, out: &mut [u8; LONGEST_HEAD]) -> usize {
        let mut size = ID;
        let mut put = |is_stored: bool, bytes: &[u8]| {
            if is_stored {
                out[size..size + bytes.len()].copy_from_slice(bytes);
                size += bytes.len();
            }
        };
        let has = |bits: u64| self.shape & bits != 0;
        put(true, &timestamp.to_le_bytes());
        put(has(UNIT), &self.unit_cycle.unit.to_le_bytes());
        put(has(CYCLE), &self.unit_cycle.cycle.to_le_bytes());
        put(has(shape::SUPPRESSED), &self.suppressed.to_le_bytes());
        put(has(shape::IN_SPAN), &self.span.to_le_bytes());
        put(has(shape::ENTER | shape::EXIT), &self.parent.to_le_bytes());
        put(has(shape::EXIT) && !has(shape::BY_CYCLE), &self.elapsed.to_le_bytes());
        put(has(shape::EXIT), &[self.outcome as u8]);
        size
    }
}

/// Writes the id of the class at the start of an entry.
#[inline(always)]
pub fn write_class_id(id: u32, entry: &mut [u8]) {
    entry[..ID].copy_from_slice(&id.to_le_bytes());
}

/// The most bytes that a record's entry can have before its fields.
#[inline(always)]
pub fn size_before_fields(record: &Record<'_>) -> usize {
    LONGEST_HEAD + record.code.map_or(0, |code| code.len() + 1)
}

/// Writes a record of this class at the start of `out`. Returns its size, or `None` if it may not fit.
#[inline(always)]
pub fn write(record: &Record<'_>, class: &Class, timestamp: u64, out: &mut [u8]) -> Option<usize> {
    let mut size = Head::of(record, class.shape).write(timestamp, out.first_chunk_mut()?);
    write_class_id(class.id, out);
    let mut put = |bytes: &[u8]| {
        out.get_mut(size..size + bytes.len())?.copy_from_slice(bytes);
        size += bytes.len();
        Some(())
    };
    if let Some(code) = record.code {
        put(code.as_bytes())?;
        put(&[0])?;
    }
    put(&record.bytes)?;
    Some(size)
}

/// Reads the first record in `bytes`, and returns it with the bytes that follow. Its stamp is
/// `stamp` with the record's time.
pub fn read<'a>(
    bytes: &'a [u8],
    classes: &[&Class],
    stamp: Stamp<'a>,
) -> Option<(Record<'a>, &'a [u8])> {
    let class = *classes.get(class_id(bytes)?)?;
    let (record, fields) = read_head(bytes, class, Some(stamp));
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
    Decoder(bytes.get(ID..).unwrap_or_default()).u64()
}

/// Reads the record of this class that begins `bytes`, without looking for its end. It also returns
/// the record's own `bytes`, which are all that follows its head.
#[inline(always)]
pub fn read_head<'a>(
    bytes: &'a [u8],
    class: &Class,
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
        ..Record::new(class.site, class.kind(), Value::new(class.schema, decoder.0))
    };
    (record, decoder.0)
}
