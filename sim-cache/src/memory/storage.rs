//! The host memory behind an allocation.

use std::io;

use memmap2::{MmapMut, MmapOptions};

use super::repeated::Repeated;

/// Allocations from this size on are mapped, so that untouched pages cost nothing.
pub(super) const MAPPED_FROM: usize = 256 << 10;

/// Bytes that start as zeros, unless they are repeated.
#[derive(Debug)]
pub(super) enum Storage {
    Heap(Vec<u8>),
    Mapped(MmapMut),
    Fixed(FixedMap),
    Repeated(Box<Repeated>),
}

impl Storage {
    pub(super) fn new(bytes: usize) -> io::Result<Self> {
        if bytes < MAPPED_FROM {
            return Ok(Self::Heap(vec![0; bytes]));
        }
        let map = MmapOptions::new().len(bytes).no_reserve_swap().map_anon()?;
        // Only a hint: without it, page faults dominate a streaming kernel.
        #[cfg(target_os = "linux")]
        let _ = map.advise(memmap2::Advice::HugePage);
        Ok(Self::Mapped(map))
    }

    #[inline]
    pub(super) fn len(&self) -> usize {
        if let Self::Repeated(repeated) = self { repeated.len() } else { self.bytes().len() }
    }

    /// The `count` bytes at `offset`.
    #[inline]
    pub(super) fn get(&self, offset: usize, count: usize) -> Option<&[u8]> {
        let sampled = if let Self::Repeated(repeated) = self { repeated.sampled(offset, count) } else { None };
        sampled.or_else(|| self.bytes().get(offset..)?.get(..count))
    }

    #[inline]
    pub(super) fn bytes(&self) -> &[u8] {
        match self {
            Self::Repeated(repeated) => repeated.whole(),
            Self::Heap(bytes) => bytes,
            Self::Mapped(map) => map,
            // SAFETY: the mapping is `bytes` long and lives as long as `self`.
            Self::Fixed(map) => unsafe { std::slice::from_raw_parts(map.address as *const u8, map.bytes) },
        }
    }

    #[inline]
    pub(super) fn bytes_mut(&mut self) -> &mut [u8] {
        match self {
            Self::Repeated(repeated) => repeated.whole_mut(),
            Self::Heap(bytes) => bytes,
            Self::Mapped(map) => map,
            // SAFETY: as above, and `&mut self` excludes every other Rust reference to it.
            Self::Fixed(map) => unsafe { std::slice::from_raw_parts_mut(map.address as *mut u8, map.bytes) },
        }
    }
}

impl Clone for Storage {
    /// A copy is never at a fixed address.
    fn clone(&self) -> Self {
        const PAGE: usize = 4096;
        let source = self.bytes();
        let Ok(mut copy @ Self::Mapped(_)) = Self::new(source.len()) else { return Self::Heap(source.to_vec()) };
        for (to, from) in copy.bytes_mut().chunks_mut(PAGE).zip(source.chunks(PAGE)) {
            if from != &[0; PAGE][..from.len()] {
                to.copy_from_slice(from);
            }
        }
        copy
    }
}

/// An anonymous mapping at a chosen host address, which `memmap2` cannot make.
#[derive(Debug)]
pub(super) struct FixedMap {
    address: usize,
    bytes: usize,
}

impl FixedMap {
    pub(super) fn new(address: usize, bytes: usize) -> io::Result<Self> {
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        // SAFETY: without MAP_FIXED the address is a hint, so no existing mapping can be replaced.
        let got = unsafe { libc::mmap(address as *mut _, bytes, libc::PROT_READ | libc::PROT_WRITE, flags, -1, 0) };
        if got == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        let map = Self { address: got as usize, bytes };
        if map.address == address { Ok(map) } else { Err(io::ErrorKind::AddrInUse.into()) }
    }
}

impl Drop for FixedMap {
    fn drop(&mut self) {
        // SAFETY: this is the mapping that `new` made, and nothing borrows it any more.
        unsafe { libc::munmap(self.address as *mut _, self.bytes) };
    }
}
