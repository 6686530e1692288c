//! A *column* is the values of one field in many records, arranged so that they compress well.
//!
//! Each value is stored as a residual: its distance from the least value, or from the value before it.
//! The residuals are stored as *planes*, one for each byte position, because the high bytes are mostly zero.

use tracegate_core::value::Decoder;

const FROM_LEAST: u8 = 0;
const FROM_PREVIOUS: u8 = 1;

/// Appends a column, and leaves its residuals in `values`.
pub(crate) fn encode(values: &mut [u64], out: &mut Vec<u8>) {
    let least = values.iter().copied().min().unwrap_or(0);
    let bits = |residual: u64| u64::from(u64::BITS - residual.leading_zeros());
    let cost_from_least: u64 = values.iter().map(|value| bits(value - least)).sum();
    let cost_from_previous: u64 =
        values.windows(2).map(|pair| bits(difference(pair[0], pair[1]))).sum();
    let (mode, base) = match values.first() {
        Some(first) if cost_from_previous < cost_from_least => (FROM_PREVIOUS, *first),
        _ => (FROM_LEAST, least),
    };
    let mut previous = base;
    for value in values.iter_mut() {
        *value = match mode {
            FROM_LEAST => *value - least,
            _ => difference(std::mem::replace(&mut previous, *value), *value),
        };
    }
    let width = bits(values.iter().fold(0, |all, residual| all | residual)).div_ceil(8) as u8;
    out.extend([mode, width]);
    out.extend(base.to_le_bytes());
    for position in 0..width {
        out.extend(values.iter().map(|residual| (residual >> (8 * position)) as u8));
    }
}

/// Reads a column of `count` values into `values`. Returns `None` if it is malformed.
pub(crate) fn decode(input: &mut Decoder<'_>, count: usize, values: &mut Vec<u64>) -> Option<()> {
    let [mode, width] = input.array();
    let base = input.u64();
    let planes = input.take(count * usize::from(width));
    if width > 8 || planes.len() != count * usize::from(width) {
        return None;
    }
    values.clear();
    values.resize(count, 0);
    for (position, plane) in planes.chunks(count.max(1)).enumerate() {
        for (value, byte) in values.iter_mut().zip(plane) {
            *value |= u64::from(*byte) << (8 * position);
        }
    }
    match mode {
        FROM_LEAST => values.iter_mut().for_each(|value| *value = value.wrapping_add(base)),
        FROM_PREVIOUS => {
            let mut previous = base;
            for value in values {
                previous = previous.wrapping_add((*value >> 1) ^ (*value & 1).wrapping_neg());
                *value = previous;
            }
        }
        _ => return None,
    }
    Some(())
}

/// Moves past a column of `count` values.
pub(crate) fn skip(input: &mut Decoder<'_>, count: usize) {
    let [_mode, width] = input.array();
    let _base = input.u64();
    input.take(count * usize::from(width));
}

/// The difference in zigzag form, in which small negative numbers are small too.
#[inline]
fn difference(earlier: u64, later: u64) -> u64 {
    let signed = later.wrapping_sub(earlier) as i64;
    ((signed << 1) ^ (signed >> 63)) as u64
}
