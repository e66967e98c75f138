//! Lines that only one instruction has stored to, in one epoch. Most lines that a scalar loop writes are such.
//!
//! A further store of that kind conflicts with nothing, and costs one bit for each byte. Any other access that comes
//! near moves the line to the shadow.

use std::collections::{BTreeSet, VecDeque};
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::record::Group;
use crate::bits::{runs_of_bits, set_bits};

/// A line has a bit for each byte, and a page one for each line.
pub(super) const BITS: u64 = u64::BITS as u64;
/// A store's bits are set this many stores later. By then the host has fetched them, however the stores are scattered.
const DELAY: usize = 8;

#[derive(Clone, Debug)]
struct Page {
    /// Each group of stores, with its lines.
    groups: SmallVec<[(Arc<Group>, u64); 1]>,
    /// For each line, the bytes of its stores.
    stored: Box<[u64; BITS as usize]>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct LoneLines {
    pages: FxHashMap<u64, Page>,
    /// Their numbers, for the accesses that span many.
    numbers: BTreeSet<u64>,
    /// The numbers of lines, each with bytes that its page lacks.
    delayed: VecDeque<(u64, u64)>,
}

/// The pages that `bytes` meets.
fn pages(bytes: &Range<u64>, line_shift: u32) -> Range<u64> {
    (bytes.start >> line_shift) / BITS..((bytes.end - 1) >> line_shift) / BITS + 1
}

impl Page {
    #[inline]
    fn group_of(&self, line: u64) -> Option<&Arc<Group>> {
        self.groups.iter().rev().find(|(_, lines)| lines >> (line % BITS) & 1 != 0).map(|(group, _)| group)
    }

    /// Its lines that `bytes` meets, by number, each with its group. `number` is its own.
    fn lines(&self, number: u64, bytes: &Range<u64>, line_shift: u32) -> impl Iterator<Item = (u64, &Arc<Group>)> {
        let lines = set_bits(met(number, bytes, line_shift)).map(move |index| number * BITS + u64::from(index));
        lines.filter_map(|line| Some((line, self.group_of(line)?)))
    }
}

/// A bit for each line of the page `number` that `bytes` meets.
fn met(number: u64, bytes: &Range<u64>, line_shift: u32) -> u64 {
    let first = (bytes.start >> line_shift).saturating_sub(number * BITS);
    let last = (((bytes.end - 1) >> line_shift) - number * BITS).min(BITS - 1);
    u64::MAX << first & u64::MAX >> (BITS - 1 - last)
}

impl LoneLines {
    pub fn is_empty(&self) -> bool {
        self.pages.is_empty()
    }

    /// Adds `bytes` to the line with this `number` if its stores are alike. Says whether they are, if the line is here.
    #[inline]
    pub fn add(&mut self, number: u64, bytes: u64, is_alike: impl FnOnce(&Group) -> bool) -> Option<bool> {
        let page = self.pages.get(&(number / BITS))?;
        if !is_alike(page.group_of(number)?) {
            return Some(false);
        }
        crate::prefetch(&page.stored[(number % BITS) as usize]);
        self.delayed.push_back((number, bytes));
        self.catch_up(DELAY);
        Some(true)
    }

    /// Sets the bits of all but the latest stores.
    #[inline]
    fn catch_up(&mut self, but: usize) {
        while self.delayed.len() > but
            && let Some((number, bytes)) = self.delayed.pop_front()
        {
            self.pages.entry(number / BITS).and_modify(|page| page.stored[(number % BITS) as usize] |= bytes);
        }
    }

    /// Adds the line with this `number`, which is not here.
    pub fn insert(&mut self, number: u64, group: Arc<Group>, bytes: u64) {
        let page = self.pages.entry(number / BITS).or_insert_with(|| {
            self.numbers.insert(number / BITS);
            Page { groups: SmallVec::new(), stored: Box::new([0; _]) }
        });
        match page.groups.iter_mut().rfind(|(known, _)| Arc::ptr_eq(known, &group)) {
            Some((_, lines)) => *lines |= 1 << (number % BITS),
            None => page.groups.push((group, 1 << (number % BITS))),
        }
        page.stored[(number % BITS) as usize] = bytes;
    }

    /// Shows `visit` each group that has bytes in `window`, with those bytes.
    pub fn visit<'a>(&'a self, window: &Range<u64>, line_shift: u32, mut visit: impl FnMut(Range<u64>, &'a Group)) {
        for &number in self.numbers.range(pages(window, line_shift)) {
            let page = &self.pages[&number];
            for (line, group) in page.lines(number, window, line_shift) {
                let delayed = self.delayed.iter().filter(|it| it.0 == line);
                let bytes = delayed.fold(page.stored[(line % BITS) as usize], |all, it| all | it.1);
                let runs = runs_of_bits(bytes, line << line_shift);
                let shared = runs.map(|run| run.start.max(window.start)..run.end.min(window.end));
                shared.filter(|run| !run.is_empty()).for_each(|run| visit(run, group));
            }
        }
    }

    /// Takes out the lines that `window` meets, and gives `take` each of their runs.
    pub fn drain(&mut self, window: &Range<u64>, line_shift: u32, mut take: impl FnMut(Range<u64>, &Arc<Group>)) {
        self.catch_up(0);
        let emptied = self.numbers.extract_if(pages(window, line_shift), |&number| {
            let Some(page) = self.pages.get_mut(&number) else { return true };
            for (line, group) in page.lines(number, window, line_shift) {
                runs_of_bits(page.stored[(line % BITS) as usize], line << line_shift).for_each(|run| take(run, group));
            }
            page.groups.retain(|(_, lines)| {
                *lines &= !met(number, window, line_shift);
                *lines != 0
            });
            page.groups.is_empty() && self.pages.remove(&number).is_some()
        });
        emptied.for_each(drop);
    }
}
