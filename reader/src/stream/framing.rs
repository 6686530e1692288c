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

impl Frame {
    /// The frame of the record that is all of `bytes`.
    #[inline(always)]
    pub fn new(bytes: &[u8], class: &'static Class) -> Self {
        let (record, _) = entry::read_head(bytes, class, None);
        let (size, timestamp) = (bytes.len(), entry::timestamp(bytes));
        Self { class, size, timestamp, unit: record.unit(), cycle: record.cycle() }
    }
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
    if entry::timestamp(bytes) < earliest {
        return Err(Unframed::Malformed);
    }
    if version1::lacks_code(class) {
        return Err(Unframed::UnknownCode(class));
    }
    let mut decoder = Decoder(entry::read_head(bytes, class, None).1);
    decoder.skip(class.schema);
    if decoder.0.is_empty() {
        return Err(Unframed::Incomplete);
    }
    Ok(Frame::new(&bytes[..bytes.len() - decoder.0.len()], class))
}
