//! Strided ranges of bytes.

use std::ops::Range;

/// Equal runs of bytes at a fixed distance. Runs that touch are kept as one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Region {
    start: u64,
    end: u64,
    bytes: u64,
    stride: u64,
}

impl Region {
    /// `bytes` contiguous bytes, at least one.
    #[inline]
    pub fn new(start: u64, bytes: u64) -> Self {
        Self { start, end: start.saturating_add(bytes), bytes, stride: bytes }
    }

    /// `rows` runs of `bytes` bytes, `stride` apart. Neither count may be zero.
    #[inline]
    pub fn strided(start: u64, bytes: u64, stride: u64, rows: u64) -> Self {
        if rows == 1 {
            return Self::new(start, bytes);
        }
        let hull = Self::new(start, stride.saturating_mul(rows - 1).saturating_add(bytes));
        if stride <= bytes { hull } else { Self { bytes, stride, ..hull } }
    }

    /// The first byte.
    #[inline]
    pub fn start(&self) -> u64 {
        self.start
    }

    /// Just past the last byte.
    #[inline]
    pub fn end(&self) -> u64 {
        self.end
    }

    /// From the first byte to the end of the last, gaps included.
    #[inline]
    pub fn span(&self) -> u64 {
        self.end - self.start
    }

    /// Whether it has no gaps.
    #[inline]
    pub fn is_contiguous(&self) -> bool {
        self.bytes == self.stride
    }

    /// How many runs it has.
    #[inline]
    pub fn rows(&self) -> u64 {
        if self.is_contiguous() { 1 } else { (self.span() - self.bytes) / self.stride + 1 }
    }

    /// The length of each run.
    #[inline]
    pub fn run_bytes(&self) -> u64 {
        self.bytes
    }

    /// The distance from the start of one run to that of the next.
    pub(crate) fn stride(&self) -> u64 {
        self.stride
    }

    /// How many runs start inside a unit of `unit_bytes`, a power of two, and leave it.
    #[inline]
    pub fn straddling_runs(&self, unit_bytes: u64) -> u64 {
        let straddles = |start: u64| {
            let offset = start & (unit_bytes - 1);
            offset != 0 && offset + self.bytes > unit_bytes
        };
        if self.is_contiguous() || self.stride & (unit_bytes - 1) == 0 {
            if straddles(self.start) { self.rows() } else { 0 }
        } else {
            self.runs().filter(|run| straddles(run.start)).count() as u64
        }
    }

    /// Its runs, in order.
    #[inline]
    pub fn runs(&self) -> impl Iterator<Item = Range<u64>> + use<> {
        // `step_by` would divide to find its length.
        let Self { start: mut next, end, bytes, stride } = *self;
        std::iter::from_fn(move || {
            let start = Some(next).filter(|&start| start < end)?;
            next = start.saturating_add(stride);
            Some(start..start.saturating_add(bytes))
        })
    }

    /// The parts of its runs that lie in `window`.
    pub fn runs_within(&self, window: Range<u64>) -> impl Iterator<Item = Range<u64>> + use<> {
        let Self { start, end, bytes, stride } = *self;
        let first = start + window.start.saturating_sub(start) / stride * stride;
        (first..end.min(window.end))
            .step_by(stride as usize)
            .map(move |start| start.max(window.start)..start.saturating_add(bytes).min(window.end))
            .filter(|run| !run.is_empty())
    }

    /// The first bytes that belong to both.
    #[inline]
    pub fn overlap(&self, other: &Self) -> Option<Range<u64>> {
        let window = self.start.max(other.start)..self.end.min(other.end);
        if window.is_empty() {
            None
        } else if self.is_contiguous() && other.is_contiguous() {
            Some(window)
        } else {
            self.strided_overlap(other, window)
        }
    }

    fn strided_overlap(&self, other: &Self, window: Range<u64>) -> Option<Range<u64>> {
        // Tiles of one matrix share a stride, and can be told apart by their columns alone.
        if self.stride == other.stride {
            let (left, right) = if self.start <= other.start { (self, other) } else { (other, self) };
            let column = (right.start - left.start) % left.stride;
            if column >= left.bytes && right.bytes <= left.stride - column {
                return None;
            }
        }
        let (sparse, dense) = if self.stride >= other.stride { (self, other) } else { (other, self) };
        sparse.runs_within(window).find_map(|run| dense.runs_within(run).next())
    }

    /// Whether it certainly holds every byte of `other`.
    #[inline]
    pub fn covers(&self, other: &Self) -> bool {
        self == other || self.is_contiguous() && self.start <= other.start && other.end <= self.end
    }

    /// Exactly the bytes of both, if `next` continues it to the right or below.
    pub fn joined(&self, next: &Self) -> Option<Self> {
        if self.is_contiguous() && next.is_contiguous() {
            let touches = (self.start..=self.end).contains(&next.start);
            return touches.then(|| Self::new(self.start, self.end.max(next.end) - self.start));
        }
        let rows = self.rows();
        if self.stride != next.stride {
            None
        } else if next.start == self.start + self.bytes && next.end == self.end + next.bytes {
            Some(Self::strided(self.start, self.bytes + next.bytes, self.stride, rows))
        } else {
            (self.bytes == next.bytes && next.start == self.start + rows * self.stride)
                .then_some(Self { end: next.end, ..*self })
        }
    }

    /// The whole lines that its span touches.
    #[inline]
    pub fn lines(&self, line_bytes: u64) -> Self {
        let start = self.start & !(line_bytes - 1);
        Self::new(start, (self.end.saturating_add(line_bytes - 1) & !(line_bytes - 1)) - start)
    }
}

impl From<Range<u64>> for Region {
    fn from(range: Range<u64>) -> Self {
        Self::new(range.start, range.end - range.start)
    }
}

/// Sorts `ranges`, and joins those that are at most `gap` apart.
pub fn merge_ranges(ranges: &mut Vec<Range<u64>>, gap: u64) {
    ranges.sort_unstable_by_key(|range| range.start);
    ranges.dedup_by(|next, kept| {
        let joins = next.start <= kept.end.saturating_add(gap);
        if joins {
            kept.end = kept.end.max(next.end);
        }
        joins
    });
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;

    use super::*;

    fn region() -> impl Strategy<Value = (Region, BTreeSet<u64>)> {
        (0..24u64, 1..5u64, 0..8u64, 1..4u64).prop_map(|(start, bytes, stride, rows)| {
            let members = (0..rows).flat_map(|row| (0..bytes).map(move |byte| start + row * stride + byte));
            (Region::strided(start, bytes, stride, rows), members.collect())
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 20_000, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn agrees_with_sets_of_bytes((left, left_bytes) in region(), (right, right_bytes) in region()) {
            prop_assert_eq!(&left.runs().flatten().collect::<BTreeSet<_>>(), &left_bytes);
            let first_shared = left_bytes.intersection(&right_bytes).next().copied();
            prop_assert_eq!(left.overlap(&right).map(|run| run.start), first_shared);
            prop_assert!(!left.covers(&right) || left_bytes.is_superset(&right_bytes));
            if let Some(joined) = left.joined(&right) {
                prop_assert_eq!(joined.runs().flatten().collect::<BTreeSet<_>>(), &left_bytes | &right_bytes);
            }
        }
    }
}
