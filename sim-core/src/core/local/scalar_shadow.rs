//! The scalar unit's latest load from and store to each block of UB. A race with an earlier epoch's access to other
//! bytes of the same block is missed.

use sim_cache::Region;
use sim_cache::order::{Clock, SCALAR_LANE};
use sim_isa::Site;

use crate::core::order::{Order, TENSOR_LANE};
use crate::core::scalar_access::ScalarAccess;

const BLOCK_BYTES: u64 = 32;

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

#[derive(Clone, Debug, Default)]
pub(super) struct ScalarShadow {
    /// For each block, loads and then stores.
    marks: Vec<[Mark; 2]>,
    /// The last epoch with an access through a raw pointer, and through a tensor.
    latest: [u32; 2],
}

fn is_known(clock: &Clock, from_tensor: bool, epoch: u32) -> bool {
    clock.0[if from_tensor { TENSOR_LANE } else { SCALAR_LANE }] >= epoch
}

impl ScalarShadow {
    /// The few bytes by which an unaligned access enters a second block are left out.
    #[inline]
    pub fn note(&mut self, access: &ScalarAccess, order: &Order) {
        let (block, epoch) = ((access.address / BLOCK_BYTES) as usize, order.epoch());
        if block >= self.marks.len() {
            self.marks.resize(block + 1, Default::default());
        }
        let mark = &mut self.marks[block][usize::from(access.writes)];
        let earlier = if mark.epoch == epoch { mark.bytes } else { 0 };
        let bytes = earlier | ((1 << access.bytes) - 1) << (access.address % BLOCK_BYTES);
        *mark = Mark { epoch, bytes, site: access.site, position: order.position, from_tensor: access.from_tensor };
        self.latest[usize::from(access.from_tensor)] = epoch;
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
                    let mark = self.marks[block as usize][usize::from(store)];
                    let gm = mark.bytes & covered as u32;
                    let races = gm != 0 && !is_known(clock, mark.from_tensor, mark.epoch);
                    races.then(|| (mark, base + u64::from(gm.trailing_zeros()), store))
                })
            })
        })
    }
}
