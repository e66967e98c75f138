//! Follows two things through the scalar unit: which bits of a value are undefined, and what it lost by wrapping at 32
//! bits. The rules for the first are Memcheck's. A hart keeps shadows only while it needs them, since it then runs slowly.

use rustc_hash::FxHashMap;

use super::code::{Code, DISCARD, MicroOp};
use super::decode::{FIRST_FLOAT, field};
use super::hart::{A0, Bus, Hart, Stop};
use super::meaning::{low, word};
use super::opcode::Opcode::{self, *};
use super::private::may_be_private;
use super::probe::{self, ProbeKind};
use crate::address::unmarked;

/// What is known of a value beside its bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Shadow {
    /// A one for each undefined bit.
    pub undefined: u64,
    /// The bus's name for where those come from.
    pub origin: u32,
    /// Whether arithmetic has been done on them.
    pub is_computed: bool,
    /// How much larger the value would be if no 32-bit operation had wrapped.
    pub excess: i64,
}

/// What a value with a shadow has come to.
#[derive(Clone, Copy, Debug)]
pub enum Consequence {
    /// It decides a branch.
    Branch,
    /// It is an address with undefined bits.
    Address,
    /// It is this address, which has an excess.
    Wraps(u64),
    /// It was stored in so many bytes at this address, outside private memory.
    Stored(u64, u8),
}

#[derive(Clone, Debug)]
pub(super) struct Shadows {
    pub registers: [Shadow; DISCARD as usize + 1],
    /// By byte of private memory. A value's excess stands with its first.
    private: FxHashMap<u64, Shadow>,
    follows_wraps: bool,
}

/// The width of a load or store, and whether it is a store.
pub(super) fn access_of(opcode: Opcode) -> Option<(u8, bool)> {
    Some(match opcode {
        Lb | Lbu | Sb => (1, opcode == Sb),
        Lh | Lhu | Flh | Sh | Fsh => (2, matches!(opcode, Sh | Fsh)),
        Lw | Lwu | Flw | Sw | Fsw => (4, matches!(opcode, Sw | Fsw)),
        Ld | Fld | Sd | Fsd => (8, matches!(opcode, Sd | Fsd)),
        _ => return None,
    })
}

impl Hart {
    /// Starts to keep shadows. One that `follows_wraps` never stops.
    pub fn keep_shadows(&mut self, follows_wraps: bool) {
        let new =
            || Box::new(Shadows { registers: [Shadow::default(); _], private: FxHashMap::default(), follows_wraps });
        self.shadows.get_or_insert_with(new);
    }

    /// Gives the result of the custom instruction that has just been finished a shadow.
    pub fn shadow_result(&mut self, shadow: Shadow) {
        self.keep_shadows(false);
        self.shadows.iter_mut().for_each(|shadows| shadows.registers[A0 as usize] = shadow);
    }

    /// The shadows of the registers, if it keeps any.
    #[inline]
    pub fn shadows(&self) -> Option<&[Shadow]> {
        self.shadows.as_ref().map(|shadows| &shadows.registers[..])
    }

    /// As `interpret`.
    #[inline(never)]
    pub(super) fn run_with_shadows(
        &mut self,
        code: &Code,
        bus: &mut impl Bus,
        until_cycle: u64,
        steps: bool,
    ) -> Option<Stop> {
        let mut shadows = self.shadows.take().expect("it keeps shadows");
        let stop = loop {
            let Some(op) = code.op(self.index) else { break Stop::Illegal(None) };
            let (site, operands) = (self.site(), [op.first, op.second].map(|it| self.registers[it as usize]));
            let (access, address) = (access_of(op.opcode), operands[0].wrapping_add(op.immediate as u64));
            // A bad address can end the launch, so it is reported first, and only once.
            if access.is_some() || op.opcode == Jalr {
                let base = std::mem::take(&mut shadows.registers[op.first as usize]);
                if base.undefined != 0 {
                    bus.follow(Consequence::Address, base, site);
                } else if base.excess != 0 {
                    bus.follow(Consequence::Wraps(address), base, site);
                }
            }
            let stop = self.interpret::<true>(code, bus, until_cycle);
            if let Some(stop) = stop.filter(|&stop| stop != Stop::Limit) {
                break stop;
            }
            let stored = shadows.registers[op.second as usize];
            shadows.registers[op.destination as usize] = match access {
                Some((bytes, true)) => {
                    let stored = Shadow { undefined: stored.undefined & u64::MAX >> (64 - 8 * bytes), ..stored };
                    if may_be_private(address) {
                        shadows.store(unmarked(address), bytes, stored);
                    } else if stored.undefined != 0 {
                        bus.follow(Consequence::Stored(address, bytes), stored, site);
                    }
                    Shadow::default()
                }
                Some((bytes, false)) => {
                    let is_private = may_be_private(address);
                    let loaded = if is_private { shadows.load(unmarked(address), bytes) } else { bus.loaded_shadow() };
                    let unused = if matches!(op.opcode, Lb | Lh | Lw) { 64 - 8 * bytes } else { 0 };
                    Shadow { undefined: ((loaded.undefined as i64) << unused >> unused) as u64, ..loaded }
                }
                None if matches!(op.opcode, Beq | Bne | Blt | Bge | Bltu | Bgeu) => {
                    let (decider, undefined) = shadows.merged(op);
                    let differs = (operands[0] ^ operands[1]) & !undefined != 0;
                    if undefined != 0 && !(differs && matches!(op.opcode, Beq | Bne)) {
                        bus.follow(Consequence::Branch, decider, site);
                    }
                    Shadow::default()
                }
                None if probe::kind_of(op.word) == Some(ProbeKind::Tolerated) => {
                    shadows.registers[usize::from(probe::registers_of(op.word)[0])] = Shadow::default();
                    Shadow::default()
                }
                None => shadows.result(op, operands, self.registers[op.destination as usize]),
            };
            if let Some(stop) = stop {
                break stop;
            } else if steps {
                self.shadows = Some(shadows);
                return None;
            }
        };
        let is_clear = |shadow: &Shadow| shadow.undefined == 0;
        let is_idle = shadows.private.is_empty() && shadows.registers[..DISCARD as usize].iter().all(is_clear);
        // A load that was put off may be the one that they were started for.
        self.shadows = (shadows.follows_wraps || !is_idle || stop == Stop::Blocked).then_some(shadows);
        Some(stop)
    }
}

impl Shadows {
    fn store(&mut self, address: u64, bytes: u8, value: Shadow) {
        for byte in 0..u64::from(bytes) {
            let excess = if byte == 0 && bytes >= 4 { value.excess } else { 0 };
            match value.undefined >> (8 * byte) & 0xff {
                0 if excess == 0 => self.private.remove(&(address + byte)),
                undefined => self.private.insert(address + byte, Shadow { undefined, excess, ..value }),
            };
        }
    }

    fn load(&self, address: u64, bytes: u8) -> Shadow {
        let parts = (0..u64::from(bytes)).filter_map(|byte| Some((byte, self.private.get(&(address + byte))?)));
        parts.fold(Shadow::default(), |all, (byte, part)| Shadow {
            undefined: all.undefined | part.undefined << (8 * byte),
            excess: if byte == 0 && bytes >= 4 { part.excess } else { all.excess },
            ..*part
        })
    }

    /// The source of `op` that is to blame, and the bits that are undefined in any.
    fn merged(&self, op: &MicroOp) -> (Shadow, u64) {
        let is_fused = matches!(op.opcode, Fmadd | Fmsub | Fnmsub | Fnmadd);
        let third = if is_fused { FIRST_FLOAT + field(op.word, 27, 5) as u8 } else { 0 };
        let sources = [op.first, op.second, third].map(|register| self.registers[register as usize]);
        let blamed = sources.into_iter().find(|source| source.undefined != 0).unwrap_or_default();
        (blamed, sources.iter().fold(0, |all, source| all | source.undefined))
    }

    fn result(&self, op: &MicroOp, operands: [u64; 2], result: u64) -> Shadow {
        let sources = [op.first, op.second].map(|register| self.registers[register as usize]);
        let exact = if self.follows_wraps { unwrapped(op, operands, sources.map(|it| it.excess)) } else { None };
        let (blamed, any) = self.merged(op);
        let is_move = match op.opcode {
            Addi | Addiw => op.immediate == 0,
            Fsgnj => op.first == op.second,
            opcode => matches!(opcode, FmvToInteger | FmvFromInteger | SextB | SextH | ZextH | Andi | Or | Slli | Srli),
        };
        Shadow {
            undefined: if any == 0 { 0 } else { undefined_bits(op, operands, sources.map(|it| it.undefined), is_move) },
            is_computed: blamed.is_computed || !is_move,
            excess: exact.map_or(0, |exact| exact.wrapping_sub(result as i64)),
            origin: blamed.origin,
        }
    }
}

/// The undefined bits of the result, given those of the operands, of which there are some.
fn undefined_bits(op: &MicroOp, [a, b]: [u64; 2], [left, right]: [u64; 2], is_move: bool) -> u64 {
    let is_immediate = matches!(op.opcode, Andi | Ori | Slli | Slliw | SlliUw | Srli | Srliw | Srai | Sraiw);
    let b = if is_immediate { op.immediate as u64 } else { b };
    // A carry goes only upward.
    let upward = |bits: u64| bits | bits.wrapping_neg();
    let and = |a: u64, b: u64| left & right | left & b | right & a;
    match op.opcode {
        And | Andi => and(a, b),
        Andn => and(a, !b),
        Or | Ori => and(!a, !b),
        Orn => and(!a, b),
        Xor | Xori | Xnor => left | right,
        Sll | Slli if right == 0 => left.wrapping_shl(b as u32),
        Sllw | Slliw if right == 0 => word((left as u32).wrapping_shl(b as u32)),
        SlliUw => low(left).wrapping_shl(b as u32),
        Srl | Srli if right == 0 => left.wrapping_shr(b as u32),
        Srlw | Srliw if right == 0 => word((left as u32).wrapping_shr(b as u32)),
        Sra | Srai if right == 0 => (left as i64).wrapping_shr(b as u32) as u64,
        Sraw | Sraiw if right == 0 => (left as i32).wrapping_shr(b as u32) as u64,
        SextB => left as i8 as u64,
        SextH => left as i16 as u64,
        ZextH => left as u16 as u64,
        Addiw if is_move => word(left as u32),
        _ if is_move => left,
        AddUw if op.second == 0 => low(left),
        Add | Addi | Sub | Mul | Sh1add | Sh2add | Sh3add => upward(left | right),
        AddUw | Sh1addUw | Sh2addUw | Sh3addUw => upward(low(left) | right),
        Addw | Addiw | Subw | Mulw => word(upward(left | right) as u32),
        // This is how a test for zero is written.
        Sltiu if op.immediate == 1 && a & !left != 0 => 0,
        Sltu if op.first == 0 && b & !right != 0 => 0,
        Slt | Slti | Sltu | Sltiu | Fle | Flt | Feq => 1,
        _ => u64::MAX,
    }
}

/// The result of an instruction that offsets are computed with, if nothing were cut to 32 bits.
fn unwrapped(op: &MicroOp, operands: [u64; 2], excesses: [i64; 2]) -> Option<i64> {
    let [a, b] = [0, 1].map(|index| (operands[index] as i64).wrapping_add(excesses[index]));
    // A register holds an unsigned word from 2^31 on as a negative number.
    let unsigned = if a < 0 { low(operands[0]) as i64 } else { a };
    let (term, shift, other) = match op.opcode {
        Add | Addw => (a, 0, b),
        Addi | Addiw => (a, 0, op.immediate.into()),
        Sub | Subw => (a, 0, b.wrapping_neg()),
        Mul | Mulw => (a.wrapping_mul(b), 0, 0),
        Slli | Slliw if op.immediate < 32 => (a, op.immediate, 0),
        SlliUw => (unsigned, op.immediate, 0),
        AddUw => (unsigned, 0, b),
        Sh1add | Sh2add | Sh3add => (a, field(op.word, 13, 2) as i32, b),
        Sh1addUw | Sh2addUw | Sh3addUw => (unsigned, field(op.word, 13, 2) as i32, b),
        // This is how a tensor marks its address.
        Or if operands[0] & operands[1] == 0 => (a, 0, b),
        _ => return None,
    };
    Some(term.wrapping_shl(shift as u32).wrapping_add(other))
}
