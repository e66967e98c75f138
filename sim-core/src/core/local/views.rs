//! What the tensors of the next instruction declare: where they end, and whose buffer they lie in.

use sim_isa::address::{LOCAL_WINDOW_BITS, unmarked};
use sim_isa::scalar::Probe;

/// No call has more tensors.
const KEPT: usize = 8;

/// A tensor, from its probe.
#[derive(Clone, Copy, Debug)]
pub(crate) struct View(pub Probe);

impl View {
    /// With a local one in its memory's window.
    #[inline(always)]
    pub fn address(&self) -> u64 {
        unmarked(self.0.values[0])
    }

    /// Where the tensor ends; 0 if it was given no size.
    #[inline(always)]
    pub fn end(&self) -> u64 {
        unmarked(self.0.values[1])
    }

    /// The address and the size of its buffer, if a queue or a `TBuf` gave it.
    #[inline(always)]
    pub fn buffer(&self) -> Option<(u64, u64)> {
        Some(self.extent()).filter(|&(_, bytes)| bytes != 0 && self.end() != 0)
    }

    #[inline(always)]
    fn extent(&self) -> (u64, u64) {
        let (window, extent) = (self.end() >> LOCAL_WINDOW_BITS << LOCAL_WINDOW_BITS, self.0.values[2]);
        (window + u64::from(extent as u32), extent >> 32)
    }

    /// Whether its first element lies where it may.
    #[inline(always)]
    pub fn starts_inside(&self) -> bool {
        let (start, bytes) = self.extent();
        self.address().wrapping_sub(start) < bytes
            || self.buffer().is_none() && self.address() <= self.end().wrapping_sub(1)
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Views {
    ring: [Option<View>; KEPT],
    count: usize,
}

impl Views {
    #[inline(always)]
    pub fn declare(&mut self, view: View) {
        self.ring[self.count % KEPT] = Some(view);
        self.count += 1;
    }

    /// Forgets them, since the next call may use the same addresses through tensors that declare nothing.
    #[inline(always)]
    pub fn clear(&mut self) {
        self.count = 0;
    }

    /// The latest that starts at `address`.
    #[inline]
    pub fn at(&self, address: u64) -> Option<View> {
        let mut latest_first =
            (1..=KEPT.min(self.count)).filter_map(|age| self.ring[(self.count - age) % KEPT].as_ref());
        latest_first.find(|view| view.address() == address).copied()
    }
}
