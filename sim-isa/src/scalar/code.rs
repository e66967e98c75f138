//! A program made ready for the interpreter, and the shapes from which its timing is worked out.

use std::marker::PhantomData;

use super::decode::{Decoded, decode};
use super::dispatch::Entry;
use super::opcode::{Format, Opcode};
use super::probe::{self, ProbeKind};
use crate::address::CODE_BASE;
use crate::table::{self, OPERAND_REGISTERS, Role};

/// Where results for `x0` go, so that the interpreter need not test for it.
pub(super) const DISCARD: u8 = 64;

/// The handlers return to the loop after this many instructions, which bounds the stack where their calls stay calls.
const LONGEST_CHAIN: usize = 64;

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
    /// For a direct branch or jump, the index of its target; for a probe, its third register; for a custom
    /// instruction, its number.
    pub immediate: i32,
    /// The cycles of all words before this one, so that straight-line code need not count any.
    pub cycles_before: u32,
    /// For a direct branch or jump, its leap. For any other, one to itself.
    pub leap: Leap,
    pub pc: u32,
    pub word: u32,
    /// Its handler, which may do the next instruction too.
    pub entry: Entry,
    /// The handler that the instruction before it calls.
    pub chained: Entry,
}

/// What a taken branch or jump adds to a hart's counters, while those are relative to the position in the code.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Leap {
    pub cycles: i32,
    pub retired: i32,
    pub cycles_before_target: u32,
}

impl MicroOp {
    /// The leap from it to `target`.
    #[inline]
    pub fn leap_to(&self, target: &Self) -> Leap {
        let cycles = self.leap.cycles + self.leap.cycles_before_target.wrapping_sub(target.cycles_before).cast_signed();
        let retired = (self.index() + 1).wrapping_sub(target.index()).cast_signed();
        Leap { cycles, retired, cycles_before_target: target.cycles_before }
    }

    /// The target of a direct branch or jump that leaves the code.
    pub const WILD: u32 = u32::MAX;

    /// What stands at `index` after the last instruction of a list.
    fn end(index: usize, cycles_before: u32) -> Self {
        let (opcode, entry, pc) = (Opcode::Yield, Entry::single(Opcode::Yield), address_of(index));
        let (destination, (first, second, immediate, leap, word)) = (DISCARD, Default::default());
        Self { opcode, destination, first, second, immediate, cycles_before, leap, pc, word, entry, chained: entry }
    }

    #[inline(always)]
    pub fn index(&self) -> u32 {
        (self.pc - CODE_BASE as u32) / 4
    }
}

/// A place in a list of instructions that ends with [`MicroOp::end`].
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a>(*const MicroOp, PhantomData<&'a [MicroOp]>);

impl<'a> Cursor<'a> {
    #[inline(always)]
    pub fn op(self) -> &'a MicroOp {
        // SAFETY: it is made from a list, and `next` stays in that.
        unsafe { &*self.0 }
    }

    /// The next place.
    ///
    /// # Safety
    /// It must not be at the end. The handler of `Yield` is the only one that is ever called there.
    #[inline(always)]
    pub unsafe fn next(self) -> Self {
        Self(self.0.wrapping_add(1), PhantomData)
    }

    /// Gives `run` a list of only this instruction.
    #[inline(always)]
    pub fn alone<T>(self, run: impl FnOnce(Cursor) -> T) -> T {
        let list = [*self.op(), MicroOp::end(self.op().index() as usize + 1, 0)];
        run(Cursor(list.as_ptr(), PhantomData))
    }
}

/// A decoded program with its timing. It never changes, so threads can share it.
#[derive(Debug)]
pub struct Code {
    /// The last is the end.
    ops: Vec<MicroOp>,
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
        let (mut ops, mut branches, mut total_cycles) = (Vec::with_capacity(code.len() + 1), Vec::new(), 0);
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
            let taken = i32::from(cycles) + i32::from(taken_branch_cycles.max(1));
            let leap = Leap { cycles: taken, retired: 1, cycles_before_target: total_cycles };
            let mut op = MicroOp { opcode, word, leap, ..MicroOp::end(index, total_cycles) };
            if let Some(decoded) = decode(word) {
                op.opcode = decoded.row.opcode;
                op.destination = decoded.destination.filter(|&register| register != 0).unwrap_or(DISCARD);
                [op.first, op.second, _] = decoded.sources.map(Option::unwrap_or_default);
                op.immediate = decoded.immediate;
                if let Some(target) = direct_target(&decoded, index) {
                    op.immediate = if (target as usize) < code.len() { target } else { MicroOp::WILD }.cast_signed();
                    branches.push(index);
                }
            } else if let Some(number) = table::number_of(word) {
                op.immediate = number.cast_signed();
            } else if probe::kind_of(word).is_some() {
                let [first, second, third] = probe::registers_of(word);
                (op.first, op.second, op.immediate) = (first, second, third.into());
            }
            ops.push(op);
            total_cycles += u32::from(cycles);
        }
        ops.push(MicroOp::end(code.len(), total_cycles));
        for index in 0..code.len() {
            let next = if (index + 1).is_multiple_of(LONGEST_CHAIN) { Opcode::Yield } else { ops[index + 1].opcode };
            let op = &mut ops[index];
            op.entry = Entry::pair(op.opcode, next);
            if !index.is_multiple_of(LONGEST_CHAIN) {
                op.chained = op.entry;
            }
        }
        for index in branches {
            if let Some(target) = ops.get(ops[index].immediate.cast_unsigned() as usize) {
                ops[index].leap = ops[index].leap_to(target);
            }
        }
        Self { ops, free_before: Vec::new() }
    }

    #[inline(always)]
    pub(super) fn op(&self, index: usize) -> Option<&MicroOp> {
        self.ops[..self.ops.len() - 1].get(index)
    }

    #[inline(always)]
    pub(super) fn cursor(&self, index: u32) -> Option<Cursor<'_>> {
        let is_inside = (index as usize + 1) < self.ops.len();
        is_inside.then(|| Cursor(self.ops.as_ptr().wrapping_add(index as usize), PhantomData))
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

    /// The cycles of all words before `index`, if that is at most the end.
    #[inline(always)]
    pub(super) fn cycles_before(&self, index: usize) -> u64 {
        self.ops.get(index).map_or(0, |op| op.cycles_before.into())
    }
}
