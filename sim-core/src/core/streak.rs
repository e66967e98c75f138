//! Stores by one instruction to the next bytes of a cached line, as a loop makes them.
//!
//! The first has passed every check for the rest. So they are only gathered, and go to the DCache together before
//! anything else can look at it.

use sim_isa::Site;
use sim_isa::address::unmarked;

use super::scalar_access::ScalarAccess;

/// A streak stays within a piece of this size and alignment.
pub(super) const PIECE_BYTES: u64 = 64;

pub(super) struct Streak {
    site: Site,
    /// Addresses with their marks.
    start: u64,
    next: u64,
    end: u64,
    /// Each byte has its place in the piece.
    bytes: [u8; PIECE_BYTES as usize + size_of::<u64>()],
    store_bytes: u8,
}

/// The stores of a streak after its first.
pub(super) struct Stores<'a> {
    pub address: u64,
    pub bytes: &'a [u8],
    pub site: Site,
    pub count: u64,
}

impl Default for Streak {
    #[inline]
    fn default() -> Self {
        Self { site: Site::default(), start: 0, next: 0, end: 0, bytes: [0; _], store_bytes: 0 }
    }
}

impl Streak {
    /// Begins after `first`, which has the `marked` address. It may go up to the unmarked `end`.
    #[inline]
    pub fn begin(&mut self, marked: u64, first: &ScalarAccess, end: u64) {
        (self.site, self.store_bytes) = (first.site, first.bytes);
        (self.start, self.end) = (marked + u64::from(first.bytes), marked - first.address + end);
        self.next = self.start;
    }

    #[inline(always)]
    pub fn takes(&self, marked: u64, bytes: u8, site: impl FnOnce() -> Site) -> bool {
        marked == self.next && marked + u64::from(bytes) <= self.end && site() == self.site
    }

    #[inline(always)]
    pub fn add(&mut self, bytes: u8, value: u64) {
        self.bytes[(self.next % PIECE_BYTES) as usize..][..size_of::<u64>()].copy_from_slice(&value.to_le_bytes());
        self.next += u64::from(bytes);
    }

    /// Takes no more, and gives what it has gathered.
    #[inline(always)]
    pub fn end(&mut self) -> Option<Stores<'_>> {
        let (start, length) = (self.start, self.next - self.start);
        (self.start, self.end) = (self.next, 0);
        (length > 0).then(|| Stores {
            address: unmarked(start),
            bytes: &self.bytes[(start % PIECE_BYTES) as usize..][..length as usize],
            site: self.site,
            count: length >> self.store_bytes.trailing_zeros(),
        })
    }
}
