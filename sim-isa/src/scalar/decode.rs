//! Takes the operands out of a scalar instruction word.

use super::opcode::{Format, Row, row_of};

/// The number of `f0`. Integer and float registers share one numbering.
pub(crate) const FIRST_FLOAT: u8 = 32;

/// A scalar instruction with its operands.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Decoded {
    pub row: &'static Row,
    pub destination: Option<u8>,
    pub sources: [Option<u8>; 3],
    pub immediate: i32,
}

/// `width` bits of `word`, from bit `low`.
#[inline(always)]
pub(super) const fn field(word: u32, low: u32, width: u32) -> u32 {
    word >> low & ((1 << width) - 1)
}

/// `None` unless `word` is a scalar instruction.
pub(crate) fn decode(word: u32) -> Option<Decoded> {
    use Format::*;
    const X: Option<u8> = Some(0);
    const F: Option<u8> = Some(FIRST_FLOAT);

    let row = row_of(word)?;
    // The fourth value means quadruple precision, which the scalar unit lacks.
    let names_precision = |low| field(word, low, 2) < 3;
    if row.format.has_precision() && !names_precision(25) || row.format == FloatToFloat && !names_precision(20) {
        return None;
    }
    let (destination, [first, second, third]) = match row.format {
        Registers => (X, [X, X, None]),
        Immediate | Shift | ShiftWord | Unary | Load | JumpRegister | Csr => (X, [X, None, None]),
        Upper | Jump | CsrImmediate => (X, [None; 3]),
        Store | Branch => (None, [X, X, None]),
        Fence | Bare => (None, [None; 3]),
        FloatLoad | IntegerToFloat | FloatFromBits => (F, [X, None, None]),
        FloatStore => (None, [X, F, None]),
        Fused => (F, [F, F, F]),
        FloatRounded | FloatExact => (F, [F, F, None]),
        FloatCompare => (X, [F, F, None]),
        FloatRoot | FloatToFloat => (F, [F, None, None]),
        FloatToInteger | FloatInspect => (X, [F, None, None]),
    };
    let register = |file: Option<u8>, low| file.map(|first| first + field(word, low, 5) as u8);
    Some(Decoded {
        row,
        destination: register(destination, 7),
        sources: [register(first, 15), register(second, 20), register(third, 27)],
        immediate: immediate(row.format, word),
    })
}

fn immediate(format: Format, word: u32) -> i32 {
    use Format::*;
    let bits = |low, width| field(word, low, width) as i32;
    let signed = word as i32;
    match format {
        Immediate | Load | FloatLoad | JumpRegister => signed >> 20,
        Shift | ShiftWord => bits(20, 6),
        Store | FloatStore => signed >> 25 << 5 | bits(7, 5),
        Branch => signed >> 31 << 12 | bits(7, 1) << 11 | bits(25, 6) << 5 | bits(8, 4) << 1,
        Jump => signed >> 31 << 20 | bits(12, 8) << 12 | bits(20, 1) << 11 | bits(21, 10) << 1,
        Upper => signed >> 12 << 12,
        Csr | CsrImmediate => bits(20, 12),
        _ => 0,
    }
}
