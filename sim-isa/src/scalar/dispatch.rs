//! Finds the handler of an instruction, or of two that are fused.
//!
//! The code is threaded (Bell, 1973): each handler ends by calling the next one. An optimised build makes those calls
//! jumps, which the host predicts far better than one jump that all instructions share. The commonest integer
//! instructions also have a handler for each common successor, and go straight on to that.

use super::code::Cursor;
use super::hart::{Bus, Hart};
use super::meaning::handler_of;
use super::opcode::Opcode::{self, *};

/// Carries out an instruction and those that follow it, and returns the index of the one that it has come to.
///
/// Meanwhile the hart's counters are kept relative to the position in the code, so only jumps, stalls and probes change them.
pub(super) type Handler<B> = fn(&mut Hart, &mut B, Cursor) -> u32;

/// In place of the number of a successor's opcode, if that is not known.
pub(super) const ANY: usize = usize::MAX;

macro_rules! pairs {
    (firsts: $($first:ident)*; seconds: $($second:ident)*) => {
        const FIRSTS: &[Opcode] = &[$($first),*];
        const SECONDS: &[Opcode] = &[$($first,)* $($second),*];

        /// For each of [`SECONDS`], the handlers of [`FIRSTS`].
        const fn fused<B: Bus>() -> [[Handler<B>; FIRSTS.len()]; SECONDS.len()] {
            [$(row::<B, { $first as usize }, _>(FIRSTS),)* $(row::<B, { $second as usize }, _>(FIRSTS)),*]
        }
    };
}

pairs! {
    firsts: Lui Add Addi Addw Addiw AddUw Sub Sh1add Sh2add And Andi Or Xor Slli Slliw Srli Srliw Mul;
    seconds: Lw Ld Sw Sd Beq Bne Bltu Bgeu Custom RuleProbe OperandProbe LoadProbe StoreProbe
}

const fn row<B: Bus, const NEXT: usize, const N: usize>(opcodes: &[Opcode]) -> [Handler<B>; N] {
    let (mut row, mut index) = ([handler_of::<B, ANY>(Illegal); N], 0);
    while index < opcodes.len() {
        row[index] = handler_of::<B, NEXT>(opcodes[index]);
        index += 1;
    }
    row
}

const ENTRIES: usize = Opcode::ALL.len() + FIRSTS.len() * SECONDS.len();

/// The place of a handler in the table, where those of single instructions come first.
#[derive(Clone, Copy, Debug)]
pub(super) struct Entry(u16);

impl Entry {
    #[inline(always)]
    pub fn single(opcode: Opcode) -> Self {
        Self(opcode as u16)
    }

    /// For `first`, where `second` follows it.
    pub fn pair(first: Opcode, second: Opcode) -> Self {
        let place = |list: &[Opcode], opcode| list.iter().position(|&it| it == opcode);
        let fused = |(first, second)| Self((Opcode::ALL.len() + second * FIRSTS.len() + first) as u16);
        place(FIRSTS, first).zip(place(SECONDS, second)).map_or(Self::single(first), fused)
    }

    #[inline(always)]
    pub fn handler<B: Bus>(self) -> Handler<B> {
        let table = &const {
            let (mut table, fused) = (row::<B, ANY, ENTRIES>(Opcode::ALL), fused::<B>());
            table.split_at_mut(Opcode::ALL.len()).1.copy_from_slice(fused.as_flattened());
            table
        };
        // SAFETY: both ways to make an entry give less than `ENTRIES`.
        unsafe { *table.get_unchecked(usize::from(self.0)) }
    }
}
