//! The quickest way to the commonest key: an unsigned integer or an enum at a fixed place.

use super::key::Short;

pub(super) struct Word {
    pub offset: usize,
    /// The field's size, which is 1, 2, 4 or 8.
    pub bytes: u8,
    /// For an enum, its variants by their bits.
    pub variants: Option<Box<[Short]>>,
    /// For an enum, the position of each variant's row, once that is known. It spares the hash.
    pub rows: Box<[Option<u32>]>,
}

impl Word {
    /// Returns `None` for bits that are no variant's.
    #[inline(always)]
    pub fn read(&self, fields: &[u8]) -> Option<Short> {
        self.key(self.bits(fields)?)
    }

    #[inline(always)]
    pub fn bits(&self, fields: &[u8]) -> Option<u64> {
        Some(match self.bytes {
            1 => (*fields.get(self.offset)?).into(),
            4 => u32::from_le_bytes(*fields.get(self.offset..)?.first_chunk()?).into(),
            8 => u64::from_le_bytes(*fields.get(self.offset..)?.first_chunk()?),
            _ => u16::from_le_bytes(*fields.get(self.offset..)?.first_chunk()?).into(),
        })
    }

    #[inline(always)]
    pub fn key(&self, bits: u64) -> Option<Short> {
        match &self.variants {
            None => Some(Short::integer(bits, false)),
            Some(variants) => variants.get(usize::try_from(bits).ok()?).copied(),
        }
    }
}
