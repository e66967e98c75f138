//! A large buffer with one value everywhere, as studies of time have them.
//!
//! It is written out only when something changes it, or reads more than a sample holds. Until then every read gets the
//! same few pages, which stay in the host's cache.

use std::panic::UnwindSafe;
use std::sync::LazyLock;

use memmap2::MmapMut;

/// A buffer that is not much larger than this is filled at once.
pub(super) const SAMPLE_BYTES: usize = 2 << 20;

type WriteOut = Box<dyn FnOnce() -> MmapMut + Send + UnwindSafe>;

#[derive(Debug)]
pub(super) struct Repeated {
    sample: Vec<u8>,
    period: usize,
    /// How many bytes have the value. The rest are zeros.
    filled: usize,
    stored: usize,
    whole: LazyLock<MmapMut, WriteOut>,
}

impl Repeated {
    /// The zeroed `map`, as if its first `bytes` were copies of `element`.
    pub fn new(mut map: MmapMut, bytes: usize, element: &[u8]) -> Self {
        let (stored, own) = (map.len(), element.to_vec());
        let whole = LazyLock::new(Box::new(move || {
            fill(&mut map[..bytes], &own);
            map
        }) as WriteOut);
        let sample = element.repeat(SAMPLE_BYTES / element.len());
        Self { sample, period: element.len(), filled: bytes, stored, whole }
    }

    pub fn len(&self) -> usize {
        self.stored
    }

    /// The `count` bytes at `offset`, if the sample still stands for them.
    #[inline]
    pub fn sampled(&self, offset: usize, count: usize) -> Option<&[u8]> {
        let is_sampled = LazyLock::get(&self.whole).is_none() && offset.checked_add(count)? <= self.filled;
        self.sample[offset % self.period..].get(..count).filter(|_| is_sampled)
    }

    pub fn whole(&self) -> &[u8] {
        &self.whole
    }

    pub fn whole_mut(&mut self) -> &mut [u8] {
        &mut self.whole
    }
}

/// Fills `bytes` with copies of `element`.
pub(super) fn fill(bytes: &mut [u8], element: &[u8]) {
    let batch = element.repeat(bytes.len().clamp(1, 4096));
    bytes.chunks_mut(batch.len()).for_each(|chunk| chunk.copy_from_slice(&batch[..chunk.len()]));
}
