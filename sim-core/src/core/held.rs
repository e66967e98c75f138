//! The lines that a block has touched and not flushed. The cache may have evicted them, but nothing may rely on that.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use sim_cache::hazard::Fill;
use sim_cache::{Region, set_bits};
use sim_isa::Site;
use smallvec::SmallVec;

use super::context::Context;
use super::scalar_access::ScalarAccess;

/// How many of the latest holds a new line can share.
const HOLDS_SHARED: usize = 8;
/// The most pieces of 64 bytes for which repeated accesses are recognised. Past that, the checker hears of them again.
const MOST_NOTED: usize = 448;

/// How a line is held. A loop holds many in the same way, and they share this.
#[derive(Clone, Debug, PartialEq)]
struct Hold {
    fill: Fill,
    is_stored_to: bool,
    /// It was in the cache before the block started.
    is_inherited: bool,
}

/// The holds among 64 neighbouring lines, each with a bit for the lines that it is for.
type Page = SmallVec<[(Arc<Hold>, u64); 1]>;

#[derive(Clone, Debug, Default)]
pub(super) struct HeldLines {
    line_shift: u32,
    pages: FxHashMap<u64, Page>,
    /// The number of the latest line, with its hold.
    latest: Option<(u64, Arc<Hold>)>,
    /// The latest last.
    recent: Vec<Arc<Hold>>,
    /// The first store to each line, if the kernel ends with no flush.
    stores: FxHashMap<u64, (Site, Region)>,
    /// The bytes that the checker has heard of in the epoch `noted_epoch`, by piece and way of access: for loads, which
    /// often come back to a table, and for the latest stores.
    noted: FxHashMap<u64, u64>,
    noted_stores: (u64, u64),
    noted_epoch: u32,
}

impl HeldLines {
    pub fn new(line_bytes: u64) -> Self {
        Self { line_shift: line_bytes.trailing_zeros(), ..Self::default() }
    }

    /// Holds the line of `access`, and says whether it is as an earlier kernel left it.
    #[inline(always)]
    pub fn hold(&mut self, access: &ScalarAccess, missed: bool, cx: &Context) -> bool {
        let number = access.address >> self.line_shift;
        match &self.latest {
            Some((latest, hold)) if *latest == number && !missed && (hold.is_stored_to || !access.writes) => {
                hold.is_inherited
            }
            _ => self.hold_another(number, access, missed, cx),
        }
    }

    fn hold_another(&mut self, number: u64, access: &ScalarAccess, missed: bool, cx: &Context) -> bool {
        let (page, bit) = (self.pages.entry(number / 64).or_default(), 1 << (number % 64));
        let hold = match page.iter().find(|it| it.1 & bit != 0) {
            Some((held, _)) if (held.is_stored_to || !access.writes) && !(held.is_inherited && missed) => {
                return make_latest(&mut self.latest, number, held);
            }
            Some((held, _)) => {
                Hold { fill: held.fill.clone(), is_stored_to: held.is_stored_to || access.writes, is_inherited: false }
            }
            None => {
                let fill = Fill { view: cx.order.view(), origin: cx.origin(access.site) };
                Hold { fill, is_stored_to: access.writes, is_inherited: !missed && !access.writes }
            }
        };
        if access.writes && !cx.setup.options.exit_flush {
            self.stores.insert(number, (access.site, access.region()));
        }
        let shared = match self.recent.iter().rposition(|known| **known == hold) {
            Some(index) => &self.recent[index],
            None => {
                self.recent.drain(..self.recent.len().saturating_sub(HOLDS_SHARED - 1));
                self.recent.push_mut(Arc::new(hold))
            }
        };
        take_from(page, bit);
        match page.iter_mut().find(|it| Arc::ptr_eq(&it.0, shared)) {
            Some((_, lines)) => *lines |= bit,
            None => page.push((shared.clone(), bit)),
        }
        make_latest(&mut self.latest, number, shared)
    }

    /// The fill of the line that was held last.
    #[inline]
    pub fn latest_fill(&self) -> &Fill {
        &self.latest.as_ref().expect("a line is held before it is accessed").1.fill
    }

    /// Whether `access` has bytes that no access of its kind had in this `epoch`.
    #[inline(always)]
    pub fn is_news(&mut self, access: &ScalarAccess, epoch: u32) -> bool {
        if std::mem::replace(&mut self.noted_epoch, epoch) != epoch || self.noted.len() == MOST_NOTED {
            self.noted.clear();
            self.noted_stores = (0, 0);
        }
        let bytes = ((1u128 << access.bytes) - 1) << (access.address % 64);
        let piece = access.address & !63 | u64::from(access.from_tensor);
        if access.writes && self.noted_stores.0 != piece {
            self.noted_stores = (piece, 0);
        }
        let noted = if access.writes { &mut self.noted_stores.1 } else { self.noted.entry(piece).or_default() };
        bytes & !u128::from(std::mem::replace(noted, *noted | bytes as u64)) != 0
    }

    /// Whether the checker has heard of no store from `address` to the end of the piece that was stored to last.
    #[inline(always)]
    pub fn has_no_stores_from(&self, address: u64) -> bool {
        self.noted_stores.1 >> (address % 64) == 0
    }

    /// Notes that it hears of `bytes` more in that piece.
    pub fn note_stores(&mut self, address: u64, bytes: usize) {
        self.noted_stores.1 |= ((1 << bytes) - 1) << (address % 64);
    }

    /// Lets go of `line`, or of all. Returns those that were stored to.
    pub fn release(&mut self, line: Option<u64>) -> Vec<u64> {
        self.latest = None;
        let Some(line) = line else {
            self.stores.clear();
            let (shift, pages) = (self.line_shift, std::mem::take(&mut self.pages).into_iter());
            let stored_to = |page: Page| page.iter().filter(|it| it.0.is_stored_to).fold(0, |all, it| all | it.1);
            let lines =
                |(index, page)| set_bits(stored_to(page)).map(move |bit| (index * 64 + u64::from(bit)) << shift);
            return pages.flat_map(lines).collect();
        };
        let number = line >> self.line_shift;
        self.stores.remove(&number);
        let Entry::Occupied(mut page) = self.pages.entry(number / 64) else { return Vec::new() };
        let was_stored_to = take_from(page.get_mut(), 1 << (number % 64));
        if page.get().is_empty() {
            page.remove();
        }
        Vec::from_iter(was_stored_to.then_some(line))
    }

    /// The first store to each line, in order, if the kernel ends with no flush.
    pub fn stores(&self) -> Vec<(Site, Region)> {
        let mut stores: Vec<_> = self.stores.values().copied().collect();
        stores.sort_unstable_by_key(|store| store.1);
        stores
    }
}

/// Takes the line `bit` from its hold in `page`, and says whether it was stored to.
fn take_from(page: &mut Page, bit: u64) -> bool {
    let Some(index) = page.iter().position(|it| it.1 & bit != 0) else { return false };
    let (hold, lines) = &mut page[index];
    let was_stored_to = hold.is_stored_to;
    *lines &= !bit;
    if *lines == 0 {
        page.swap_remove(index);
    }
    was_stored_to
}

/// Says whether `hold` is inherited. Most often the hold stays the same, and needs no counting.
#[inline]
fn make_latest(latest: &mut Option<(u64, Arc<Hold>)>, number: u64, hold: &Arc<Hold>) -> bool {
    match latest {
        Some((latest, known)) if Arc::ptr_eq(known, hold) => *latest = number,
        _ => *latest = Some((number, hold.clone())),
    }
    hold.is_inherited
}
