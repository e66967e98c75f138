//! Global memory: named allocations at fixed device addresses, copied only when a clone writes to them.

mod repeated;
mod storage;
mod undefined;

use std::hash::{Hash, Hasher};
use std::io;
use std::sync::{Arc, OnceLock};

use rangemap::RangeMap;
use repeated::Repeated;
use storage::{FixedMap, MAPPED_FROM, Storage};
pub use undefined::Undefined;

/// Storage starts and ends at multiples of this, so that it holds whole cache lines.
const ALIGNMENT: u64 = 512;
/// Allocations start at multiples of this, at least twice [`Allocation::OVERRUN_BYTES`] after the one before.
const SPACING: u64 = 2 << 20;

/// Why memory could not be allocated.
#[derive(Debug, thiserror::Error)]
pub enum AllocationError {
    /// The product has too little memory.
    #[error("{asked} bytes do not fit in the {free} bytes of device memory that are free")]
    DeviceFull {
        /// The size asked for.
        asked: u64,
        /// What was left.
        free: u64,
    },
    /// The host refused.
    #[error("the host cannot provide {asked} bytes: {source}")]
    Host {
        /// The size asked for.
        asked: u64,
        /// The host's reason.
        source: io::Error,
    },
}

/// One buffer.
#[derive(Clone, Debug)]
pub struct Allocation {
    name: Arc<str>,
    /// The address of the storage's first byte.
    base: u64,
    address: u64,
    bytes: u64,
    /// Every store asks whether it is shared, which this `Arc` answers without a locked instruction.
    storage: triomphe::Arc<Storage>,
    digest: OnceLock<u128>,
    /// By address.
    undefined: Arc<RangeMap<u64, Undefined>>,
    /// Whether a kernel has read any of it.
    is_read: bool,
    /// Whether anything has been stored in it since it was made.
    is_changed: bool,
    /// How many of its last bytes the allocator added.
    padding: u64,
}

impl Allocation {
    /// An access that starts or ends within this distance of a buffer is taken to have meant that buffer.
    pub const OVERRUN_BYTES: u64 = 1 << 20;

    /// The name that it was given, perhaps empty.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its first address.
    pub fn address(&self) -> u64 {
        self.address
    }

    /// Its size in bytes.
    pub fn len(&self) -> u64 {
        self.bytes
    }

    /// Whether it has no bytes.
    pub fn is_empty(&self) -> bool {
        self.bytes == 0
    }

    /// Just past its last address.
    pub fn end(&self) -> u64 {
        self.address + self.bytes
    }

    /// Its bytes.
    pub fn contents(&self) -> &[u8] {
        &self.storage.bytes()[(self.address - self.base) as usize..][..self.bytes as usize]
    }

    /// Whether anything has been stored in it since it was made.
    #[doc(hidden)]
    pub fn is_changed(&self) -> bool {
        self.is_changed
    }

    fn stored_mut(&mut self) -> &mut [u8] {
        self.digest.take();
        self.is_changed = true;
        triomphe::Arc::make_mut(&mut self.storage).bytes_mut()
    }

    /// The part of `bytes` bytes at `address` that is stored, as offsets into the storage and into those bytes.
    fn clip(&self, address: u64, bytes: usize) -> Option<(usize, std::ops::Range<usize>)> {
        let start = address.max(self.base);
        let end = address.saturating_add(bytes as u64).min(self.base + self.storage.len() as u64);
        (start < end).then(|| ((start - self.base) as usize, (start - address) as usize..(end - address) as usize))
    }
}

/// A device's global memory.
#[derive(Clone, Debug)]
pub struct GlobalMemory {
    /// Sorted by address.
    allocations: Vec<Allocation>,
    next: u64,
    used: u64,
    capacity: u64,
}

impl GlobalMemory {
    /// An empty memory of `capacity` bytes, with addresses from `base`.
    pub fn new(base: u64, capacity: u64) -> Self {
        Self { allocations: Vec::new(), next: base + SPACING, used: 0, capacity }
    }

    /// Allocates zeroed bytes on a 512-byte boundary. Addresses are never reused.
    pub fn allocate(&mut self, name: &str, bytes: u64) -> Result<u64, AllocationError> {
        self.allocate_shifted(name, bytes, 0)
    }

    /// The same with the contents that `fill` gives it, which count as no change.
    #[doc(hidden)]
    pub fn allocate_with(
        &mut self,
        name: &str,
        bytes: u64,
        fill: impl FnOnce(&mut [u8]),
    ) -> Result<u64, AllocationError> {
        let filled = |mut storage: Storage| {
            fill(&mut storage.bytes_mut()[..bytes as usize]);
            storage
        };
        self.insert(name, bytes, 0, |_, stored| Storage::new(stored).map(filled))
    }

    /// The same with copies of `element`, which is not empty.
    #[doc(hidden)]
    pub fn allocate_repeated(&mut self, name: &str, bytes: u64, element: &[u8]) -> Result<u64, AllocationError> {
        let filled = |storage| match storage {
            Storage::Mapped(map) if bytes as usize > 2 * repeated::SAMPLE_BYTES => {
                Storage::Repeated(Box::new(Repeated::new(map, bytes as usize, element)))
            }
            mut storage => {
                repeated::fill(&mut storage.bytes_mut()[..bytes as usize], element);
                storage
            }
        };
        self.insert(name, bytes, 0, |_, stored| Storage::new(stored).map(filled))
    }

    /// Allocates zeroed bytes that start `shift` bytes past a 512-byte boundary.
    pub fn allocate_shifted(&mut self, name: &str, bytes: u64, shift: u16) -> Result<u64, AllocationError> {
        self.insert(name, bytes, shift.into(), |_, stored| Storage::new(stored))
    }

    /// Allocates zeroed bytes whose device address the host can dereference too.
    pub fn allocate_host_mapped(&mut self, name: &str, bytes: u64) -> Result<u64, AllocationError> {
        // Another device in this process may hold the address already.
        const LEAP: u64 = 1 << 37;
        let mut attempts = 0;
        loop {
            match self.insert(name, bytes, 0, |base, stored| FixedMap::new(base as usize, stored).map(Storage::Fixed)) {
                Err(AllocationError::Host { source, .. })
                    if source.kind() == io::ErrorKind::AddrInUse && attempts < 256 =>
                {
                    attempts += 1;
                    self.next += LEAP;
                }
                result => return result,
            }
        }
    }

    fn insert(
        &mut self,
        name: &str,
        bytes: u64,
        shift: u64,
        make: impl FnOnce(u64, usize) -> io::Result<Storage>,
    ) -> Result<u64, AllocationError> {
        let free = self.capacity - self.used;
        if bytes > free {
            return Err(AllocationError::DeviceFull { asked: bytes, free });
        }
        let mut stored = (shift + bytes + 1).next_multiple_of(ALIGNMENT);
        if stored >= MAPPED_FROM as u64 {
            stored += Allocation::OVERRUN_BYTES;
        }
        let base = self.next;
        let storage = make(base, stored as usize).map_err(|source| AllocationError::Host { asked: bytes, source })?;
        let (address, storage) = (base + shift, triomphe::Arc::new(storage));
        let (digest, undefined, is_read) = Default::default();
        self.allocations.push(Allocation {
            name: name.into(),
            base,
            address,
            bytes,
            storage,
            digest,
            undefined,
            is_read,
            is_changed: false,
            padding: 0,
        });
        self.next = (base + stored).next_multiple_of(SPACING) + SPACING;
        self.used += bytes;
        Ok(address)
    }

    /// Frees the allocation that starts at `address`, and says whether there was one.
    pub fn free(&mut self, address: u64) -> bool {
        let found = self.allocations.binary_search_by_key(&address, Allocation::address);
        found.map(|index| self.used -= self.allocations.remove(index).bytes).is_ok()
    }

    /// The sum of the live allocations' sizes.
    pub fn used_bytes(&self) -> u64 {
        self.used
    }

    /// The live allocations, by address.
    pub fn allocations(&self) -> &[Allocation] {
        &self.allocations
    }

    /// Notes that the allocator added the last `bytes` of the allocation at `address`.
    pub fn set_padding(&mut self, address: u64, bytes: u64) {
        self.index_near(address).into_iter().for_each(|index| self.allocations[index].padding = bytes);
    }

    /// Whether `address` lies in such bytes.
    pub fn is_padding(&self, address: u64) -> bool {
        self.allocation(address).is_some_and(|it| address >= it.end().saturating_sub(it.padding))
    }

    #[inline]
    fn index_near(&self, address: u64) -> Option<usize> {
        let after = self.allocations.partition_point(|it| it.base - Allocation::OVERRUN_BYTES <= address);
        after.checked_sub(1).filter(|&index| address < self.allocations[index].end() + Allocation::OVERRUN_BYTES)
    }

    /// The allocation that holds `address` or lies just beside it.
    #[inline]
    pub fn allocation_near(&self, address: u64) -> Option<&Allocation> {
        self.index_near(address).map(|index| &self.allocations[index])
    }

    /// The allocation that holds `address`.
    pub fn allocation(&self, address: u64) -> Option<&Allocation> {
        self.allocation_near(address).filter(|it| it.address == address || (it.address..it.end()).contains(&address))
    }

    /// The `bytes` bytes at `address`, if one allocation holds them all.
    pub fn bytes(&self, address: u64, bytes: u64) -> Option<&[u8]> {
        let allocation = self.allocation_near(address)?;
        allocation.contents().get(address.checked_sub(allocation.address)? as usize..)?.get(..bytes as usize)
    }

    /// The `bytes` bytes at `address`, if one allocation holds them all. They count as defined from now on.
    pub fn bytes_mut(&mut self, address: u64, bytes: u64) -> Option<&mut [u8]> {
        self.bytes(address, bytes)?;
        self.mark(address..address + bytes, None);
        self.stored_mut(address, bytes as usize)
    }

    /// As [`bytes`](Self::bytes), but the padding around an allocation counts too.
    #[inline]
    pub fn stored(&self, address: u64, bytes: usize) -> Option<&[u8]> {
        let allocation = self.allocation_near(address)?;
        allocation.storage.get(address.checked_sub(allocation.base)? as usize, bytes)
    }

    /// Has the host start to fetch the byte at `address`.
    #[doc(hidden)]
    #[inline]
    pub fn prefetch(&self, address: u64) {
        self.stored(address, 1).into_iter().flatten().for_each(crate::prefetch);
    }

    /// As [`bytes_mut`](Self::bytes_mut), but the padding around an allocation counts too.
    #[inline]
    pub fn stored_mut(&mut self, address: u64, bytes: usize) -> Option<&mut [u8]> {
        let index = self.index_near(address)?;
        let allocation = &mut self.allocations[index];
        let offset = address.checked_sub(allocation.base)? as usize;
        allocation.stored_mut().get_mut(offset..)?.get_mut(..bytes)
    }

    /// The bytes at each of `places`, which are addresses and lengths: ascending, disjoint, and each in an allocation.
    #[doc(hidden)]
    pub fn disjoint_mut(&mut self, places: impl Iterator<Item = (u64, usize)>) -> Vec<&mut [u8]> {
        let (mut allocations, mut start, mut rest) = (self.allocations.iter_mut(), 0, &mut [][..]);
        let cut = |(address, bytes): (u64, usize)| {
            if address >= start + rest.len() as u64 {
                let allocation = allocations.find(|it| address < it.end()).expect("it is in an allocation");
                (start, rest) = (allocation.base, allocation.stored_mut());
            }
            let (place, after) = std::mem::take(&mut rest)[(address - start) as usize..].split_at_mut(bytes);
            (start, rest) = (address + bytes as u64, after);
            place
        };
        places.map(cut).collect()
    }

    /// Fills `into` from `address`, with zeros where nothing is stored.
    pub fn read(&self, address: u64, into: &mut [u8]) {
        into.fill(0);
        if let Some(allocation) = self.allocation_near(address)
            && let Some((offset, part)) = allocation.clip(address, into.len())
            && let Some(stored) = allocation.storage.get(offset, part.len())
        {
            into[part].copy_from_slice(stored);
        }
    }

    /// Lets `merge` combine `incoming` into the bytes at `address`, leaving out those that are not stored.
    #[inline]
    pub fn update(&mut self, address: u64, incoming: &[u8], merge: impl FnOnce(&mut [u8], &[u8])) {
        if let Some(index) = self.index_near(address)
            && let Some((offset, part)) = self.allocations[index].clip(address, incoming.len())
        {
            merge(&mut self.allocations[index].stored_mut()[offset..][..part.len()], &incoming[part]);
        }
    }
}

impl Hash for GlobalMemory {
    fn hash<H: Hasher>(&self, state: &mut H) {
        for allocation in &self.allocations {
            allocation.digest.get_or_init(|| xxhash_rust::xxh3::xxh3_128(allocation.contents())).hash(state);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BASE: u64 = 0x1300_0000_0000;

    #[test]
    fn a_clone_keeps_its_own_bytes() {
        for size in [100, 1 << 20] {
            let mut memory = GlobalMemory::new(BASE, 1 << 30);
            let address = memory.allocate("x", size).unwrap();
            memory.bytes_mut(address + size - 1, 1).unwrap()[0] = 7;
            let mut copy = memory.clone();
            copy.bytes_mut(address, 1).unwrap()[0] = 9;
            let ends = |memory: &GlobalMemory| [address, address + size - 1].map(|at| memory.bytes(at, 1).unwrap()[0]);
            assert_eq!((ends(&memory), ends(&copy)), ([0, 7], [9, 7]));
        }
    }

    #[test]
    fn a_repeated_buffer_reads_as_a_filled_one_before_and_after_a_write() {
        for size in [3000, 6 << 20] {
            let mut memory = GlobalMemory::new(BASE, 1 << 30);
            let address = memory.allocate_repeated("x", size, &[1, 2, 3]).unwrap();
            assert_eq!(memory.stored(address + size - 5, 4).unwrap(), [2, 3, 1, 2]);
            let mut copy = memory.clone();
            copy.update(address + 1000, &[9], <[u8]>::copy_from_slice);
            assert_eq!([&memory, &copy].map(|it| it.stored(address + 999, 3).unwrap()), [[1, 2, 3], [1, 9, 3]]);
            assert_eq!(memory.stored(address + size - 1, 2).unwrap(), [3, 0]);
            assert!(memory.bytes(address, size).unwrap() == [1, 2, 3].repeat(size as usize / 3));
        }
    }

    #[test]
    fn an_overrun_never_reaches_the_next_buffer() {
        let mut memory = GlobalMemory::new(BASE, 1 << 30);
        let (first, second) = (memory.allocate("a", 10).unwrap(), memory.allocate("b", 10).unwrap());
        memory.update(first, &[1; 4096], <[u8]>::copy_from_slice);
        assert_eq!(memory.bytes(second, 10).unwrap(), [0; 10]);
        assert_eq!(memory.allocation_near(first + 4000).unwrap().name(), "a");
        assert_eq!(memory.allocation_near(second - 4).unwrap().name(), "b");
        assert!(memory.bytes(first, 11).is_none() && memory.allocation(first + 10).is_none());
    }

    #[test]
    fn capacity_is_enforced_and_returned() {
        let mut memory = GlobalMemory::new(BASE, 1000);
        let address = memory.allocate("a", 600).unwrap();
        assert!(matches!(memory.allocate("b", 600), Err(AllocationError::DeviceFull { free: 400, .. })));
        assert!(memory.free(address) && !memory.free(address));
        assert_ne!(memory.allocate("b", 600).unwrap(), address);
    }

    #[test]
    fn two_devices_can_both_map_for_the_host() {
        let mut devices = [(); 2].map(|()| GlobalMemory::new(BASE, 1 << 30));
        for (memory, value) in devices.iter_mut().zip([3, 4]) {
            let address = memory.allocate_host_mapped("x", 8).unwrap();
            // SAFETY: the allocation is mapped at this host address.
            unsafe { (address as *mut u8).write(value) };
            assert_eq!(memory.bytes(address, 1).unwrap(), [value]);
        }
    }
}
