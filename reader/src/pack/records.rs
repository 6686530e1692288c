//! Turns the CTF bytes of some records into columns, and back.
//!
//! The payload lists the parts of each class, so decoding needs no metadata. Then come two columns with the
//! class and the timestamp of every record, and a column for each part of each class.

use super::column;
use tracegate_core::value::{Decoder, Type};
use tracegate_ctf::Class;
use tracegate_ctf::entry::{self, SHORTEST_HEAD};

/// The codes of the parts whose size varies. Any other code is the size of an integer.
const TEXT: u8 = 16;
const BYTES: u8 = 17;

/// A piece of a record that gets a column.
#[derive(Clone, Copy)]
enum Part {
    /// An integer of 1, 2, 4 or 8 bytes.
    Integer(u8),
    /// A string after its `u32` length. The column has the lengths, and the strings follow it.
    Text,
    /// Any other value whose size varies. It is stored like a string.
    Bytes(&'static Type),
}

#[derive(Default)]
pub(crate) struct Encoder {
    classes: Vec<ClassColumns>,
    /// For each id of a class, its position in `classes`.
    positions: Vec<Option<u32>>,
    /// The position of each record's class, and its timestamp.
    order: Vec<u64>,
    timestamps: Vec<u64>,
    /// The size of the records as CTF.
    pub size: usize,
}

struct ClassColumns {
    id: u32,
    columns: Vec<PartColumn>,
}

/// One part of all the records of a class.
struct PartColumn {
    part: Part,
    /// The integers, or the lengths of the values whose size varies.
    values: Vec<u64>,
    /// The bytes of those values.
    bytes: Vec<u8>,
}

impl Encoder {
    /// Adds a whole record of this class.
    #[inline]
    pub fn push(&mut self, record: &[u8], class: &Class) {
        let mut input = Decoder(record);
        let id = input.u32();
        if self.positions.len() <= id as usize {
            self.positions.resize(id as usize + 1, None);
        }
        let position = *self.positions[id as usize].get_or_insert_with(|| {
            let empty = |part| PartColumn { part, values: Vec::new(), bytes: Vec::new() };
            let columns = parts_of(record, class).into_iter().map(empty);
            self.classes.push(ClassColumns { id, columns: columns.collect() });
            self.classes.len() as u32 - 1
        });
        self.order.push(position.into());
        self.timestamps.push(input.u64());
        self.size += record.len();
        for PartColumn { part, values, bytes } in &mut self.classes[position as usize].columns {
            let run = match *part {
                Part::Integer(size) => {
                    values.push(input.unsigned(size));
                    continue;
                }
                Part::Text => input.run(),
                Part::Bytes(ty) => {
                    let rest = input.0;
                    input.skip(ty);
                    &rest[..rest.len() - input.0.len()]
                }
            };
            values.push(run.len() as u64);
            bytes.extend_from_slice(run);
        }
    }

    /// Returns the payload, and begins a new block.
    pub fn finish(&mut self) -> Vec<u8> {
        let Self { classes, mut order, mut timestamps, .. } = std::mem::take(self);
        let mut out = Vec::new();
        out.extend((order.len() as u32).to_le_bytes());
        out.extend((classes.len() as u32).to_le_bytes());
        for class in &classes {
            out.extend(class.id.to_le_bytes());
            out.extend((class.columns.len() as u32).to_le_bytes());
            out.extend(class.columns.iter().map(|column| match column.part {
                Part::Integer(size) => size,
                Part::Text => TEXT,
                Part::Bytes(_) => BYTES,
            }));
        }
        column::encode(&mut order, &mut out);
        column::encode(&mut timestamps, &mut out);
        for PartColumn { mut values, bytes, .. } in
            classes.into_iter().flat_map(|class| class.columns)
        {
            column::encode(&mut values, &mut out);
            out.extend(bytes);
        }
        out
    }
}

/// The parts of a record after its class and its timestamp.
fn parts_of(record: &[u8], class: &Class) -> Vec<Part> {
    fn add_integers(mut size: usize, parts: &mut Vec<Part>) {
        while size > 0 {
            let integer = 1 << size.min(8).ilog2();
            parts.push(Part::Integer(integer));
            size -= usize::from(integer);
        }
    }
    fn add(ty: &'static Type, parts: &mut Vec<Part>) {
        match (ty, ty.fixed_size()) {
            (Type::Group(fields, _), _) => fields.iter().for_each(|field| add(field.ty, parts)),
            (Type::Str | Type::Text, _) => parts.push(Part::Text),
            (_, Some(size)) => add_integers(size, parts),
            (_, None) => parts.push(Part::Bytes(ty)),
        }
    }
    let mut parts = Vec::new();
    let (_, fields) = entry::read_head(record, class, None);
    add_integers(record.len() - fields.len() - SHORTEST_HEAD, &mut parts);
    add(class.schema, &mut parts);
    parts
}

/// The records of one class in a payload.
struct ClassRows<'p> {
    id: u32,
    /// The code of each part, and where its column begins.
    parts: Vec<(u8, &'p [u8])>,
    count: usize,
    /// For each record, its size at first, and then the place of its next byte.
    places: Vec<u32>,
}

/// Fills `out` with the records of a payload. Returns `None` if it is malformed, or has another size.
pub(crate) fn decode(payload: &[u8], out: &mut [u8]) -> Option<()> {
    let mut input = Decoder(payload);
    let count = input.u32() as usize;
    let class_count = input.u32() as usize;
    if count > out.len() / SHORTEST_HEAD || class_count > count {
        return None;
    }
    let mut classes = Vec::new();
    for _ in 0..class_count {
        let id = input.u32();
        let parts = Some(input.run()).filter(|codes| codes.len() <= out.len())?;
        let parts = parts.iter().map(|code| (*code, &[][..])).collect();
        classes.push(ClassRows { id, parts, count: 0, places: Vec::new() });
    }
    let mut order = Vec::new();
    let mut timestamps = Vec::new();
    let mut values = Vec::new();
    column::decode(&mut input, count, &mut order)?;
    column::decode(&mut input, count, &mut timestamps)?;
    for position in &order {
        classes.get_mut(*position as usize)?.count += 1;
    }
    let mut room = out.len();
    for class in &mut classes {
        class.measure(&mut input, &mut room, &mut values)?;
    }
    if room != 0 {
        return None;
    }

    // Each record gets its head, and its entry in `places` changes from its size to where its parts go.
    let mut place = 0;
    let mut next_rows =
        Vec::from_iter(classes.iter_mut().map(|class| (class.id, class.places.iter_mut())));
    for (position, timestamp) in order.iter().zip(&timestamps) {
        let (id, rows) = &mut next_rows[*position as usize];
        let head = out.get_mut(place..)?.first_chunk_mut::<SHORTEST_HEAD>()?;
        head[..4].copy_from_slice(&id.to_le_bytes());
        head[4..].copy_from_slice(&timestamp.to_le_bytes());
        let size = std::mem::replace(rows.next()?, (place + SHORTEST_HEAD) as u32);
        place += size as usize;
    }
    classes.iter_mut().try_for_each(|class| class.write(out, &mut values))
}

impl<'p> ClassRows<'p> {
    /// Finds the columns and the size of each record, and takes those sizes from `room`.
    fn measure(
        &mut self,
        input: &mut Decoder<'p>,
        room: &mut usize,
        values: &mut Vec<u64>,
    ) -> Option<()> {
        let fixed_size = |code: u8| match code {
            1 | 2 | 4 | 8 => Some(usize::from(code)),
            TEXT => Some(4),
            BYTES => Some(0),
            _ => None,
        };
        let fixed = SHORTEST_HEAD
            + self.parts.iter().map(|(code, _)| fixed_size(*code)).sum::<Option<usize>>()?;
        *room = room.checked_sub(fixed.checked_mul(self.count)?)?;
        self.places = vec![fixed as u32; self.count];
        for (code, start) in &mut self.parts {
            *start = input.0;
            if *code < TEXT {
                column::skip(input, self.count);
                continue;
            }
            column::decode(input, self.count, values)?;
            let room_before = *room;
            for (size, length) in self.places.iter_mut().zip(&*values) {
                *room = room.checked_sub(
                    usize::try_from(*length).ok().filter(|length| *length > 0 || *code == TEXT)?,
                )?;
                *size += *length as u32;
            }
            input.take(room_before - *room);
        }
        Some(())
    }

    fn write(&mut self, out: &mut [u8], values: &mut Vec<u64>) -> Option<()> {
        for (code, start) in &self.parts {
            let mut input = Decoder(start);
            column::decode(&mut input, self.count, values)?;
            match *code {
                1 => scatter::<1>(values, &mut self.places, out)?,
                2 => scatter::<2>(values, &mut self.places, out)?,
                4 | TEXT => scatter::<4>(values, &mut self.places, out)?,
                8 => scatter::<8>(values, &mut self.places, out)?,
                _ => {}
            }
            if *code < TEXT {
                continue;
            }
            for (place, length) in self.places.iter_mut().zip(&*values) {
                let run =
                    Some(input.take(*length as usize)).filter(|run| run.len() as u64 == *length)?;
                out.get_mut(*place as usize..)?.get_mut(..run.len())?.copy_from_slice(run);
                *place += run.len() as u32;
            }
        }
        Some(())
    }
}

/// Writes each value at its place as an integer of `SIZE` bytes, and moves the place past it.
fn scatter<const SIZE: usize>(values: &[u64], places: &mut [u32], out: &mut [u8]) -> Option<()> {
    for (place, value) in places.iter_mut().zip(values) {
        let start = *place as usize;
        out.get_mut(start..start + SIZE)?.copy_from_slice(&value.to_le_bytes()[..SIZE]);
        *place += SIZE as u32;
    }
    Some(())
}
