//! The scalar unit's latest load from and store to each byte of UB, kept by blocks.

use std::ops::Range;

use sim_cache::Region;
use sim_cache::order::{Clock, SCALAR_LANE};
use sim_isa::Site;

use crate::core::order::{Order, TENSOR_LANE};
use crate::core::scalar_access::ScalarAccess;

const BLOCK_BYTES: u64 = 32;
/// By how many blocks a full run can grow at each end, in one look.
const MOST_GROWTH: usize = 16;

/// The accesses of one epoch to one block.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Mark {
    epoch: u32,
    /// One bit for each byte.
    bytes: u32,
    pub site: Site,
    pub position: u64,
    from_tensor: bool,
}

/// Neighbouring blocks whose every byte has a mark of this epoch, position and way of access.
#[derive(Clone, Debug, Default)]
struct FullRun {
    made: (u32, u64, bool),
    blocks: Range<usize>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct ScalarShadow {
    /// For each block, loads and then stores.
    marks: Vec<[Mark; 2]>,
    /// Earlier marks, for the bytes that later ones do not stand for. Few loops need them.
    older: Vec<[Vec<Mark>; 2]>,
    /// The last epoch with an access through a raw pointer, and through a tensor.
    latest: [u32; 2],
    /// For loads and for stores.
    full: [FullRun; 2],
}

fn is_known(clock: &Clock, from_tensor: bool, epoch: u32) -> bool {
    clock.0[if from_tensor { TENSOR_LANE } else { SCALAR_LANE }] >= epoch
}

impl ScalarShadow {
    #[inline]
    pub fn note(&mut self, access: &ScalarAccess, order: &Order) {
        let block = (access.address / BLOCK_BYTES) as usize;
        let bytes = ((1u64 << access.bytes) - 1) << (access.address % BLOCK_BYTES);
        self.mark(block, bytes as u32, access, order);
        if bytes >> BLOCK_BYTES != 0 {
            self.mark(block + 1, (bytes >> BLOCK_BYTES) as u32, access, order);
        }
        self.latest[usize::from(access.from_tensor)] = order.epoch();
    }

    /// The same if its block has had such an access in this epoch. Says whether it has.
    #[inline(always)]
    pub fn note_again(&mut self, access: &ScalarAccess, order: &Order) -> bool {
        let bytes = u32::try_from(((1u64 << access.bytes) - 1) << (access.address % BLOCK_BYTES));
        let (Ok(bytes), Some(marks)) = (bytes, self.marks.get_mut((access.address / BLOCK_BYTES) as usize)) else {
            return false;
        };
        let mark = &mut marks[usize::from(access.writes)];
        let is_again = mark.epoch == order.epoch() && mark.from_tensor == access.from_tensor;
        if is_again {
            (mark.bytes, mark.site, mark.position) = (mark.bytes | bytes, access.site, order.position);
        }
        is_again
    }

    /// The bytes around `access` at which more of its kind need no mark until `order` moves on, as in a loop over a table.
    #[inline]
    pub fn full_around(&mut self, access: &ScalarAccess, order: &Order) -> Range<u64> {
        let (block, side) = ((access.address / BLOCK_BYTES) as usize, usize::from(access.writes));
        let made = (order.epoch(), order.position, access.from_tensor);
        let is_full = |marks: &&[Mark; 2]| {
            let mark = &marks[side];
            mark.bytes == u32::MAX && (mark.epoch, mark.position, mark.from_tensor) == made
        };
        let run = &mut self.full[side];
        if run.made != made || run.blocks.is_empty() {
            *run = FullRun { made, blocks: block..block };
        }
        run.blocks.end += self.marks[run.blocks.end..].iter().take(MOST_GROWTH).take_while(is_full).count();
        run.blocks.start -= self.marks[..run.blocks.start].iter().rev().take(MOST_GROWTH).take_while(is_full).count();
        run.blocks.start as u64 * BLOCK_BYTES..run.blocks.end as u64 * BLOCK_BYTES
    }

    #[inline(always)]
    fn mark(&mut self, block: usize, mut bytes: u32, access: &ScalarAccess, order: &Order) {
        let (epoch, from_tensor, side) = (order.epoch(), access.from_tensor, usize::from(access.writes));
        if block >= self.marks.len() {
            self.marks.resize(block + 1, Default::default());
        }
        let old = self.marks[block][side];
        if (old.epoch, old.from_tensor) == (epoch, from_tensor) {
            bytes |= old.bytes;
        } else if !order.is_published(old.epoch) {
            self.keep(block, side, old);
        }
        self.marks[block][side] = Mark { epoch, bytes, site: access.site, position: order.position, from_tensor };
    }

    #[inline(never)]
    fn keep(&mut self, block: usize, side: usize, mark: Mark) {
        if block >= self.older.len() {
            self.older.resize(block + 1, Default::default());
        }
        let older = &mut self.older[block][side];
        // Automatic sync can order an access through a tensor, and leave an earlier one through a pointer unordered.
        older.retain_mut(|old| {
            old.bytes &= if old.from_tensor || !mark.from_tensor { !mark.bytes } else { u32::MAX };
            old.bytes != 0
        });
        older.push(mark);
    }

    /// An access to `region` of UB that `clock` does not know of, with its address and whether it is a store.
    #[inline]
    pub fn unordered(&self, region: &Region, with_loads: bool, clock: &Clock) -> Option<(Mark, u64, bool)> {
        if is_known(clock, false, self.latest[0]) && is_known(clock, true, self.latest[1]) {
            return None;
        }
        region.runs_within(0..self.marks.len() as u64 * BLOCK_BYTES).find_map(|run| {
            (run.start / BLOCK_BYTES..run.end.div_ceil(BLOCK_BYTES)).find_map(|block| {
                let base = block * BLOCK_BYTES;
                let covered = (1u64 << (run.end - base).min(BLOCK_BYTES)) - (1 << run.start.saturating_sub(base));
                [true, false].into_iter().filter(|&store| store || with_loads).find_map(|store| {
                    let (block, side) = (block as usize, usize::from(store));
                    let older = self.older.get(block).into_iter().flat_map(|older| older[side].iter().rev());
                    let races =
                        |it: &&Mark| it.bytes & covered as u32 != 0 && !is_known(clock, it.from_tensor, it.epoch);
                    let mark = *[&self.marks[block][side]].into_iter().chain(older).find(races)?;
                    Some((mark, base + u64::from((mark.bytes & covered as u32).trailing_zeros()), store))
                })
            })
        })
    }
}
