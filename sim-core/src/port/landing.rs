//! Long DMA stores whose bytes have yet to be copied into GM.
//!
//! The port has judged them in order, and their ranges are disjoint. So threads can copy them side by side, at any time
//! before something looks at memory.

use sim_cache::GlobalMemory;

use super::request::StoreData;

/// A shorter store is copied at once. It is also too long for the checker to keep its values.
const LEAST_BYTES: usize = 4096;

#[derive(Debug, Default)]
pub(super) struct Landings {
    /// By address. Each is the address, the length and a buffer that starts with the bytes.
    stores: Vec<(u64, usize, Vec<u8>)>,
    spare: Vec<Vec<u8>>,
}

impl Clone for Landings {
    /// Without the spare buffers, so that snapshots of a device stay small.
    fn clone(&self) -> Self {
        Self { stores: self.stores.clone(), spare: Vec::new() }
    }
}

impl Landings {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.stores.is_empty()
    }

    pub fn bytes(&self) -> usize {
        self.stores.iter().map(|store| store.1).sum()
    }

    /// The place of `store` among them, if it can wait too.
    #[inline]
    pub fn place_of(&self, store: &StoreData, memory: &GlobalMemory) -> Option<usize> {
        let &[(address, length @ LEAST_BYTES..)] = &store.pieces[..] else { return None };
        let (end, place) = (address + length as u64, self.stores.partition_point(|it| it.0 + it.1 as u64 <= address));
        let is_apart = self.stores.get(place).is_none_or(|next| end <= next.0);
        let is_inside = memory.allocation(address).is_some_and(|buffer| end <= buffer.end());
        (is_apart && is_inside && store.atomic.is_none()).then_some(place)
    }

    /// Takes the bytes of `store`, which has that `place`.
    pub fn add(&mut self, place: usize, store: &mut StoreData) {
        let (bytes, (address, length)) =
            (std::mem::replace(&mut store.bytes, self.spare.pop().unwrap_or_default()), store.pieces[0]);
        self.stores.insert(place, (address, length, bytes));
    }

    /// Has `copy` carry them all out. It is given where each goes, and its bytes.
    pub fn land(&mut self, memory: &mut GlobalMemory, copy: impl FnOnce(Vec<(&mut [u8], &[u8])>)) {
        let places = memory.disjoint_mut(self.stores.iter().map(|store| (store.0, store.1)));
        copy(places.into_iter().zip(self.stores.iter().map(|(_, length, bytes)| &bytes[..*length])).collect());
        self.spare.extend(self.stores.drain(..).map(|store| store.2));
    }
}
