//! The DCache: the set-associative cache through which a core's scalar unit reaches GM.
//!
//! It holds real bytes, so data that the chip would lose is lost here too. This file finds and replaces lines; the
//! rest is the [`Policy`]'s. The vendor does not document replacement, so the least recently used line goes, and only
//! when its set is full. A run can miss the values that another choice would give, but not the hazard behind them.

mod coherent;
mod masked;
mod policy;
mod through;
mod whole_line;

use std::hash::{Hash, Hasher};

pub use coherent::{Coherent, Directory};
pub use masked::MaskedWriteBack;
pub use policy::{CacheLine, LineBytes, Policy, PolicyCosts, copy_word, line_bytes};
use smallvec::SmallVec;
pub use through::WriteThrough;
pub use whole_line::WholeLineWriteBack;

/// The lines that one core holds.
#[derive(Clone, Debug)]
pub struct DCache {
    delays_stores: bool,
    /// Whether the bytes that were stored to decide what a write-back does.
    is_masked: bool,
    line_shift: u32,
    set_count: u64,
    ways: usize,
    /// The sets in use, by index. Each lists its lines from the least to the most recently used.
    sets: Vec<(u64, Ways)>,
}

/// Each line's address stands beside it, so that a search touches no line's contents.
type Ways = SmallVec<[(u64, Box<CacheLine>); 4]>;

impl DCache {
    /// An empty cache. `line_bytes` is a power of two.
    pub fn new(policy: &'static dyn Policy, bytes: u32, line_bytes: u32, ways: u32) -> Self {
        let set_count = u64::from(bytes / line_bytes / ways).max(1);
        let (delays_stores, line_shift) = (policy.delays_stores(), line_bytes.trailing_zeros());
        let is_masked = delays_stores && !policy.writes_whole_lines();
        Self { delays_stores, is_masked, line_shift, set_count, ways: ways as usize, sets: Vec::new() }
    }

    /// The size of a line.
    #[inline]
    pub fn line_bytes(&self) -> u64 {
        1 << self.line_shift
    }

    /// The first address of the line that holds `address`.
    #[inline]
    pub fn line_of(&self, address: u64) -> u64 {
        address >> self.line_shift << self.line_shift
    }

    #[inline]
    fn set_index(&self, address: u64) -> u64 {
        let (number, mask) = (address >> self.line_shift, self.set_count - 1);
        if self.set_count & mask == 0 { number & mask } else { number % self.set_count }
    }

    #[inline]
    fn find_set(&self, address: u64) -> Result<usize, usize> {
        let index = self.set_index(address);
        match self.sets.get(index as usize) {
            Some(set) if set.0 == index => Ok(index as usize),
            _ => self.sets.binary_search_by_key(&index, |set| set.0),
        }
    }

    #[inline]
    fn find(&self, address: u64) -> Option<(usize, usize)> {
        let (set, line) = (self.find_set(address).ok()?, self.line_of(address));
        Some((set, self.sets[set].1.iter().rposition(|held| held.0 == line)?))
    }

    #[inline]
    fn ways_for(&mut self, address: u64) -> &mut Ways {
        let set = self.find_set(address).unwrap_or_else(|at| {
            self.sets.insert(at, (self.set_index(address), Ways::new()));
            at
        });
        &mut self.sets[set].1
    }

    /// Whether the line of `address` is here.
    #[inline]
    pub fn holds(&self, address: u64) -> bool {
        self.find(address).is_some()
    }

    /// The line of `address`, if it is here.
    pub fn line(&self, address: u64) -> Option<&CacheLine> {
        self.find(address).map(|(set, way)| &*self.sets[set].1[way].1)
    }

    /// Whether the byte at `address` has been stored to since its line was filled.
    pub fn is_stored(&self, address: u64) -> bool {
        let offset = (address - self.line_of(address)) as usize;
        self.line(address).is_some_and(|line| line.is_stored(offset))
    }

    /// Whether the line of `address` is here and has stores that memory lacks.
    pub fn is_dirty(&self, address: u64) -> bool {
        self.line(address).is_some_and(|line| line.dirty)
    }

    fn clean(&mut self, address: u64) {
        self.find(address).into_iter().for_each(|(set, way)| self.sets[set].1[way].1.dirty = false);
    }

    #[inline(always)]
    fn touch(&mut self, address: u64) -> Option<(&mut CacheLine, usize)> {
        let (set, way) = self.find(address)?;
        let offset = (address - self.line_of(address)) as usize;
        let ways = &mut self.sets[set].1[..];
        (way + 1..ways.len()).for_each(|later| ways.swap(later - 1, later));
        Some((&mut ways.last_mut()?.1, offset))
    }

    /// Reads bytes of one line, and says whether it was here.
    #[inline(always)]
    pub fn load(&mut self, address: u64, into: &mut [u8]) -> bool {
        self.touch(address).map(|(line, offset)| copy_word(into, &line.bytes[offset..], into.len())).is_some()
    }

    /// Writes bytes of one line, and says whether it was here.
    #[inline(always)]
    pub fn store(&mut self, address: u64, bytes: &[u8]) -> bool {
        let delays_stores = self.delays_stores;
        let Some((line, offset)) = self.touch(address) else { return false };
        line.store(offset, bytes);
        line.dirty = delays_stores;
        true
    }

    /// Adds the line at `address`, which is not here yet, and returns the line that it displaced if that was dirty.
    pub fn fill(&mut self, address: u64, bytes: LineBytes) -> Option<Box<CacheLine>> {
        self.insert(Box::new(CacheLine::new(address, bytes)))
    }

    /// The same for a line that has been made already.
    #[doc(hidden)]
    #[inline]
    pub fn insert(&mut self, line: Box<CacheLine>) -> Option<Box<CacheLine>> {
        let (capacity, ways, new) = (self.ways, self.ways_for(line.address), (line.address, line));
        if ways.len() < capacity {
            ways.push(new);
            return None;
        }
        let (_, victim) = ways.iter_mut().rev().fold(new, |later, way| std::mem::replace(way, later));
        Some(victim).filter(|victim| victim.dirty)
    }

    /// Adds an unfilled line at `address`, which is not here yet and is stored to next. The line that it displaces goes
    /// to `victims` if that is dirty. `None`, with nothing changed, if that line is unfilled itself.
    #[doc(hidden)]
    #[inline]
    pub fn claim(&mut self, address: u64, victims: &mut Vec<CacheLine>) -> Option<()> {
        let (bytes, capacity, ways) = (self.line_bytes() as usize, self.ways, self.ways_for(address));
        if ways.len() < capacity {
            ways.push((address, Box::new(CacheLine::unfilled(address, bytes))));
            return Some(());
        }
        // The new line takes the old one's box, so lines stay where the host's prefetcher expects them.
        let (tag, line) = ways.first_mut().filter(|(_, line)| line.is_filled())?;
        let victim = std::mem::replace(&mut **line, CacheLine::unfilled(address, bytes));
        *tag = address;
        if victim.dirty {
            victims.push(victim);
        }
        Some(())
    }

    /// The address of the line that a fill for `address` will displace. The host starts to fetch that line's record.
    #[inline]
    pub fn prefetch_victim(&self, address: u64) -> Option<u64> {
        let ways = &self.sets[self.find_set(address).ok()?].1;
        let (victim, line) = ways.first().filter(|_| ways.len() == self.ways)?;
        crate::prefetch(&**line);
        Some(*victim)
    }

    /// Has the host start to fetch all its lines, if there are at most `most`.
    #[doc(hidden)]
    pub fn prefetch_lines(&self, most: usize) {
        if self.sets.len() * self.ways <= most {
            self.sets.iter().flat_map(|set| &set.1).for_each(|(_, line)| crate::prefetch(&**line));
        }
    }

    /// Gives the line at `address`, which is here and unfilled, the bytes that `memory` had.
    #[doc(hidden)]
    #[inline]
    pub fn fill_late(&mut self, address: u64, memory: &[u8]) {
        self.find(address).into_iter().for_each(|(set, way)| self.sets[set].1[way].1.fill_late(memory));
    }

    /// Drops the line of `address`, and returns it if it was dirty.
    pub fn flush_line(&mut self, address: u64) -> Option<Box<CacheLine>> {
        let (set, way) = self.find(address)?;
        Some(self.sets[set].1.remove(way).1).filter(|line| line.dirty)
    }

    /// Drops the line of `address`, or every line, and returns the dirty ones.
    pub fn flush(&mut self, address: Option<u64>) -> Vec<Box<CacheLine>> {
        match address {
            Some(address) => self.flush_line(address).into_iter().collect(),
            None => self.sets.drain(..).flat_map(|set| set.1).map(|way| way.1).filter(|line| line.dirty).collect(),
        }
    }

    /// The address of each line that is here, and whether it is dirty.
    pub fn lines(&self) -> impl Iterator<Item = (u64, bool)> {
        self.sets.iter().flat_map(|set| &set.1).map(|(address, line)| (*address, line.dirty))
    }
}

impl Hash for DCache {
    fn hash<H: Hasher>(&self, state: &mut H) {
        for (_, line) in self.sets.iter().flat_map(|set| &set.1) {
            (line.address, line.dirty, &line.bytes[..], self.is_masked.then_some(&line.stored)).hash(state);
        }
    }
}

#[cfg(test)]
mod tests {
    use smallvec::smallvec;

    use super::*;

    #[test]
    fn a_write_back_carries_the_whole_line() {
        let mut cache = DCache::new(&WholeLineWriteBack, 256, 64, 2);
        assert!(!cache.store(68, &[9]));
        cache.fill(64, smallvec![1; 64]);
        assert!(cache.store(68, &[9]));
        let line = cache.flush_line(127).unwrap();
        assert_eq!((line.address, &line.bytes[3..6], &line.stored[..]), (64, &[1, 9, 1][..], &[1 << 4][..]));
        assert!(!cache.holds(64));
    }

    #[test]
    fn a_run_of_stores_goes_on_through_a_long_line() {
        let mut line = CacheLine::new(0, smallvec![0; 256]);
        [(3, 1), (60, 8), (128, 64), (192, 2)]
            .into_iter()
            .for_each(|(offset, count)| line.store(offset, &[1; 64][..count]));
        assert_eq!(line.stored_runs()[..], [3..4, 60..68, 128..194]);
        assert!(line.is_stored(67) && !line.is_stored(68));
    }

    #[test]
    fn only_a_masked_cache_tells_a_store_of_the_old_value_from_none() {
        let differ = |policy| {
            let [one, other] = [0, 1].map(|address| {
                let (mut cache, mut state) = (DCache::new(policy, 256, 64, 2), std::hash::DefaultHasher::new());
                cache.fill(0, smallvec![0; 64]);
                cache.store(address, &[0]);
                cache.hash(&mut state);
                state.finish()
            });
            one != other
        };
        assert!(differ(&MaskedWriteBack) && !differ(&WholeLineWriteBack));
    }

    #[test]
    fn a_full_set_evicts_its_least_recently_used_line() {
        let mut cache = DCache::new(&WholeLineWriteBack, 256, 64, 2);
        for address in [0, 128, 64] {
            assert_eq!(cache.fill(address, smallvec![0; 64]), None);
            cache.store(address, &[1]);
        }
        cache.load(0, &mut [0]);
        assert_eq!(cache.fill(256, smallvec![0; 64]).unwrap().address, 128);
        assert_eq!(Vec::from_iter(cache.flush(None).iter().map(|line| line.address)), [0, 64]);
    }
}
