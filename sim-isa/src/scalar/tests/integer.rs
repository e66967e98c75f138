use super::*;

const MIN: i64 = i64::MIN;
const MAX: i64 = i64::MAX;
const MIN_WORD: i64 = i32::MIN as i64;
const MAX_WORD: i64 = i32::MAX as i64;
/// Set in operands whose upper half must be ignored.
const JUNK: i64 = 0x5a5a << 32;

/// Checks `(opcode, first, second, result)`. Where an instruction takes an immediate, that is `second`.
fn check(cases: &[(Opcode, i64, i64, i64)]) {
    use crate::scalar::opcode::{Format, ROWS};
    for &(opcode, first, second, expected) in cases {
        let word = match ROWS.iter().find(|row| row.opcode == opcode).unwrap().format {
            Format::Registers => encode(opcode, A0, [A0, A1], 0),
            Format::Upper => encode(opcode, A0, [0, 0], second as i32),
            _ => encode(opcode, A0, [A0, 0], second as i32),
        };
        let result = result_of(&[word], &[first as u64, second as u64]) as i64;
        assert_eq!(result, expected, "{opcode:?} {first:#x}, {second:#x}");
    }
}

#[test]
fn sums_wrap_and_words_sign_extend() {
    check(&[(Add, MAX, 1, MIN), (Addi, 0, -2048, -2048), (Sub, MIN, 1, MAX), (Lui, 0, MIN_WORD, MIN_WORD)]);
    check(&[(Addw, JUNK | MAX_WORD, 1, MIN_WORD), (Addiw, JUNK, -1, -1), (Subw, MIN_WORD, 1, MAX_WORD)]);
    check(&[(Auipc, 0, -4096, CODE_BASE as i64 - 4096)]);
}

#[test]
fn address_generation_zero_extends_words() {
    check(&[(Sh1add, -1, 10, 8), (Sh2add, -1, 10, 6), (Sh3add, -1, 10, 2), (AddUw, -1, 1, 1 << 32)]);
    check(&[(Sh1addUw, -1, 2, 2 << 32), (Sh2addUw, -1, 4, 4 << 32), (Sh3addUw, -1, 8, 8 << 32)]);
    check(&[(SlliUw, JUNK | 3, 4, 48), (SlliUw, -1, 32, -1 << 32)]);
}

#[test]
fn comparisons_mind_the_sign() {
    check(&[(Slt, -1, 0, 1), (Slt, 0, 0, 0), (Sltu, -1, 0, 0), (Slti, -2, -1, 1), (Sltiu, 5, -1, 1)]);
    check(&[(Min, -1, 1, -1), (Minu, -1, 1, 1), (Max, -1, 1, 1), (Maxu, -1, 1, -1)]);
}

#[test]
fn logic_follows_its_truth_tables() {
    check(&[(And, 3, 5, 1), (Or, 3, 5, 7), (Xor, 3, 5, 6), (Andn, 3, 5, 2), (Orn, 3, 5, !4), (Xnor, 3, 5, !6)]);
    check(&[(Andi, MAX, -2, MAX - 1), (Ori, 1, -2, -1), (Xori, 5, -1, !5)]);
}

#[test]
fn shifts_use_the_low_bits_of_their_count() {
    check(&[(Sll, 1, 127, MIN), (Srl, MIN, 127, 1), (Sra, MIN, 127, -1), (Rol, MIN, 65, 1), (Ror, 1, 65, MIN)]);
    check(&[(Slli, 1, 63, MIN), (Srli, MIN, 63, 1), (Srai, MIN, 63, -1), (Rori, 1, 63, 2)]);
    check(&[(Sllw, 1, 63, MIN_WORD), (Srlw, MIN_WORD, 63, 1), (Srlw, -1, 32, -1), (Sraw, JUNK | 1 << 31, 63, -1)]);
    check(&[(Slliw, 1, 31, MIN_WORD), (Srliw, -1, 1, MAX_WORD), (Sraiw, 1 << 31, 30, -2)]);
    check(&[(Rolw, JUNK | 1, 63, MIN_WORD), (Rorw, JUNK | 1, 33, MIN_WORD), (Roriw, JUNK | 1, 1, MIN_WORD)]);
}

#[test]
fn bits_are_counted_and_bytes_rearranged() {
    check(&[(Clz, 0, 0, 64), (Clz, 1, 0, 63), (Ctz, 0, 0, 64), (Ctz, 8, 0, 3), (Cpop, -1, 0, 64)]);
    check(&[(Clzw, JUNK, 0, 32), (Clzw, JUNK | 1, 0, 31), (Ctzw, JUNK, 0, 32), (Cpopw, -1, 0, 32)]);
    check(&[(SextB, 0x180, 0, -128), (SextH, 0x1_8000, 0, -32768), (ZextH, -1, 0, 0xffff)]);
    check(&[(OrcB, 0x0100_8000, 0, 0xff00_ff00), (Rev8, 0x0102, 0, 0x0201 << 48)]);
}

#[test]
fn products_give_either_half() {
    check(&[(Mul, MAX, 2, -2), (Mulw, JUNK | 1 << 30, 2, MIN_WORD), (Mulh, MIN, MIN, 1 << 62), (Mulh, -1, 1, -1)]);
    check(&[(Mulhu, -1, -1, -2), (Mulhsu, -1, -1, -1), (Mulhsu, 2, -1, 1)]);
}

#[test]
fn division_truncates_and_never_traps() {
    check(&[(Div, -7, 2, -3), (Rem, -7, 2, -1), (Divu, -1, 2, MAX), (Remu, -1, 10, 5)]);
    check(&[(Divw, -7, JUNK | 2, -3), (Remw, -7, JUNK | 2, -1), (Divuw, -1, 1, -1), (Remuw, -1, 7, 3)]);
    check(&[(Div, 7, 0, -1), (Divu, 7, 0, -1), (Rem, -7, 0, -7), (Remu, -7, 0, -7)]);
    check(&[(Divw, 7, JUNK, -1), (Divuw, 7, JUNK, -1), (Remw, JUNK | 7, JUNK, 7), (Remuw, 1 << 31, JUNK, MIN_WORD)]);
    check(&[(Div, MIN, -1, MIN), (Rem, MIN, -1, 0), (Divw, MIN_WORD, -1, MIN_WORD), (Remw, MIN_WORD, -1, 0)]);
}

#[test]
fn register_zero_stays_zero() {
    assert_eq!(result_of(&[encode(Addi, 0, [0, 0], 5), encode(Add, A0, [0, 0], 0)], &[9]), 0);
}
