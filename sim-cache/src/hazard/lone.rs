//! Lines that only one instruction has stored to, in one epoch. Most lines that a scalar loop writes are such.
//!
//! A further store of that kind conflicts with nothing, and costs one bit for each byte. Any other access that comes
//! near moves the line to the shadow.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use super::record::Group;
use crate::bits::{runs_of_bits, set_bits};

/// A line has a bit for each byte, and a page one for each line.
pub(super) const BITS: u64 = u64::BITS as u64;

#[derive(Clone, Debug)]
struct Page {
    /// The lines that are here.
    used: u64,
    /// For each line, its stores and their bytes.
    lines: [Option<(Arc<Group>, u64)>; BITS as usize],
}

#[derive(Clone, Debug, Default)]
pub(super) struct LoneLines {
    pages: BTreeMap<u64, Box<Page>>,
}

/// The pages that `bytes` meets.
fn pages(bytes: &Range<u64>, line_shift: u32) -> Range<u64> {
    (bytes.start >> line_shift) / BITS..((bytes.end - 1) >> line_shift) / BITS + 1
}

/// The lines of `page` that are here and that `bytes` meets, each with its place there and its address.
fn lines(number: u64, page: &Page, bytes: &Range<u64>, line_shift: u32) -> impl Iterator<Item = (usize, u64)> + use<> {
    let first = (bytes.start >> line_shift).saturating_sub(number * BITS);
    let last = (((bytes.end - 1) >> line_shift) - number * BITS).min(BITS - 1);
    let met = page.used & u64::MAX << first & u64::MAX >> (BITS - 1 - last);
    set_bits(met).map(move |index| (index as usize, (number * BITS + u64::from(index)) << line_shift))
}

impl LoneLines {
    pub fn is_empty(&self) -> bool {
        self.pages.is_empty()
    }

    /// The stores to the line with this `number` and their bytes, if it is here.
    #[inline]
    pub fn get_mut(&mut self, number: u64) -> Option<&mut (Arc<Group>, u64)> {
        self.pages.get_mut(&(number / BITS))?.lines[(number % BITS) as usize].as_mut()
    }

    pub fn insert(&mut self, number: u64, group: Arc<Group>, bytes: u64) {
        let page =
            self.pages.entry(number / BITS).or_insert_with(|| Box::new(Page { used: 0, lines: [const { None }; _] }));
        page.used |= 1 << (number % BITS);
        page.lines[(number % BITS) as usize] = Some((group, bytes));
    }

    /// Shows `visit` each group that has bytes in `window`, with those bytes.
    pub fn visit<'a>(&'a self, window: &Range<u64>, line_shift: u32, mut visit: impl FnMut(Range<u64>, &'a Group)) {
        for (&number, page) in self.pages.range(pages(window, line_shift)) {
            for (index, line) in lines(number, page, window, line_shift) {
                let Some((group, bytes)) = &page.lines[index] else { continue };
                let shared = runs_of_bits(*bytes, line).map(|run| run.start.max(window.start)..run.end.min(window.end));
                shared.filter(|run| !run.is_empty()).for_each(|run| visit(run, group));
            }
        }
    }

    /// Takes out the lines that `window` meets, and gives `take` each of their runs.
    pub fn drain(&mut self, window: &Range<u64>, line_shift: u32, mut take: impl FnMut(Range<u64>, &Arc<Group>)) {
        let emptied = self.pages.extract_if(pages(window, line_shift), |&number, page| {
            for (index, line) in lines(number, page, window, line_shift) {
                page.used &= !(1 << index);
                let Some((group, bytes)) = page.lines[index].take() else { continue };
                runs_of_bits(bytes, line).for_each(|run| take(run, &group));
            }
            page.used == 0
        });
        emptied.for_each(drop);
    }
}
