//! Builds scalar instruction words.

use super::decode::field;
use super::opcode::{Format, Opcode, ROWS};

/// The word for `opcode` with these register numbers, 0 where it has none. A float's precision and rounding are 0.
///
/// # Panics
/// If `opcode` is not a row of the table.
pub(crate) fn encode(opcode: Opcode, destination: u8, [first, second]: [u8; 2], immediate: i32) -> u32 {
    use Format::*;
    let row = ROWS.iter().find(|row| row.opcode == opcode).expect("a scalar instruction");
    let bits = |low, width| field(immediate as u32, low, width);
    let immediate = match row.format {
        Store | FloatStore => bits(5, 7) << 25 | bits(0, 5) << 7,
        Branch => bits(12, 1) << 31 | bits(5, 6) << 25 | bits(1, 4) << 8 | bits(11, 1) << 7,
        Jump => bits(20, 1) << 31 | bits(1, 10) << 21 | bits(11, 1) << 20 | bits(12, 8) << 12,
        Upper => bits(12, 20) << 12,
        _ => bits(0, 12) << 20,
    };
    row.bits | u32::from(destination) << 7 | u32::from(first) << 15 | u32::from(second) << 20 | immediate
}
