//! Probes: instructions by which the headers tell the checker what a call was given.
//!
//! A probe reads any three registers and changes nothing. It takes no time, and neither does an instruction whose result
//! only probes use, so a kernel's cycles are those that it would have without its checks.

use rustc_hash::FxHashMap;

use super::decode::{decode, field};
use super::opcode::Format;
use crate::ElementType;
use crate::table::{self, OPERAND_REGISTERS, Packer};

/// The major opcode of every probe, RISC-V's custom-1.
const OPCODE: u32 = 0x2b;

macro_rules! probes {
    ($($(#[$doc:meta])* $name:ident = $number:literal),* $(,)?) => {
        /// What a probe tells, with the meaning of its three values. The numbers are permanent.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum ProbeKind {
            $($(#[$doc])* $name = $number,)*
        }

        impl ProbeKind {
            /// Every kind, by number.
            pub const ALL: &[Self] = &[$(Self::$name),*];
        }
    };
}

probes! {
    /// The rule that the program states for this place is broken unless the first is 0. Its text quotes the others.
    Rule = 0,
    /// A tensor is about to be an operand: its address, its end, and its buffer.
    Operand = 1,
    /// The same for an element that is about to be loaded.
    Load = 2,
    /// The same for an element that is about to be stored.
    Store = 3,
    /// A pool gives out buffers: their address, the bytes of each, and their number.
    PoolBuffer = 4,
    /// The `TPipe` at this address begins its life.
    PipeOpened = 5,
    /// It ends it.
    PipeClosed = 6,
    /// On the chip, this call keeps temporaries at this address, in so many bytes; if 0, it needs none.
    Reserve = 7,
    /// The first value is narrowed to the second, which has no sign. The text has the flow that it enters, its bits,
    /// and whether it serves one call only.
    Narrowed = 8,
    /// The first value becomes an operand. The text has the flow that it leaves, and the operand's name.
    Delivered = 9,
    /// As `Rule`, for one that does not hold in counter mode.
    MaskRule = 10,
    /// The first counts as defined from here on, since the library copes with any value in it.
    Tolerated = 11,
    /// What follows is done for the call at this address of the vector cores' program; with 0, that has ended.
    Serves = 12,
}

/// A probe with its values.
#[derive(Clone, Copy, Debug)]
pub struct Probe {
    /// What it tells.
    pub kind: ProbeKind,
    /// For a tensor, the last is 0 or its buffer's offset, with the buffer's size in the high half.
    pub values: [u64; 3],
    /// Its instruction.
    pub word: u32,
}

impl Probe {
    /// Where a buffer's record has its offset and size. `aicsim/memory/buffer.h` has the same layout.
    pub(super) const EXTENT_IN_RECORD: u64 = 16;

    /// The type of a tensor's elements.
    pub fn element(&self) -> Option<ElementType> {
        ElementType::ALL.get((field(self.word, 12, 3) | field(self.word, 25, 2) << 3) as usize).copied()
    }
}

/// The kind of `word`, if it is a probe.
#[inline(always)]
pub(super) fn kind_of(word: u32) -> Option<ProbeKind> {
    ProbeKind::ALL.get(field(word, 7, 5) as usize).copied().filter(|_| word & 0x7f == OPCODE)
}

/// The registers that the probe `word` reads.
#[inline(always)]
pub(super) fn registers_of(word: u32) -> [u8; 3] {
    [15, 20, 27].map(|low| field(word, low, 5) as u8)
}

/// One bit for each register.
type Registers = u64;

/// What a function's caller can use: `ra`, `sp`, the results and the saved registers, of both register files.
const AT_RETURN: Registers = 0x0ffc_0f00_0ffc_0f06;

/// An instruction as liveness sees it.
#[derive(Clone, Copy, Default)]
struct Node {
    reads: Registers,
    writes: Registers,
    is_probe: bool,
    /// Whether its result is all that it is there for.
    is_pure: bool,
    falls_through: bool,
    /// The offset from the stack pointer that it loads from or stores to.
    slot: Option<i32>,
    target: Option<usize>,
}

fn set_of(registers: impl IntoIterator<Item = u8>) -> Registers {
    registers.into_iter().fold(0, |set, register| set | 1 << register) & !1
}

fn node(word: u32, index: usize) -> Node {
    let plain = Node { falls_through: true, ..Node::default() };
    if kind_of(word).is_some() {
        return Node { reads: set_of(registers_of(word)), is_probe: true, ..plain };
    } else if let Some(entry) = table::number_of(word).and_then(table::entry) {
        let mut packer = Packer::default();
        let slots = entry.fields.iter().flat_map(|field| field.kind.widths()).map(|width| packer.place(width));
        return Node { reads: set_of(slots.map(|slot| OPERAND_REGISTERS[slot.register])), ..plain };
    }
    let Some(decoded) = decode(word) else { return Node::default() };
    let (reads, writes) = (set_of(decoded.sources.into_iter().flatten()), set_of(decoded.destination));
    let target = index.checked_add_signed(decoded.immediate as isize / 4);
    match decoded.row.format {
        Format::Branch => Node { reads, target, ..plain },
        Format::Jump => Node { target, falls_through: writes != 0, ..plain },
        Format::JumpRegister if writes == 0 && reads == set_of([super::RA]) => {
            Node { reads: AT_RETURN, ..Node::default() }
        }
        Format::JumpRegister => Node { reads: Registers::MAX, ..plain },
        Format::Csr | Format::CsrImmediate => Node { reads, writes, ..plain },
        Format::Load | Format::Store if decoded.sources[0] == Some(super::SP) => {
            Node { reads, writes, is_pure: writes != 0, slot: Some(decoded.immediate), ..plain }
        }
        _ => Node { reads, writes, is_pure: writes != 0, ..plain },
    }
}

/// The registers that are live after each node, where a node that `is_idle` with those reads nothing.
fn live_after(nodes: &[Node], is_idle: impl Fn(usize, Registers) -> bool) -> Vec<Registers> {
    let (mut before, mut after) = (vec![0; nodes.len() + 1], vec![0; nodes.len()]);
    let mut is_changed = true;
    while std::mem::take(&mut is_changed) {
        for (index, node) in nodes.iter().enumerate().rev() {
            let at_target = node.target.and_then(|target| before.get(target)).unwrap_or(&0);
            after[index] = at_target | if node.falls_through { before[index + 1] } else { 0 };
            let live = after[index] & !node.writes | if is_idle(index, after[index]) { 0 } else { node.reads };
            is_changed |= std::mem::replace(&mut before[index], live) != live;
        }
    }
    after
}

/// For each word of `code`, whether it is a probe or serves only probes. This is the analysis of faint variables.
pub fn free_words(code: &[u32]) -> Vec<bool> {
    if !code.iter().any(|&word| kind_of(word).is_some()) {
        return vec![false; code.len()];
    }
    let mut nodes: Vec<_> = code.iter().enumerate().map(|(index, &word)| node(word, index)).collect();
    // A result that nothing at all uses is there for its effect, as that of a volatile load is.
    let used = live_after(&nodes, |_, _| false);
    loop {
        let is_free = |index: usize, needed: Registers| {
            let Node { writes, is_probe, is_pure, .. } = nodes[index];
            is_probe || is_pure && used[index] & writes != 0 && needed & writes == 0
        };
        let needed = live_after(&nodes, is_free).into_iter().enumerate();
        let free = Vec::from_iter(needed.map(|(index, needed)| is_free(index, needed)));
        let spills = idle_spills(code, &nodes, &free);
        if spills.is_empty() {
            return free;
        }
        spills.into_iter().for_each(|index| nodes[index].is_probe = true);
    }
}

/// The stores that are not `free` yet, to stack slots that only free loads read.
fn idle_spills(code: &[u32], nodes: &[Node], free: &[bool]) -> Vec<usize> {
    let opens_frame = |word| decode(word).is_some_and(|it| it.destination == Some(super::SP) && it.immediate < 0);
    let frames = code.iter().scan(0, |frame, &word| {
        *frame += u32::from(opens_frame(word));
        Some(*frame)
    });
    let slots = frames.zip(nodes).enumerate().filter_map(|(index, (frame, node))| Some((index, (frame, node.slot?))));
    let (loads, stores): (Vec<_>, Vec<_>) = slots.partition(|&(index, _)| nodes[index].writes != 0);
    let mut is_idle = FxHashMap::default();
    loads.into_iter().for_each(|(index, slot)| *is_idle.entry(slot).or_insert(true) &= free[index]);
    stores
        .into_iter()
        .filter(|(index, slot)| !free[*index] && is_idle.get(slot) == Some(&true))
        .map(|it| it.0)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::super::Opcode::*;
    use super::super::encode;
    use super::*;

    #[test]
    fn only_what_serves_probes_alone_is_free() {
        let probe = |register: u32| OPCODE | register << 15;
        let words = [
            (encode(Ld, 5, [2, 0], 0), false),
            (encode(Addi, 6, [5, 0], 1), true),
            (encode(Sltu, 7, [6, 5], 0), true),
            (probe(7), true),
            (encode(Addi, 28, [28, 0], 8), true),
            (probe(28), true),
            (encode(Lw, 29, [5, 0], 0), false),
            (encode(Addi, 5, [5, 0], -1), false),
            (encode(Bne, 0, [5, 0], -28), false),
            (encode(Addi, 6, [5, 0], 2), true),
            (encode(Sd, 0, [2, 6], 8), true),
            (encode(Sd, 0, [2, 5], 16), false),
            (encode(Ld, 7, [2, 0], 8), true),
            (probe(7), true),
            (encode(Jalr, 0, [1, 0], 0), false),
        ];
        assert_eq!(free_words(&words.map(|it| it.0)), words.map(|it| it.1));
    }
}
