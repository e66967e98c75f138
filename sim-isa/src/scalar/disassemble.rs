//! Instruction words as text.

use super::decode::{Decoded, FIRST_FLOAT, decode, field};
use super::float::DYNAMIC_ROUNDING;
use super::opcode::{Format, Opcode};
use super::probe;
use crate::table::{self, Entry, OPERAND_REGISTERS, Packer};

/// The instruction `word` at address `pc`, in RISC-V assembler syntax without pseudo-instructions.
///
/// A custom instruction shows where each operand travels, as in `pipe_barrier pipe=a0[3:0]`.
pub fn disassemble(word: u32, pc: u32) -> String {
    let (mnemonic, operands) = if let Some(entry) = table::number_of(word).and_then(table::entry) {
        (entry.name.to_owned(), custom_operands(entry))
    } else if let Some(kind) = probe::kind_of(word) {
        (format!("probe.{kind:?}").to_lowercase(), probe::registers_of(word).map(register_name).into())
    } else if let Some(decoded) = decode(word) {
        (mnemonic(&decoded, word), scalar_operands(&decoded, word, pc))
    } else {
        (".word".to_owned(), vec![format!("{word:#010x}")])
    };
    if operands.is_empty() { mnemonic } else { format!("{mnemonic} {}", operands.join(", ")) }
}

fn custom_operands(entry: &Entry) -> Vec<String> {
    let mut packer = Packer::default();
    let mut place = |width| {
        let slot = packer.place(width);
        let register = register_name(OPERAND_REGISTERS[slot.register]);
        if width == 64 { register } else { format!("{register}[{}:{}]", slot.shift + width - 1, slot.shift) }
    };
    let operand = |field: &table::Field| {
        let places: Vec<_> = field.kind.widths().map(&mut place).collect();
        format!("{}={}", field.name, places.join(" of type "))
    };
    entry.fields.iter().map(operand).collect()
}

fn mnemonic(decoded: &Decoded, word: u32) -> String {
    let moves_bits = matches!(decoded.row.opcode, Opcode::FmvToInteger | Opcode::FmvFromInteger);
    let precisions = [if moves_bits { "w" } else { "s" }, "d", "h", "q"];
    let others = if decoded.row.format == Format::FloatToFloat { precisions } else { ["w", "wu", "l", "lu"] };
    let precision = precisions[field(word, 25, 2) as usize];
    decoded.row.mnemonic.replace("{p}", precision).replace("{q}", others[field(word, 20, 2) as usize])
}

fn scalar_operands(decoded: &Decoded, word: u32, pc: u32) -> Vec<String> {
    use Format::*;
    let Decoded { row, destination, sources, immediate } = *decoded;
    let mut operands: Vec<_> =
        destination.into_iter().chain(sources.into_iter().flatten()).map(register_name).collect();
    match row.format {
        Immediate | Shift | ShiftWord => operands.push(immediate.to_string()),
        Upper => operands.push(format!("{:#x}", immediate as u32 >> 12)),
        Branch | Jump => operands.push(format!("{:#x}", pc.wrapping_add_signed(immediate))),
        Load | FloatLoad | JumpRegister => operands[1] = format!("{immediate}({})", operands[1]),
        Store | FloatStore => {
            let base = operands.remove(0);
            operands.push(format!("{immediate}({base})"));
        }
        Csr => operands.insert(1, format!("{immediate:#x}")),
        CsrImmediate => operands.extend([format!("{immediate:#x}"), field(word, 15, 5).to_string()]),
        format if format.rounds() && field(word, 12, 3) != DYNAMIC_ROUNDING => {
            let modes = ["rne", "rtz", "rdn", "rup", "rmm"];
            operands.push(modes.get(field(word, 12, 3) as usize).unwrap_or(&"reserved").to_string());
        }
        _ => {}
    }
    operands
}

fn register_name(register: u8) -> String {
    match (register >= FIRST_FLOAT, register % FIRST_FLOAT) {
        (false, number @ 0..=4) => ["zero", "ra", "sp", "gp", "tp"][number as usize].to_owned(),
        (is_float, number) => {
            let (group, position) = match number {
                8..=9 => ('s', number - 8),
                10..=17 => ('a', number - 10),
                18..=27 => ('s', number - 16),
                0..=7 => ('t', if is_float { number } else { number - 5 }),
                _ => ('t', if is_float { number - 20 } else { number - 25 }),
            };
            format!("{}{group}{position}", if is_float { "f" } else { "" })
        }
    }
}
