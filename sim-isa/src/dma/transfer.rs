//! The one shape that every copy has: equal bursts, evenly spaced at both ends.

use super::table::{ExactStore, PaddedLoad};
use crate::encoding::Address;
use crate::plan::{Access, Plan, Usage, Work};
use crate::{ElementType, Fault, Memories, Memory};

const BLOCK_BYTES: usize = 32;
const MAX_BURSTS: u16 = 4095;
const MAX_BURST_BYTES: u32 = (1 << 21) - 1;

/// Where the bursts lie at one end of a copy.
#[derive(Clone, Copy)]
struct Endpoint {
    address: Address,
    stride: usize,
}

/// The bytes written around each burst.
#[derive(Clone, Copy, Default)]
struct Padding {
    left: usize,
    right: usize,
    element_bytes: usize,
    filler: Filler,
}

#[derive(Clone, Copy, Default)]
enum Filler {
    /// The kernel set this value.
    Chosen(u32),
    /// The kernel asked for no padding, and the last block repeats the burst's first element.
    FirstElement,
    /// The kernel asked for padding but set no value.
    #[default]
    Unset,
}

/// A copy, with every size in bytes.
pub(super) struct Transfer {
    to: Endpoint,
    from: Endpoint,
    bursts: usize,
    bytes: usize,
    padding: Padding,
    gm_alignment: u16,
}

impl Transfer {
    /// A copy of whole blocks. Each end is an address and the gap between its bursts.
    #[inline]
    pub fn of_blocks(
        to: (Address, u16),
        from: (Address, u16),
        bursts: u16,
        blocks: u16,
        element: ElementType,
    ) -> Result<Self, Fault> {
        let bytes = usize::from(blocks) * BLOCK_BYTES;
        let end = |(address, gap): (Address, u16)| Endpoint { address, stride: bytes + usize::from(gap) * BLOCK_BYTES };
        Ok(Self { gm_alignment: element.bytes() as u16, ..Self::new(end(to), end(from), bursts, bytes as u32)? })
    }

    pub fn of_padded_load(load: PaddedLoad, element_bytes: usize, pad_value: Option<u32>) -> Result<Self, Fault> {
        let side = |operand, elements: u8| match usize::from(elements) * element_bytes {
            bytes @ 0..=BLOCK_BYTES => Ok(bytes),
            _ => Err(Fault::BadOperand { operand, value: elements.into(), allowed: "at most 32 bytes of elements" }),
        };
        let (left, right) = (side("leftPadding", load.left_padding)?, side("rightPadding", load.right_padding)?);
        let bytes = load.length as usize;
        let row = (left + bytes + right).next_multiple_of(BLOCK_BYTES);
        let filler =
            if left + right == 0 { Filler::FirstElement } else { pad_value.map_or(Filler::Unset, Filler::Chosen) };
        let to = Endpoint { address: load.dst.address, stride: row + load.dst_gap as usize * BLOCK_BYTES };
        let from = Endpoint { address: load.src.address, stride: bytes + load.src_gap as usize };
        let padding = Padding { left, right: row - left - bytes, element_bytes, filler };
        Ok(Self { padding, ..Self::new(to, from, load.bursts, load.length)? })
    }

    pub fn of_exact_store(store: ExactStore) -> Result<Self, Fault> {
        let bytes = store.length as usize;
        let row = bytes.next_multiple_of(BLOCK_BYTES);
        let to = Endpoint { address: store.dst.address, stride: bytes + store.dst_gap as usize };
        let from = Endpoint { address: store.src.address, stride: row + store.src_gap as usize * BLOCK_BYTES };
        Self::new(to, from, store.bursts, store.length)
    }

    #[inline]
    fn new(to: Endpoint, from: Endpoint, bursts: u16, bytes: u32) -> Result<Self, Fault> {
        if bursts > MAX_BURSTS {
            return Err(Fault::BadOperand { operand: "blockCount", value: bursts.into(), allowed: "0 to 4095" });
        }
        if bytes > MAX_BURST_BYTES {
            return Err(Fault::BadOperand { operand: "blockLen", value: bytes.into(), allowed: "0 to 2097151" });
        }
        // Bursts of no length are not even padded.
        let bursts = if bytes == 0 { 0 } else { bursts.into() };
        Ok(Self { to, from, bursts, bytes: bytes as usize, padding: Padding::default(), gm_alignment: 1 })
    }

    #[inline]
    pub fn plan(&self, plan: &mut Plan) {
        if self.bursts == 0 {
            return;
        }
        let Padding { left, right, filler, .. } = self.padding;
        plan.touch(self.access(self.from, Usage::Read, 0, self.bytes));
        if !matches!(filler, Filler::Unset) {
            plan.touch(self.access(self.to, Usage::Write, 0, left + self.bytes + right));
        } else {
            plan.touch(self.access(self.to, Usage::Write, left, self.bytes));
            plan.touch(self.access(self.to, Usage::WriteArbitrary, 0, left));
            plan.touch(self.access(self.to, Usage::WriteArbitrary, left + self.bytes, right));
        }
        plan.work = Work::Transfer {
            from: self.from.address.memory,
            to: self.to.address.memory,
            bytes: (self.bursts * self.bytes) as u64,
            bursts: self.bursts as u64,
            reshapes: false,
        };
    }

    #[inline]
    fn access(&self, end: Endpoint, usage: Usage, skip: usize, bytes: usize) -> Access {
        let access = Access::new(end.address, usage, bytes as u64).skipping(skip as u64);
        let access = if self.bursts > 1 { access.repeated(self.bursts as u64, end.stride as u64) } else { access };
        if end.address.memory == Memory::Gm { access.aligned_to(self.gm_alignment) } else { access }
    }

    #[inline]
    pub fn execute(&self, memories: &mut Memories) {
        if self.bursts == 0 {
            return;
        }
        let ub = memories.local.get_mut(Memory::Ub);
        let (to, from) = (self.to.address.offset as usize, self.from.address.offset as usize);
        // Bursts that touch at both ends move as one.
        let joined = self.to.stride == self.bytes && self.from.stride == self.bytes;
        let (bursts, bytes) = if joined { (1, self.bursts * self.bytes) } else { (self.bursts, self.bytes) };
        let starts = (0..bursts).map(|burst| (to + burst * self.to.stride, from + burst * self.from.stride));
        if self.from.address.memory == Memory::Gm {
            let span = memories.global.read(from as u64, (bursts - 1) * self.from.stride + bytes);
            starts.for_each(|(to, start)| self.padding.surround(&span[start - from..][..bytes], &mut ub[to..]));
        } else if self.to.address.memory == Memory::Gm {
            starts.for_each(|(to, from)| memories.global.write(to as u64, bytes).copy_from_slice(&ub[from..][..bytes]));
        } else {
            starts.for_each(|(to, from)| ub.copy_within(from..from + bytes, to));
        }
    }
}

impl Padding {
    /// Writes `burst` and its padding at the start of `row`.
    #[inline]
    fn surround(&self, burst: &[u8], row: &mut [u8]) {
        let end = self.left + burst.len();
        row[self.left..end].copy_from_slice(burst);
        let element = match self.filler {
            Filler::Chosen(value) => value.to_le_bytes(),
            Filler::FirstElement => std::array::from_fn(|byte| burst.get(byte).copied().unwrap_or(0)),
            Filler::Unset => [0; 4],
        };
        for offset in (0..self.left).chain(end..end + self.right) {
            row[offset] = element[offset & (self.element_bytes - 1)];
        }
    }
}
