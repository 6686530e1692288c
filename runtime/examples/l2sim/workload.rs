//! What runs when no trace is given.

use crate::cache::{Op, Request};

const SIDE: u64 = 64;
const FROM: u64 = 0x10000;
const TO: u64 = 0x20000;

/// Transposes a matrix of `f64`. It reads along rows, which mostly hits, and writes down columns,
/// which crowds a few sets.
pub fn transpose() -> impl Iterator<Item = Request> {
    let cell = |op, matrix: u64, row: u64, column: u64| Request {
        op,
        address: matrix + (row * SIDE + column) * 8,
        size: 8,
    };
    (0..SIDE * SIDE).flat_map(move |at| {
        let (row, column) = (at / SIDE, at % SIDE);
        [cell(Op::Load, FROM, row, column), cell(Op::Store, TO, column, row)]
    })
}
