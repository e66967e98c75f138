use super::*;
use crate::scalar::decode::{FIRST_FLOAT, decode};
use crate::scalar::opcode::{Format, ROWS};
use crate::table;

fn samples() -> impl Iterator<Item = (u32, &'static str)> {
    include_str!("encodings.txt").lines().skip(1).map(|line| (u32::from_str_radix(&line[..8], 16).unwrap(), &line[9..]))
}

#[test]
fn disassembly_agrees_with_llvm_on_every_instruction() {
    for (word, text) in samples() {
        assert_eq!(disassemble(word, 0x10_0000), text);
    }
    for row in ROWS {
        assert!(samples().any(|(word, _)| decode(word).unwrap().row.opcode == row.opcode), "{row:?} has no sample");
    }
}

#[test]
fn encoding_undoes_decoding() {
    for (word, text) in samples() {
        let decoded = decode(word).unwrap();
        let format = decoded.row.format;
        if !format.has_precision() && !matches!(format, Format::Fence | Format::CsrImmediate) {
            let number = |register: Option<u8>| register.unwrap_or(0) % FIRST_FLOAT;
            let [first, second, _] = decoded.sources.map(number);
            let encoded = encode(decoded.row.opcode, number(decoded.destination), [first, second], decoded.immediate);
            assert_eq!(encoded, word, "{text}");
        }
    }
}

#[test]
fn custom_instructions_show_where_their_operands_travel() {
    let text = |number| disassemble(table::encode(number), 0);
    assert_eq!(text(1), "set_flag from=a0[3:0], to=a0[7:4], id=a0[15:8]");
    assert_eq!(text(8), "st_dev value=a0, address=a1 of type a2[3:0], offset=a2[19:4]");
    assert_eq!(text(11), "get_block_idx");
}

#[test]
fn other_words_are_shown_as_data() {
    let quadruple_add = encode(Fadd, 0, [0, 0], 0) | 3 << 25;
    for word in [0, u32::MAX, table::encode(0), quadruple_add] {
        assert_eq!(disassemble(word, 0), format!(".word {word:#010x}"));
    }
}

#[test]
fn shapes_name_classes_registers_and_blocks() {
    let shape = |class, reads, writes, starts_block| Shape { class, reads, writes, starts_block };
    let cases = [
        (encode(Addi, 0, [0, 0], 0), shape(Class::Integer, [None; 3], None, true)),
        (encode(Mulw, 5, [6, 7], 0), shape(Class::Multiply, [Some(6), Some(7), None], Some(5), false)),
        (encode(Fsqrt, 0, [1, 0], 0), shape(Class::Divide, [Some(33), None, None], Some(32), true)),
        (encode(Fsw, 0, [2, 3], 0), shape(Class::Store, [Some(2), Some(35), None], None, false)),
        (encode(Bne, 0, [5, 0], -8), shape(Class::Branch, [Some(5), None, None], None, false)),
        (encode(Fmadd, 1, [2, 3], 0) | 4 << 27, shape(Class::Float, [Some(34), Some(35), Some(36)], Some(33), true)),
        (table::encode(11), shape(Class::Custom(11), [None; 3], Some(A0), false)),
        (RETURN, shape(Class::Jump, [Some(RA), None, None], None, false)),
    ];
    assert_eq!(shapes(&cases.map(|case| case.0)), cases.map(|case| case.1));
}
