//! The scalar unit's way to GM: accesses through the DCache, flushes, and the writes that are under way.
//!
//! A miss stalls the access until its fill arrives, unless it is one of a run of stores, which leave a trail. Hits need nothing of the port, but the checker must hear of them,
//! so they are sent as notes, with neighbouring bytes of one epoch joined. A store that the policy does not delay, and any
//! access to a coherent cache, is a request of its own.

mod trailing;

use std::hash::{Hash, Hasher};
use std::ops::Range;

use sim_cache::hazard::{Access, AccessKind};
use sim_cache::{CacheLine, DCache, Region};
use sim_isa::plan::Atomic;
use sim_isa::{Pipe, Site};
use trailing::Trailing;

use super::context::{Attempt, Context, Incomplete, Stall};
use super::held::HeldLines;
use super::scalar_access::ScalarAccess;
use super::setup::Scheduling;
use super::streak::{PIECE_BYTES, Stores};
use crate::observer::Moment;
use crate::port::{Departure, Flush, GmAccess, Loaded, Note, Request, SharedMemory, Trail};
use crate::report::{Action, Detail, FindingKind};

/// How far back an access looks for a note that it can extend.
const NOTES_SEARCHED: usize = 6;

#[derive(Clone, Debug)]
pub(super) struct CacheUnit {
    dcache: DCache,
    held: HeldLines,
    pub has_flushed: bool,
    /// Write-backs and direct stores that the port has not served.
    writes_under_way: u32,
    writes_land: Moment,
    /// The stepper has let the access at hand go ahead.
    unpaused: bool,
    /// The bytes of the access at hand that are done, and what it has loaded from them.
    progress: (u8, [u8; 8]),
    /// The last load, which a spinning core is blamed on.
    pub last_load: Option<(Site, Region)>,
    /// It is open while the scalar unit runs ahead of its stores.
    pub trail: Option<Box<Trail>>,
    trailing: Trailing,
}

impl Hash for CacheUnit {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.dcache, self.unpaused, self.progress).hash(state);
    }
}

impl CacheUnit {
    pub fn new(dcache: DCache, runs_ahead: bool) -> Self {
        let (held, (writes_land, progress)) = (HeldLines::new(dcache.line_bytes()), Default::default());
        Self {
            dcache,
            held,
            has_flushed: false,
            writes_under_way: 0,
            writes_land,
            unpaused: false,
            progress,
            last_load: None,
            trail: None,
            trailing: Trailing::new(runs_ahead),
        }
    }

    pub fn without_checks(&self) -> Self {
        let (dcache, held) = (self.dcache.clone(), HeldLines::new(self.dcache.line_bytes()));
        Self { dcache, held, trail: None, trailing: Trailing::new(false), ..*self }
    }

    pub fn dcache(&self) -> &DCache {
        &self.dcache
    }

    pub fn into_dcache(self) -> DCache {
        self.dcache
    }

    /// Drops a line unasked, and returns it if it was dirty.
    pub fn evict(&mut self, address: u64) -> Option<Box<CacheLine>> {
        self.dcache.flush_line(address)
    }

    /// When the last write arrived, if all have.
    pub fn writes_landed(&self) -> Option<Moment> {
        (self.writes_under_way == 0).then_some(self.writes_land)
    }

    /// Notes that a write-back or direct store arrives at `at`.
    pub fn acknowledge(&mut self, at: u64) {
        self.writes_under_way -= 1;
        self.writes_land.at = self.writes_land.at.max(at);
    }

    /// Loads, or stores `value`.
    #[inline(always)]
    pub fn access(&mut self, access: &ScalarAccess, value: u64, cx: &mut Context, gm: &SharedMemory) -> Attempt<u64> {
        let first_try = cx.answer.is_none() && !self.unpaused;
        let is_inside = || {
            gm.memory.allocation_near(access.address).is_some_and(|it| {
                it.address() <= access.address && access.address + u64::from(access.bytes) <= it.end()
            })
        };
        if first_try && !is_inside() {
            cx.admit_global(&access.region(), access.writes, access.cycle, &gm.memory, |cx| cx.scalar_party(access))?;
        }
        let is_in_one_line = self.dcache.line_of(access.address ^ (access.address + u64::from(access.bytes) - 1)) == 0;
        if is_in_one_line && cx.setup.is_timed() && !cx.setup.limits.is_direct(access.writes) {
            let mut word = value.to_le_bytes();
            self.access_line(access, &mut word[..access.bytes.into()], cx, gm)?;
            return Ok(u64::from_le_bytes(word));
        }
        self.access_in_parts(access, value, cx, gm)
    }

    /// Stores `bytes` to one line, or loads them from it.
    #[inline(always)]
    fn access_line(&mut self, access: &ScalarAccess, bytes: &mut [u8], cx: &mut Context, gm: &SharedMemory) -> Attempt {
        let missed = cx.answer.is_some();
        if missed {
            self.fill(access, cx);
        }
        let is_held = if access.writes {
            self.dcache.store(access.address, bytes)
        } else {
            self.dcache.load(access.address, bytes)
        };
        if !is_held {
            self.prefetch_for(access.address, gm);
            self.trailing.note_miss(access.writes, cx.order.position);
            return Err(Self::miss(access, cx));
        }
        cx.timeline.counters.dcache_hits += u64::from(!missed);
        if !access.writes {
            self.last_load = Some((access.site, access.region()));
        }
        if cx.setup.options.checks {
            if self.held.hold(access, missed, cx) && !access.writes {
                self.check_inherited(access, bytes, cx, gm);
            }
            self.note_hit(access, cx);
        }
        Ok(())
    }

    #[inline(never)]
    fn access_in_parts(
        &mut self,
        access: &ScalarAccess,
        value: u64,
        cx: &mut Context,
        gm: &SharedMemory,
    ) -> Attempt<u64> {
        if !self.unpaused && cx.setup.scheduling == (Scheduling::Stepped { pauses: true }) {
            self.unpaused = cx.answer.take().is_some();
            if !self.unpaused {
                return Err(cx.ask(access.cycle, Request::Pause(self.dcache.line_of(access.address))));
            }
        }
        // An unaligned access can lie in two lines.
        while self.progress.0 < access.bytes {
            let done = self.progress.0;
            let address = access.address + u64::from(done);
            let in_line = self.dcache.line_of(address) + self.dcache.line_bytes() - address;
            let part = ScalarAccess { address, bytes: in_line.min((access.bytes - done).into()) as u8, ..*access };
            let lanes = usize::from(done)..usize::from(done + part.bytes);
            if cx.setup.limits.is_direct(access.writes) {
                self.access_directly(&part, lanes, value, cx)?;
            } else {
                let mut word = if access.writes { value.to_le_bytes() } else { self.progress.1 };
                self.access_line(&part, &mut word[lanes], cx, gm)?;
                if !access.writes {
                    self.progress.1 = word;
                }
            }
            self.progress.0 += part.bytes;
        }
        self.unpaused = false;
        Ok(u64::from_le_bytes(std::mem::take(&mut self.progress).1))
    }

    /// Has the port carry out `access`, which is the `lanes` of a load or of a store of `value`.
    #[cold]
    fn access_directly(&mut self, access: &ScalarAccess, lanes: Range<usize>, value: u64, cx: &mut Context) -> Attempt {
        // As an instruction's does, its place in the order tells it from the same access in the loop's last pass.
        cx.order.position += u64::from(cx.answer.is_none());
        match cx.answer.take() {
            Some(_) if access.writes => Ok(()),
            Some(answer) => {
                cx.order.acquire(&answer.learnt);
                self.progress.1[lanes].copy_from_slice(&answer.word().to_le_bytes()[..access.bytes.into()]);
                Ok(())
            }
            None if access.writes => {
                let value = value >> (8 * lanes.start);
                self.dcache.store(access.address, &value.to_le_bytes()[..lanes.len()]);
                self.send_store(access, AccessKind::Store, (value, None), cx)
            }
            None => Err(cx.ask(access.cycle, Request::Load(cx.gm_access(access, AccessKind::Load).into()))),
        }
    }

    /// Brings the line of `access` in ahead of its use.
    pub fn preload(&mut self, access: &ScalarAccess, cx: &mut Context) -> Attempt {
        if cx.setup.limits.is_coherent {
            let asks = cx.answer.take().is_none() && cx.setup.is_timed();
            return if asks {
                Err(cx.ask(access.cycle, Request::Fill(cx.gm_access(access, AccessKind::Load).into())))
            } else {
                Ok(())
            };
        }
        let missed = cx.answer.is_some();
        if missed {
            self.fill(access, cx);
        } else if !self.dcache.holds(access.address) {
            return Err(Self::miss(access, cx));
        }
        cx.timeline.counters.dcache_hits += u64::from(!missed);
        if cx.setup.options.checks {
            self.held.hold(access, missed, cx);
        }
        Ok(())
    }

    /// Other cores are served before this miss ends, which gives the host time to fetch what it will touch.
    #[inline(never)]
    fn prefetch_for(&self, address: u64, gm: &SharedMemory) {
        gm.memory.prefetch(address);
        self.dcache.prefetch_victim(address).into_iter().for_each(|victim| gm.memory.prefetch(victim));
    }

    #[inline(never)]
    fn miss(access: &ScalarAccess, cx: &mut Context) -> Incomplete {
        cx.timeline.counters.dcache_misses += 1;
        cx.ask(access.cycle, Request::Fill(boxed(|| cx.gm_access(access, kind_of(access)))))
    }

    /// Takes in the line that `access` has waited for.
    #[inline(never)]
    fn fill(&mut self, access: &ScalarAccess, cx: &mut Context) {
        let Some(answer) = cx.answer.take() else { return };
        cx.order.acquire(&answer.learnt);
        if let Loaded::Line(line) = answer.loaded
            && let Some(victim) = self.dcache.insert(line)
        {
            self.write_back(victim, Departure::Eviction, access.site, access.cycle, cx);
        }
    }

    /// Earlier launches are not in the checker's history, so their leftovers are judged by value.
    #[cold]
    fn check_inherited(&self, access: &ScalarAccess, loaded: &[u8], cx: &mut Context, gm: &SharedMemory) {
        if !self.dcache.is_dirty(access.address) && gm.memory.stored(access.address, loaded.len()) != Some(loaded) {
            cx.log.error(FindingKind::StaleRead, cx.scalar_party(access), Detail::StaleFromEarlierKernel);
        }
    }

    /// Tells the checker of the bytes that it has not heard of in this epoch.
    #[inline(always)]
    fn note_hit(&mut self, access: &ScalarAccess, cx: &mut Context) {
        if self.is_new_note(access, cx) {
            self.send_note(access, cx);
        }
    }

    /// Whether that needs a note of its own. If not, an earlier one has `access` by now.
    #[inline(always)]
    fn is_new_note(&mut self, access: &ScalarAccess, cx: &mut Context) -> bool {
        if !self.held.is_news(access, cx.order.epoch()) {
            return false;
        }
        let stamp = cx.order.scalar_stamp(access.from_tensor);
        if self.dcache.line_of(access.address) != access.address
            && let Some(earlier) = self.hit_before(access.address, access.site, cx)
            && (earlier.kind, earlier.stamp) == (kind_of(access), stamp)
        {
            earlier.region = Region::new(earlier.region.start(), earlier.region.span() + u64::from(access.bytes));
            return false;
        }
        true
    }

    /// A recent note of accesses by the instruction at `site`, which ends at `address` and so may be extended.
    #[inline(always)]
    fn hit_before<'a>(&'a mut self, address: u64, site: Site, cx: &'a mut Context) -> Option<&'a mut Access> {
        let origin = cx.origin(site);
        let is_it = |hit: &&mut Access| hit.region.end() == address && hit.origin == origin;
        match &mut self.trail {
            Some(trail) => {
                trail.hits.stores.iter_mut().rev().take(NOTES_SEARCHED).map(|hit| &mut hit.access).find(is_it)
            }
            None => cx.outbox.latest_notes(NOTES_SEARCHED).find(is_it),
        }
    }

    #[inline(never)]
    fn send_note(&self, access: &ScalarAccess, cx: &mut Context) {
        let note = boxed(|| Note { hit: cx.gm_access(access, kind_of(access)), fill: self.held.latest_fill().clone() });
        cx.outbox.send(access.cycle, Request::Touched(note));
    }

    /// How far a streak can go after `store`, which is done: in its line, and over bytes that would extend its note.
    #[inline(always)]
    pub fn streak_end(&mut self, store: &ScalarAccess, cx: &mut Context) -> Option<u64> {
        let next = store.address + u64::from(store.bytes);
        let end = (store.address | (self.dcache.line_bytes().min(PIECE_BYTES) - 1)) + 1;
        let is_delayed = cx.setup.is_timed() && !cx.setup.limits.is_direct(true);
        let mut is_noted = |cx: &mut Context| {
            let stamp = cx.order.scalar_stamp(store.from_tensor);
            self.held.has_no_stores_from(next)
                && self.hit_before(next, store.site, cx).is_some_and(|it| it.stamp == stamp)
        };
        (is_delayed && next < end && (!cx.setup.options.checks || is_noted(cx))).then_some(end)
    }

    /// Does what each of the `stores` would have done by itself.
    #[inline(never)]
    pub fn store_streak(&mut self, Stores { address, bytes, site, count }: Stores, cx: &mut Context) {
        self.dcache.store(address, bytes);
        cx.timeline.counters.dcache_hits += count;
        if let Some(note) = self.hit_before(address, site, cx) {
            note.region = Region::new(note.region.start(), note.region.span() + bytes.len() as u64);
            self.held.note_stores(address, bytes.len());
        }
    }

    /// Flushes the line of `address`, or all, without waiting for the write-backs.
    pub fn flush(&mut self, address: Option<u64>, site: Site, at: u64, cx: &mut Context) {
        let line = address.map(|address| self.dcache.line_of(address));
        let dirty = self.dcache.flush(line);
        if cx.setup.limits.is_coherent && cx.setup.is_timed() {
            self.writes_under_way += 1;
            cx.outbox.send(at, Request::Release(line));
        }
        let lines = self.held.release(line);
        if !lines.is_empty() {
            cx.outbox
                .send(at, Request::Flushed(Box::new(Flush { lines, view: cx.order.view(), origin: cx.origin(site) })));
        }
        dirty.into_iter().for_each(|line| self.write_back(line, Departure::Flush, site, at, cx));
        cx.order.end_epoch();
        self.has_flushed = true;
    }

    fn write_back(&mut self, line: Box<CacheLine>, departure: Departure, site: Site, at: u64, cx: &mut Context) {
        self.writes_under_way += 1;
        let write = boxed(|| self.access_of_write_back(line.address, site, cx));
        cx.outbox.send(at, Request::WriteBack(write, line, departure));
    }

    #[inline(always)]
    fn access_of_write_back(&self, line: u64, site: Site, cx: &Context) -> GmAccess {
        let region = Region::new(line, self.dcache.line_bytes());
        let access = Access { region, kind: AccessKind::Store, stamp: cx.order.next_fence(), origin: cx.origin(site) };
        GmAccess { access, view: cx.order.view() }
    }

    /// Sends a store to memory. Under a stepper it waits, so that later requests cannot overtake it, and a coherent cache
    /// waits for its line.
    pub fn send_store(
        &mut self,
        access: &ScalarAccess,
        kind: AccessKind,
        (value, atomic): (u64, Option<Atomic>),
        cx: &mut Context,
    ) -> Attempt {
        // In an epoch of its own, it differs from the fills before it and from the accesses after it.
        cx.order.end_epoch();
        cx.outbox.send(access.cycle, Request::Store(cx.gm_access(access, kind).into(), value, atomic));
        cx.order.end_epoch();
        if !cx.setup.is_timed() || kind.is_cached() && cx.setup.limits.is_coherent {
            return Err(cx.stall_on(Stall::Memory));
        }
        self.writes_under_way += 1;
        Ok(())
    }

    /// Reports the stores that are still cached when a kernel ends with no flush.
    pub fn report_unflushed(&self, cx: &mut Context) {
        for (site, region) in self.held.stores() {
            let store = cx.party(Pipe::Scalar, Action::Store, site).at(cx.local.place(&region));
            cx.log.error(FindingKind::UnflushedWrite, store, Detail::Unflushed { barrier_only: false });
        }
    }
}

fn kind_of(access: &ScalarAccess) -> AccessKind {
    if access.writes { AccessKind::Store } else { AccessKind::Load }
}

/// Allocating first lets the value be made in its box.
#[inline(always)]
fn boxed<T>(make: impl FnOnce() -> T) -> Box<T> {
    Box::write(Box::new_uninit(), make())
}
