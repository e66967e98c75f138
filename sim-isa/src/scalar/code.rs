//! A program made ready for the interpreter, and the shapes from which its timing is worked out.

use super::decode::{Decoded, decode};
use super::opcode::{Format, Opcode};
use super::probe::{self, ProbeKind};
use crate::address::CODE_BASE;
use crate::table::{self, OPERAND_REGISTERS, Role};

/// Where results for `x0` go, so that the interpreter need not test for it.
pub(super) const DISCARD: u8 = 64;

/// The groups of instructions that differ in timing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Class {
    Integer,
    Multiply,
    /// Integer and float division, and square roots.
    Divide,
    Float,
    Load,
    Store,
    Branch,
    Jump,
    /// The custom instruction with this number.
    Custom(u32),
}

/// What a timing model needs to know of one instruction. Registers 0 to 31 are integer and 32 to 63 float.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    /// Its group.
    pub class: Class,
    /// The registers that it reads, without `x0` and without a custom instruction's operands.
    pub reads: [Option<u8>; 3],
    /// The register that it writes, unless that is `x0`.
    pub writes: Option<u8>,
    /// Whether it is first, is the target of a direct branch or jump, or follows any branch or jump.
    pub starts_block: bool,
}

/// The shape of each word of `code`.
pub fn shapes(code: &[u32]) -> Vec<Shape> {
    let mut shapes = Vec::with_capacity(code.len());
    let mut starts = vec![0];
    for (index, &word) in code.iter().enumerate() {
        let mut shape = Shape { class: Class::Integer, reads: [None; 3], writes: None, starts_block: false };
        if let Some(number) = table::number_of(word) {
            let returns = table::entry(number).is_some_and(|entry| matches!(entry.role, Role::Fetch | Role::Query));
            (shape.class, shape.writes) = (Class::Custom(number), returns.then_some(OPERAND_REGISTERS[0]));
        } else if let Some(decoded) = decode(word) {
            shape.class = class(&decoded);
            shape.reads = decoded.sources.map(|source| source.filter(|&register| register != 0));
            shape.writes = decoded.destination.filter(|&register| register != 0);
            starts.extend(matches!(shape.class, Class::Branch | Class::Jump).then_some(index + 1));
            starts.extend(direct_target(&decoded, index).map(|target| target as usize));
        }
        shapes.push(shape);
    }
    for start in starts.into_iter().filter(|&start| start < code.len()) {
        shapes[start].starts_block = true;
    }
    shapes
}

fn class(decoded: &Decoded) -> Class {
    use Opcode::*;
    match (decoded.row.opcode, decoded.row.format) {
        (Mul | Mulh | Mulhsu | Mulhu | Mulw, _) => Class::Multiply,
        (Div | Divu | Rem | Remu | Divw | Divuw | Remw | Remuw | Fdiv | Fsqrt, _) => Class::Divide,
        (_, Format::Load | Format::FloatLoad) => Class::Load,
        (_, Format::Store | Format::FloatStore) => Class::Store,
        (_, Format::Branch) => Class::Branch,
        (_, Format::Jump | Format::JumpRegister) => Class::Jump,
        (_, format) if format.has_precision() => Class::Float,
        _ => Class::Integer,
    }
}

/// The index that a direct branch or jump at `index` leads to.
fn direct_target(decoded: &Decoded, index: usize) -> Option<u32> {
    matches!(decoded.row.format, Format::Branch | Format::Jump)
        .then(|| index_of(u64::from(address_of(index)).wrapping_add_signed(decoded.immediate.into())))
}

/// The address of instruction `index`.
#[inline(always)]
pub(super) const fn address_of(index: usize) -> u32 {
    (CODE_BASE as u32).wrapping_add((index as u32).wrapping_mul(4))
}

/// The index of the instruction at `address`; beyond any program if no instruction can be there.
#[inline(always)]
pub(super) fn index_of(address: u64) -> u32 {
    u32::try_from(address.wrapping_sub(CODE_BASE).rotate_right(2)).unwrap_or(u32::MAX)
}

/// One instruction as the interpreter wants it.
#[derive(Clone, Copy, Debug)]
pub(super) struct MicroOp {
    pub opcode: Opcode,
    pub destination: u8,
    pub first: u8,
    pub second: u8,
    /// For a direct branch or jump, the index of its target; for a probe, its third register.
    pub immediate: i32,
    /// The cycles of all words before this one, so that straight-line code need not count any.
    pub cycles_before: u32,
    pub word: u32,
}

/// A decoded program with its timing. It never changes, so threads can share it.
#[derive(Debug)]
pub struct Code {
    pub(super) ops: Vec<MicroOp>,
    pub(super) taken_branch_cycles: u64,
    total_cycles: u32,
    /// For each word, how many before it take no room.
    free_before: Vec<u32>,
}

impl Code {
    /// Decodes `code`. Word `i` adds `cycles[i]` to a hart's clock, and a taken branch or jump adds
    /// `taken_branch_cycles` more, but at least one, so that every loop takes time.
    ///
    /// # Panics
    /// If `code` and `cycles` differ in length.
    pub fn new(code: &[u32], cycles: &[u8], taken_branch_cycles: u8) -> Self {
        assert_eq!(code.len(), cycles.len(), "every word needs its cycles");
        let mut ops = Vec::with_capacity(code.len());
        let mut total_cycles = 0;
        for (index, (&word, &cycles)) in code.iter().zip(cycles).enumerate() {
            let other = match probe::kind_of(word) {
                Some(ProbeKind::Rule | ProbeKind::MaskRule) => Opcode::RuleProbe,
                Some(ProbeKind::Operand) => Opcode::OperandProbe,
                Some(ProbeKind::Load) => Opcode::LoadProbe,
                Some(ProbeKind::Store) => Opcode::StoreProbe,
                Some(_) => Opcode::Probe,
                None => Opcode::Illegal,
            };
            let opcode = if table::number_of(word).is_some() { Opcode::Custom } else { other };
            let mut op = MicroOp {
                opcode,
                destination: DISCARD,
                first: 0,
                second: 0,
                immediate: 0,
                cycles_before: total_cycles,
                word,
            };
            if let Some(decoded) = decode(word) {
                op.opcode = decoded.row.opcode;
                op.destination = decoded.destination.filter(|&register| register != 0).unwrap_or(DISCARD);
                [op.first, op.second, _] = decoded.sources.map(Option::unwrap_or_default);
                op.immediate = direct_target(&decoded, index).map_or(decoded.immediate, u32::cast_signed);
            } else if probe::kind_of(word).is_some() {
                let [first, second, third] = probe::registers_of(word);
                (op.first, op.second, op.immediate) = (first, second, third.into());
            }
            ops.push(op);
            total_cycles += u32::from(cycles);
        }
        Self { ops, taken_branch_cycles: taken_branch_cycles.max(1).into(), total_cycles, free_before: Vec::new() }
    }

    /// The same, where the words that are `free` take no room in the instruction cache.
    pub fn with_free_words(self, free: &[bool]) -> Self {
        let counts = free.iter().scan(0, |count, &free| Some(std::mem::replace(count, *count + u32::from(free))));
        Self { free_before: counts.collect(), ..self }
    }

    /// The address that the instruction at `pc` would have without the free words.
    #[inline]
    pub fn fetch_address(&self, pc: u32) -> u32 {
        pc - 4 * self.free_before.get(index_of(pc.into()) as usize).unwrap_or(&0)
    }

    /// The cycles of all words before `index`.
    #[inline(always)]
    pub(super) fn cycles_before(&self, index: usize) -> u64 {
        self.ops.get(index).map_or(self.total_cycles, |op| op.cycles_before).into()
    }
}
