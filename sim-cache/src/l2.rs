//! Which bytes the shared cache holds. It is coherent, so it needs no bytes of its own.

use std::collections::VecDeque;
use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::Region;

/// Lines whose states are allocated together.
const PAGE_LINES: u64 = 4096;
/// A line is allocated whole, but is filled and written back in this many parts.
const SECTOR_BITS: u32 = 2;

/// One bit for each sector. A line with none present is not in the cache.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Line {
    present: u8,
    dirty: u8,
}

/// The bytes that one access makes L2 and memory move.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Traffic {
    /// Bytes of the access that were present.
    pub hit_bytes: u64,
    /// Bytes of the access that were not.
    pub miss_bytes: u64,
    /// Whole sectors that are read from memory.
    pub fetched_bytes: u64,
    /// Whole sectors that are written to memory: evicted ones, and those of a write that goes past L2.
    pub stored_bytes: u64,
}

impl std::ops::Add for Traffic {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            hit_bytes: self.hit_bytes + other.hit_bytes,
            miss_bytes: self.miss_bytes + other.miss_bytes,
            fetched_bytes: self.fetched_bytes + other.fetched_bytes,
            stored_bytes: self.stored_bytes + other.stored_bytes,
        }
    }
}

/// A write-back cache that replaces its oldest line. Writes allocate without a fill.
#[derive(Clone, Debug)]
pub struct L2 {
    line_shift: u32,
    capacity: u64,
    pages: FxHashMap<u64, Box<[Line]>>,
    arrivals: Arrivals,
}

/// The lines that are present, oldest first, in runs that stay within one page.
#[derive(Clone, Debug, Default)]
struct Arrivals {
    runs: VecDeque<Range<u64>>,
    lines: u64,
}

impl Arrivals {
    /// `lines` are in one page.
    fn push(&mut self, lines: Range<u64>) {
        self.lines += lines.end - lines.start;
        match self.runs.back_mut() {
            Some(run) if run.end == lines.start && !lines.start.is_multiple_of(PAGE_LINES) => run.end = lines.end,
            _ => self.runs.push_back(lines),
        }
    }

    /// Takes some of the oldest lines, if there are more than `capacity`.
    fn pop_surplus(&mut self, capacity: u64) -> Option<Range<u64>> {
        let surplus = self.lines.saturating_sub(capacity);
        let run = self.runs.front_mut().filter(|_| surplus > 0)?;
        let taken = run.start..run.end.min(run.start + surplus);
        (run.start, self.lines) = (taken.end, self.lines - (taken.end - taken.start));
        if run.is_empty() {
            self.runs.pop_front();
        }
        Some(taken)
    }
}

impl L2 {
    /// An empty cache. `line_bytes` is a power of two.
    pub fn new(bytes: u64, line_bytes: u32) -> Self {
        let line_shift = line_bytes.trailing_zeros();
        Self { line_shift, capacity: bytes >> line_shift, pages: FxHashMap::default(), arrivals: Arrivals::default() }
    }

    /// Looks `region` up, and brings its missing parts in unless it `bypasses` the cache.
    #[inline]
    pub fn access(&mut self, region: &Region, writes: bool, bypasses: bool) -> Traffic {
        if self.hits_in_one_sector(region, writes) {
            return Traffic { hit_bytes: region.span(), ..Traffic::default() };
        }
        self.access_lines(region, writes, bypasses)
    }

    /// Carries out the access if it is such a hit, as most of a DCache's are.
    #[inline]
    fn hits_in_one_sector(&mut self, region: &Region, writes: bool) -> bool {
        let (number, sector_shift) = (region.start() >> self.line_shift, self.line_shift - SECTOR_BITS);
        let is_short = region.is_contiguous() && (region.start() ^ (region.end() - 1)) >> sector_shift == 0;
        let Some(page) = is_short.then(|| self.pages.get_mut(&(number / PAGE_LINES))).flatten() else { return false };
        let line = &mut page[(number % PAGE_LINES) as usize];
        let sector = line.present & 1 << ((region.start() >> sector_shift) % (1 << SECTOR_BITS));
        line.dirty |= if writes { sector } else { 0 };
        sector != 0
    }

    fn access_lines(&mut self, region: &Region, writes: bool, bypasses: bool) -> Traffic {
        let mut traffic = Traffic::default();
        let (shift, sector_shift) = (self.line_shift, self.line_shift - SECTOR_BITS);
        let mut page: (u64, &mut [Line]) = (u64::MAX, &mut []);
        for run in region.runs() {
            let (mut number, last) = (run.start >> shift, (run.end - 1) >> shift);
            while number <= last {
                if page.0 != number / PAGE_LINES {
                    let empty = || vec![Line::default(); PAGE_LINES as usize].into();
                    page = (number / PAGE_LINES, self.pages.entry(number / PAGE_LINES).or_insert_with(empty));
                }
                let (lines, base) = (&mut page.1[(number % PAGE_LINES) as usize..], number << shift);
                let (start, end, mut line) =
                    (run.start.saturating_sub(base), (run.end - base).min(1 << shift), lines[0]);
                // Whole lines in the same state fare alike.
                let whole = if start == 0 { ((run.end - base) >> shift) as usize } else { 0 };
                let count =
                    if whole > 1 { lines.iter().take(whole).take_while(|&&it| it == line).count() as u64 } else { 1 };
                let numbers = number..number + count;
                number = numbers.end;
                let sectors = (2 << ((end - 1) >> sector_shift)) - (1u8 << (start >> sector_shift));
                let missing = sectors & !line.present;
                if missing == 0 {
                    traffic.hit_bytes += count * (end - start);
                    if !writes {
                        continue;
                    }
                } else {
                    traffic.miss_bytes += count * (end - start);
                    let moved = (count * u64::from(missing.count_ones())) << sector_shift;
                    traffic.fetched_bytes += if writes { 0 } else { moved };
                    if bypasses {
                        traffic.stored_bytes += if writes { moved } else { 0 };
                        continue;
                    } else if line.present == 0 {
                        self.arrivals.push(numbers);
                    }
                    line.present |= sectors;
                }
                line.dirty |= if writes { sectors } else { 0 };
                lines[0] = line;
                if count > 1 {
                    lines[1..count as usize].fill(line);
                }
            }
        }
        traffic.stored_bytes += self.evict_surplus() << sector_shift;
        traffic
    }

    /// Returns how many of the evicted sectors were dirty.
    fn evict_surplus(&mut self) -> u64 {
        let mut dirty = 0;
        while let Some(run) = self.arrivals.pop_surplus(self.capacity) {
            if let Some(page) = self.pages.get_mut(&(run.start / PAGE_LINES)) {
                let lines = &mut page[(run.start % PAGE_LINES) as usize..][..(run.end - run.start) as usize];
                dirty += lines.iter().map(|line| u64::from(line.dirty.count_ones())).sum::<u64>();
                lines.fill(Line::default());
            }
        }
        dirty
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_second_pass_hits_only_if_the_data_fits() {
        for (bytes, hit_bytes) in [(2048, 2048), (4096, 0)] {
            let mut l2 = L2::new(2048, 512);
            let mut read = |at| l2.access(&Region::new(at, 512), false, false).hit_bytes;
            assert_eq!([(); 2].map(|()| (0..bytes).step_by(512).map(&mut read).sum::<u64>()), [0, hit_bytes]);
        }
    }

    #[test]
    fn a_long_write_evicts_exactly_its_oldest_lines() {
        let (mut l2, written) = (L2::new(100 * 512, 512), (PAGE_LINES + 150) * 512);
        assert_eq!(l2.access(&Region::new(0, written), true, false).stored_bytes, written - 100 * 512);
        let mut hits = |start, bytes| l2.access(&Region::new(start, bytes), false, true).hit_bytes;
        assert_eq!((hits(0, written - 100 * 512), hits(written - 100 * 512, 100 * 512)), (0, 100 * 512));
    }

    proptest::proptest! {
        #[test]
        fn a_long_access_moves_what_its_lines_would_one_by_one(
            accesses in proptest::collection::vec((0..8000u64, 1..6000u64, 0..4u8), 1..12),
        ) {
            let (mut whole, mut parts) = (L2::new(1 << 20, 512), L2::new(1 << 20, 512));
            for (offset, bytes, mode) in accesses {
                let (start, writes, bypasses) = (PAGE_LINES * 512 - 4000 + offset, mode & 1 != 0, mode & 2 != 0);
                let lines = (start / 512..(start + bytes).div_ceil(512)).map(|line| start.max(line * 512)..(start + bytes).min(line * 512 + 512));
                let sum = lines.fold(Traffic::default(), |sum, line| sum + parts.access(&line.into(), writes, bypasses));
                proptest::prop_assert_eq!(whole.access(&Region::new(start, bytes), writes, bypasses), sum);
            }
            proptest::prop_assert_eq!((whole.pages, whole.arrivals.runs), (parts.pages, parts.arrivals.runs));
        }
    }

    #[test]
    fn only_the_sectors_that_were_touched_move() {
        let mut l2 = L2::new(512, 512);
        let mut moved = |start, writes, bypasses| {
            let traffic = l2.access(&Region::new(start, 100), writes, bypasses);
            (traffic.fetched_bytes, traffic.stored_bytes)
        };
        assert_eq!(moved(0, true, false), (0, 0));
        assert_eq!(moved(100, false, false), (128, 0));
        assert_eq!(moved(512, false, false), (128, 128));
        assert_eq!(moved(100, true, true), (0, 256));
    }
}
