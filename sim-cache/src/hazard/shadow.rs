//! Shadow memory: for each run of bytes, the accesses that later ones are checked against.
//!
//! Addresses are cut into cells, and each cell lists the runs in it. A run goes to the smallest cells that are larger
//! than it, so a list is short whatever the sizes of the accesses. A lookup costs time in proportion to its own bytes.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::record::Group;

/// The sizes of cells, as powers of two.
const CELL_BITS: [u32; 3] = [8, 12, 16];
const PAGE_CELLS: usize = 16;

#[derive(Clone, Debug)]
struct Entry {
    /// Offsets in the cell. The end is excluded.
    start: u32,
    end: u32,
    group: Arc<Group>,
}

#[derive(Clone, Debug, Default)]
struct Cell {
    /// One bit for each 64th of the cell that entries have met. It saves a look at them.
    used: u64,
    entries: SmallVec<[Entry; 1]>,
}

/// Neighbouring cells lie together, since accesses come near each other.
#[derive(Clone, Debug, Default)]
struct Level(FxHashMap<u64, Box<[Cell; PAGE_CELLS]>>);

#[derive(Clone, Debug, Default)]
pub(super) struct Shadow([Level; CELL_BITS.len()]);

/// The page of the cell at `base`, and its place there.
fn locate(base: u64, bits: u32) -> (u64, usize) {
    ((base >> bits) / PAGE_CELLS as u64, (base >> bits) as usize % PAGE_CELLS)
}

/// The bits of `used` that `window` meets.
fn parts(window: &Range<u32>, bits: u32) -> u64 {
    let (first, last) = (window.start >> (bits - 6), (window.end - 1) >> (bits - 6));
    u64::MAX << first & u64::MAX >> (63 - last)
}

/// Each cell that `bytes` meets, with its first address and their offsets in it.
fn cells(bytes: &Range<u64>, bits: u32) -> impl Iterator<Item = (u64, Range<u32>)> + use<> {
    let Range { start, end } = *bytes;
    (start >> bits..((end - 1) >> bits) + 1).map(move |index| {
        let base = index << bits;
        (base, start.saturating_sub(base) as u32..(end - base).min(1 << bits) as u32)
    })
}

impl Entry {
    /// Its part of `window`, as addresses.
    #[inline]
    fn within(&self, base: u64, window: &Range<u32>) -> Option<Range<u64>> {
        let (start, end) = (self.start.max(window.start), self.end.min(window.end));
        (start < end).then(|| base + u64::from(start)..base + u64::from(end))
    }
}

impl Shadow {
    pub fn is_empty(&self) -> bool {
        self.0.iter().all(|level| level.0.is_empty())
    }

    /// Shows `visit` each group that has bytes in `window`, with those bytes.
    #[inline]
    pub fn visit<'a>(&'a self, window: &Range<u64>, mut visit: impl FnMut(Range<u64>, &'a Group)) {
        for (Level(pages), bits) in self.0.iter().zip(CELL_BITS).filter(|(level, _)| !level.0.is_empty()) {
            for (base, window) in cells(window, bits) {
                let (page, index) = locate(base, bits);
                let cell =
                    pages.get(&page).map(|page| &page[index]).filter(|cell| cell.used & parts(&window, bits) != 0);
                for entry in cell.map_or(&[][..], |cell| &cell.entries) {
                    entry.within(base, &window).into_iter().for_each(|bytes| visit(bytes, &entry.group));
                }
            }
        }
    }

    /// Takes the bytes of `window` from each group for which `is_over` says so. That is also told whether the group
    /// has no other bytes in its place, and may then change it.
    pub fn sweep(&mut self, window: &Range<u64>, mut is_over: impl FnMut(Range<u64>, bool, &mut Arc<Group>) -> bool) {
        for (Level(pages), bits) in self.0.iter_mut().zip(CELL_BITS).filter(|(level, _)| !level.0.is_empty()) {
            for (base, window) in cells(window, bits) {
                let (page, index) = locate(base, bits);
                let Some(entries) = pages.get_mut(&page).map(|page| &mut page[index].entries) else { continue };
                for index in (0..entries.len()).rev() {
                    let entry = &mut entries[index];
                    let is_whole = window.start <= entry.start && entry.end <= window.end;
                    if entry.within(base, &window).is_some_and(|bytes| is_over(bytes, is_whole, &mut entry.group)) {
                        let old = entries.swap_remove(index);
                        let rest =
                            [old.start..window.start, window.end..old.end].into_iter().filter(|it| !it.is_empty());
                        entries.extend(rest.map(|Range { start, end }| Entry { start, end, group: old.group.clone() }));
                    }
                }
            }
        }
    }

    /// Gives `bytes` to the one record of `group`. They join its other bytes in the same unit of `line_bytes`.
    pub fn insert(&mut self, bytes: &Range<u64>, group: &Arc<Group>, line_bytes: u64) {
        let level = CELL_BITS[..CELL_BITS.len() - 1].iter().filter(|&&it| (bytes.end - bytes.start) >> it > 0).count();
        let bits = CELL_BITS[level];
        for (base, window) in cells(bytes, bits) {
            let (page, index) = locate(base, bits);
            let cell = &mut self.0[level].0.entry(page).or_default()[index];
            let is_apart = cell.used & parts(&window, bits) == 0 && !group.first().kind.is_cached();
            cell.used |= parts(&window, bits);
            cell.place(window, group, line_bytes, is_apart);
        }
    }
}

impl Cell {
    fn place(&mut self, Range { mut start, mut end }: Range<u32>, group: &Arc<Group>, line_bytes: u64, is_apart: bool) {
        loop {
            let (mut neighbour, others) = (None, if is_apart { &mut [] } else { &mut self.entries[..] });
            for (index, entry) in others.iter_mut().enumerate().filter(|(_, it)| it.start <= end && start <= it.end) {
                if Arc::ptr_eq(&entry.group, group) {
                    let is_one_line = u64::from(entry.start.min(start) ^ (entry.end.max(end) - 1)) < line_bytes;
                    neighbour = neighbour.or(is_one_line.then_some(index));
                } else if (entry.start, entry.end) == (start, end) && entry.group.is_like(group) {
                    return Arc::make_mut(&mut entry.group).add(&group.records[0]);
                }
            }
            let Some(index) = neighbour else { break };
            let joined = self.entries.swap_remove(index);
            (start, end) = (start.min(joined.start), end.max(joined.end));
        }
        // A cell with a second entry is most likely to get more.
        self.entries.reserve(if self.entries.len() == 1 { 3 } else { 0 });
        self.entries.push(Entry { start, end, group: group.clone() });
    }
}
