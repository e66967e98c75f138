//! A load or store of the scalar unit.

use sim_cache::Region;
use sim_isa::Site;
use sim_isa::address::{TENSOR_MARK, unmarked};

#[derive(Clone, Copy)]
pub(super) struct ScalarAccess {
    /// Without marks.
    pub address: u64,
    pub bytes: u8,
    pub writes: bool,
    pub from_tensor: bool,
    pub site: Site,
    pub cycle: u64,
}

impl ScalarAccess {
    #[inline]
    pub fn new(address: u64, bytes: u8, writes: bool, site: Site, cycle: u64) -> Self {
        Self { address: unmarked(address), bytes, writes, from_tensor: address & TENSOR_MARK != 0, site, cycle }
    }

    #[inline]
    pub fn region(&self) -> Region {
        Region::new(self.address, self.bytes.into())
    }
}
