//! Where the lanes of one operand lie in UB.

use std::ops::Range;

use smallvec::SmallVec;

use super::lanes::{BLOCK_BYTES, Lanes, MAX_LANES, REPEAT_BLOCKS, first_lanes, runs};
use crate::encoding::Address;
use crate::plan::{Access, Plan, Usage, Walk};

/// One dimension of a strided access: `count` items, `stride` bytes apart.
#[derive(Clone, Copy, Debug)]
pub(super) struct Dimension {
    pub count: u64,
    pub stride: u64,
}

/// Plans the single run of `access` at every step of `inner` within every step of `outer`, in few accesses.
pub(super) fn touch_grid(plan: &mut Plan, access: Access, inner: Dimension, outer: Dimension) {
    if inner.count == 0 || outer.count == 0 {
        return;
    }
    let mut access = access;
    let mut apart = SmallVec::<[Dimension; 2]>::new();
    for steps in if inner.stride <= outer.stride { [inner, outer] } else { [outer, inner] } {
        match apart.first_mut() {
            _ if steps.count == 1 => {}
            None if steps.stride <= access.bytes => access.bytes += (steps.count - 1) * steps.stride,
            Some(rows) if rows.count * rows.stride == steps.stride => rows.count *= steps.count,
            _ => apart.push(steps),
        }
    }
    apart.sort_unstable_by_key(|steps| steps.count);
    let rows = apart.pop().unwrap_or(Dimension { count: 1, stride: access.bytes });
    let copies = apart.pop().unwrap_or(Dimension { count: 1, stride: 0 });
    for copy in 0..copies.count {
        plan.touch(access.skipping(access.skip + copy * copies.stride).repeated(rows.count, rows.stride));
    }
}

/// An operand that is walked block by block and repeat by repeat. Strides are in bytes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stream {
    pub address: Address,
    /// From the address to the first lane.
    pub skip: u32,
    /// The width of a lane, a power of two.
    pub bits: u32,
    /// How many bytes of each block hold lanes, a power of two.
    pub block_bytes: u32,
    pub block_stride: u32,
    pub repeat_stride: u32,
    pub alignment: u16,
}

impl Stream {
    /// With strides in blocks, as instructions give them.
    #[inline]
    pub fn new(address: impl Into<Address>, bits: usize, block: impl Into<u32>, repeat: impl Into<u32>) -> Self {
        let block_bytes = BLOCK_BYTES as u32;
        Self {
            address: address.into(),
            skip: 0,
            bits: bits as u32,
            block_bytes,
            block_stride: block.into() * block_bytes,
            repeat_stride: repeat.into() * block_bytes,
            alignment: BLOCK_BYTES as u16,
        }
    }

    /// The lanes of a repeat side by side, and repeats `repeat_bytes` apart.
    #[inline]
    pub fn packed(address: impl Into<Address>, bits: usize, repeat_bytes: usize) -> Self {
        Self { repeat_stride: repeat_bytes as u32, ..Self::new(address, bits, 1u8, 0u8) }
    }

    pub fn aligned_to(self, alignment: usize) -> Self {
        Self { alignment: alignment as u16, ..self }
    }

    /// The bytes that `lanes` lanes take.
    #[inline]
    pub fn bytes_of(&self, lanes: usize) -> usize {
        (lanes * self.bits as usize).div_ceil(8)
    }

    #[inline]
    fn block_lanes(&self) -> usize {
        (self.block_bytes as usize * 8) >> self.bits.ilog2()
    }

    /// The offset in UB of a repeat's first lane.
    #[inline]
    pub fn start(&self, repeat: usize) -> usize {
        self.address.offset as usize + self.skip as usize + repeat * self.repeat_stride as usize
    }

    /// From a repeat's first lane to the byte that holds `lane`, which may lie past the eighth block.
    #[inline]
    pub fn position(&self, lane: usize) -> usize {
        let packed = lane * self.bits as usize / 8;
        (packed >> self.block_bytes.ilog2()) * self.block_stride as usize + (packed & (self.block_bytes as usize - 1))
    }

    /// Whether the lanes of a repeat lie side by side.
    #[inline]
    pub fn has_no_gaps(&self) -> bool {
        self.block_stride == self.block_bytes
    }

    /// Whether all of `lanes` lie side by side from the start.
    #[inline]
    pub fn is_dense(&self, lanes: &Lanes) -> bool {
        self.has_no_gaps()
            && (lanes.repeats <= 1 || self.repeat_stride as usize == self.bytes_of(lanes.width))
            && lanes.are_leading()
    }

    #[inline]
    fn access(&self, usage: Usage, bytes: Range<usize>) -> Access {
        let skip = u64::from(self.skip) + bytes.start as u64;
        Access::new(self.address, usage, bytes.len() as u64).skipping(skip).aligned_to(self.alignment)
    }

    /// Plans exactly the bytes of `lanes`, and says how they pass through the banks.
    #[inline]
    pub fn plan(&self, lanes: &Lanes, usage: Usage, plan: &mut Plan) -> Walk {
        if self.is_dense(lanes) {
            plan.touch(self.access(usage, 0..self.bytes_of(lanes.count() as usize)));
        } else if lanes.last == lanes.mask {
            self.plan_repeats(lanes.mask, 0..lanes.repeats, usage, plan);
        } else if let Some(last) = lanes.repeats.checked_sub(1) {
            self.plan_repeats(lanes.mask, 0..last, usage, plan);
            self.plan_repeats(lanes.last, last..lanes.repeats, usage, plan);
        }
        self.walk(MAX_LANES - lanes.widest().leading_zeros() as usize)
    }

    /// Plans `repeats` rows of `count` lanes, which unlike a repeat may be longer than eight blocks.
    pub fn plan_rows(&self, count: u64, repeats: u64, usage: Usage, plan: &mut Plan) -> Walk {
        let rows = Dimension { count: repeats, stride: self.repeat_stride.into() };
        let (bytes, block_bytes) = (self.bytes_of(count as usize), self.block_bytes as usize);
        let blocks = |count| Dimension { count: count as u64, stride: self.block_stride.into() };
        if self.has_no_gaps() {
            touch_grid(plan, self.access(usage, 0..bytes), blocks(1), rows);
        } else {
            touch_grid(plan, self.access(usage, 0..block_bytes), blocks(bytes / block_bytes), rows);
            let rest = bytes / block_bytes * self.block_stride as usize;
            touch_grid(plan, self.access(usage, rest..rest + bytes % block_bytes), blocks(1), rows);
        }
        self.walk(count as usize)
    }

    #[inline]
    fn walk(&self, lanes: usize) -> Walk {
        Walk {
            start: (self.address.offset / BLOCK_BYTES as u64) as u32,
            block_stride: (self.block_stride as usize / BLOCK_BYTES) as u16,
            repeat_stride: (self.repeat_stride as usize).div_ceil(BLOCK_BYTES) as u16,
            blocks: ((self.bytes_of(lanes) + self.block_bytes as usize - 1) >> self.block_bytes.ilog2())
                .min(REPEAT_BLOCKS) as u8,
        }
    }

    /// Equal pieces at equal distances, such as every other lane, go into one access where they can.
    fn plan_repeats(&self, mask: u128, repeats: Range<u64>, usage: Usage, plan: &mut Plan) {
        let outer = Dimension { count: repeats.end - repeats.start, stride: self.repeat_stride.into() };
        let skip = (repeats.start * outer.stride) as usize;
        let pieces = self.pieces(mask);
        let mut rest = &pieces[..];
        while let [first, others @ ..] = rest {
            let stride = others.first().map_or(0, |second| second.start - first.start);
            let alike = |(index, piece): &(usize, &Range<usize>)| {
                piece.start == first.start + index * stride && piece.len() == first.len()
            };
            let count = rest.iter().enumerate().take_while(alike).count();
            let inner = Dimension { count: count as u64, stride: stride as u64 };
            touch_grid(plan, self.access(usage, skip + first.start..skip + first.end), inner, outer);
            rest = &rest[count..];
        }
    }

    /// The separate byte ranges that `mask` covers in one repeat, in rising order.
    pub fn pieces(&self, mask: u128) -> SmallVec<[Range<usize>; MAX_LANES]> {
        let block_lanes = self.block_lanes();
        let overlaid = || self.blocks(mask).fold(0, |all, (_, lanes)| all | lanes);
        let mut pieces = SmallVec::<[Range<usize>; MAX_LANES]>::new();
        for mut run in runs(if self.block_stride == 0 { overlaid() } else { mask }) {
            while !run.is_empty() {
                let end = if self.has_no_gaps() { run.end } else { run.end.min((run.start | (block_lanes - 1)) + 1) };
                let piece = self.position(run.start)..self.position(end - 1) + self.bytes_of(1);
                match pieces.last_mut() {
                    Some(previous) if piece.start <= previous.end => previous.end = piece.end,
                    _ => pieces.push(piece),
                }
                run.start = end;
            }
        }
        pieces
    }

    /// The number and the mask of each block in which `mask` enables a lane.
    #[inline]
    fn blocks(&self, mask: u128) -> impl Iterator<Item = (usize, u128)> {
        let block_lanes = self.block_lanes();
        let whole = first_lanes(block_lanes);
        std::iter::successors(Some(mask), move |rest| rest.checked_shr(block_lanes as u32).filter(|&rest| rest != 0))
            .map(move |rest| rest & whole)
            .enumerate()
            .filter(|&(_, lanes)| lanes != 0)
    }

    /// Copies the lanes of `mask` from a repeat to their places in `packed`. Other lanes become arbitrary.
    pub fn fetch(&self, ub: &[u8], repeat: usize, mask: u128, packed: &mut [u8]) {
        let source = &ub[self.start(repeat)..];
        if self.has_no_gaps() {
            let bytes = self.bytes_of(MAX_LANES - mask.leading_zeros() as usize);
            packed[..bytes].copy_from_slice(&source[..bytes]);
            return;
        }
        // Strided sources are aligned and UB is reached in whole blocks, so the whole block is there.
        let packed = packed.as_chunks_mut::<BLOCK_BYTES>().0;
        for (block, _) in self.blocks(mask) {
            packed[block].copy_from_slice(&source[block * self.block_stride as usize..][..BLOCK_BYTES]);
        }
    }

    /// Copies the lanes of `mask` from their places in `packed` to a repeat.
    pub fn store(&self, ub: &mut [u8], repeat: usize, mask: u128, packed: &[u8]) {
        let target = &mut ub[self.start(repeat)..];
        let copy = |target: &mut [u8], packed: &[u8], mask| {
            for run in runs(mask) {
                let bytes = run.start * self.bits as usize / 8..self.bytes_of(run.end);
                target[bytes.clone()].copy_from_slice(&packed[bytes]);
            }
        };
        if self.has_no_gaps() {
            return copy(target, packed, mask);
        }
        for (block, lanes) in self.blocks(mask) {
            let (to, from) = (block * self.block_stride as usize, block * self.block_bytes as usize);
            copy(&mut target[to..], &packed[from..], lanes);
        }
    }
}
