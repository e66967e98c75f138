//! The DCache while the scalar unit runs ahead: stores that miss take unfilled lines, and are added to the trail.

use sim_cache::Traffic;
use sim_cache::hazard::{Access, AccessKind};

use super::CacheUnit;
use crate::core::context::Context;
use crate::core::scalar_access::ScalarAccess;
use crate::port::{Hit, Hits, Miss, Trail};

/// A trail begins after this many stores have missed with no custom instruction and no load's miss between them.
const MISSES_BEFORE: u32 = 4;
/// Longer trails would not stay in the host's cache.
const MOST_MISSES: usize = 64;
/// How many of the latest fills a hit can share.
const FILLS_SHARED: usize = 8;

/// Tells when a trail is likely to be long.
#[derive(Clone, Copy, Debug)]
pub(super) struct Trailing {
    is_allowed: bool,
    /// The place in program order of the latest misses, and how many there were.
    position: u64,
    misses: u32,
}

impl Trailing {
    pub fn new(is_allowed: bool) -> Self {
        Self { is_allowed, position: 0, misses: 0 }
    }

    #[inline]
    pub fn note_miss(&mut self, writes: bool, position: u64) {
        let before = if std::mem::replace(&mut self.position, position) == position { self.misses } else { 0 };
        self.misses = if writes && self.is_allowed { MISSES_BEFORE.min(before + 1) } else { 0 };
    }
}

impl CacheUnit {
    /// Whether `store` misses, and many more are likely to.
    #[inline(always)]
    pub fn wants_trail(&self, store: &ScalarAccess, cx: &Context) -> bool {
        (self.trailing.misses, self.trailing.position) == (MISSES_BEFORE, cx.order.position)
            && cx.answer.is_none()
            && !self.dcache.holds(store.address)
    }

    #[cold]
    pub fn open_trail(&mut self, first: &ScalarAccess, cx: &Context) {
        self.trail = Some(Box::new(Trail {
            misses: Vec::with_capacity(MOST_MISSES),
            victims: Vec::with_capacity(MOST_MISSES),
            hits: Hits { view: cx.order.view(), fills: Vec::new(), stores: Vec::with_capacity(2 * MOST_MISSES) },
            samples: Vec::new(),
            write: self.access_of_write_back(0, first.site, cx),
            lines: Vec::with_capacity(MOST_MISSES * self.dcache.line_bytes() as usize),
            traffic: [Traffic::default(); 2],
            served: 0,
            waited: 0,
            evicted: 0,
        }));
    }

    /// Stores `value` in one line of the allocation at `buffer`. `None` if the trail has to end first.
    #[inline(always)]
    pub fn store_ahead(&mut self, store: &ScalarAccess, value: u64, buffer: u64, cx: &mut Context) -> Option<()> {
        let bytes = &value.to_le_bytes()[..store.bytes.into()];
        let missed = !self.dcache.store(store.address, bytes);
        if missed {
            self.miss_ahead(store, bytes)?;
        }
        let counters = &mut cx.timeline.counters;
        *if missed { &mut counters.dcache_misses } else { &mut counters.dcache_hits } += 1;
        if cx.setup.options.checks {
            self.held.hold(store, missed, cx);
            if self.is_new_note(store, cx) {
                self.add_hit(store, buffer, cx)?;
            }
        }
        Some(())
    }

    #[inline]
    fn miss_ahead(&mut self, store: &ScalarAccess, bytes: &[u8]) -> Option<()> {
        let trail = self.trail.as_mut().filter(|trail| trail.misses.len() < MOST_MISSES)?;
        let (line, victims) = (self.dcache.line_of(store.address), trail.victims.len());
        self.dcache.claim(line, &mut trail.victims)?;
        self.dcache.store(store.address, bytes);
        let evicts = trail.victims.len() > victims;
        trail.misses.push(Miss { site: store.site, cycle: store.cycle, line, evicts, filled: 0, written: 0 });
        Some(())
    }

    #[inline(always)]
    fn add_hit(&mut self, store: &ScalarAccess, buffer: u64, cx: &Context) -> Option<()> {
        let (Hits { fills, stores, .. }, own) = (&mut self.trail.as_mut()?.hits, self.held.latest_fill());
        let mut latest = fills.iter().enumerate().rev().take(FILLS_SHARED);
        let fill = latest.find(|(_, known)| *known == own).map_or(fills.len(), |(index, _)| index);
        if fill == fills.len() {
            fills.push(own.clone());
        }
        let (stamp, origin) = (cx.order.scalar_stamp(store.from_tensor), cx.origin(store.site));
        stores.push(Hit {
            access: Access { region: store.region(), kind: AccessKind::Store, stamp, origin },
            buffer,
            fill,
        });
        Some(())
    }

    /// The host has lost this cache's lines to those of the other cores, and this `trail` and the next touch many.
    pub fn prefetch_after(&self, trail: &Trail) {
        self.dcache.prefetch_lines(8 * trail.misses.len());
    }

    /// Fills the lines of `trail`, which the port has served.
    pub fn close_trail(&mut self, trail: &Trail) {
        for (miss, memory) in trail.misses.iter().zip(trail.lines.chunks(self.dcache.line_bytes() as usize)) {
            self.dcache.fill_late(miss.line, memory);
            self.writes_land.at = self.writes_land.at.max(miss.written);
        }
        if trail.misses.len() == 1 {
            self.trailing.misses = 0;
        }
    }
}
