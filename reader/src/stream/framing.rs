//! Finds where a record ends.

use crate::metadata::version1;
use tracegate_core::value::Decoder;
use tracegate_ctf::Class;
use tracegate_ctf::entry;

/// A whole record.
pub(crate) struct Frame {
    pub class: &'static Class,
    pub size: usize,
    pub timestamp: u64,
    pub unit: Option<i128>,
    pub cycle: Option<i128>,
}

/// Why some bytes do not begin with a whole record.
pub(crate) enum Unframed {
    Incomplete,
    UnknownClass,
    /// The class is of version 1, and this is the first record to show its code.
    UnknownCode(&'static Class),
    /// Its timestamp is too early, or its code is not text.
    Malformed,
}

/// Measures the record that begins `bytes`, whose timestamp must be at least `earliest`. A decoder
/// stops quietly at the end of its bytes, so a record is whole only if a byte is left over.
#[inline(always)]
pub(crate) fn frame(
    bytes: &[u8],
    classes: &[&'static Class],
    earliest: u64,
) -> Result<Frame, Unframed> {
    if bytes.len() <= entry::SHORTEST_HEAD {
        return Err(Unframed::Incomplete);
    }
    let class =
        *entry::class_id(bytes).and_then(|id| classes.get(id)).ok_or(Unframed::UnknownClass)?;
    let timestamp = entry::timestamp(bytes);
    if timestamp < earliest {
        return Err(Unframed::Malformed);
    }
    if version1::lacks_code(class) {
        return Err(Unframed::UnknownCode(class));
    }
    let (record, fields) = entry::read_head(bytes, class, None);
    let mut decoder = Decoder(fields);
    decoder.skip(class.schema);
    if decoder.0.is_empty() {
        return Err(Unframed::Incomplete);
    }
    let size = bytes.len() - decoder.0.len();
    Ok(Frame { class, size, timestamp, unit: record.unit(), cycle: record.cycle() })
}
