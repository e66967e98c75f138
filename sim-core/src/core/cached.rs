//! Scalar accesses to GM through the DCache, and the lines that the block may hold.

use std::hash::{Hash, Hasher};
use std::ops::Range;

use rustc_hash::FxHashMap;
use sim_cache::hazard::{Access, Fill, Origin, Way};
use sim_cache::{DCache, DirtyLine, Region};
use sim_isa::Site;

use super::scalar_bus::ScalarAccess;
use super::{Backend, Moment, Request, Scheduling, Seen, Shared, Stall};
use crate::diagnosis::pack;
use crate::report::{Detail, FindingKind, Severity};

/// How far back in the outbox an access looks for a note that it can extend.
const NOTES_SEARCHED: usize = 6;

/// A line that the block has touched and not flushed. The cache may have evicted it, but nothing may rely on that.
#[derive(Clone, Debug)]
pub(super) struct Hold {
    fill: Fill,
    /// The first store to it.
    pub store: Option<(Site, Region)>,
    /// It was in the cache before the block started.
    inherited: bool,
    /// The epoch and bytes of the last loads, and of the last stores, that the checker was told of.
    noted: [(u32, Range<u64>); 2],
}

#[derive(Clone, Debug)]
pub(crate) struct Cached {
    pub dcache: DCache,
    pub(super) holds: FxHashMap<u64, Hold>,
    /// Write-backs and bypass stores that the port has not served.
    pub(super) writes_under_way: u32,
    pub(super) writes_land: Moment,
    /// The instruction at hand has sent its writes, and only waits for them.
    pub(super) sent: bool,
    /// The stepper has let the access at hand go ahead.
    unpaused: bool,
    /// The lines of the access at hand that are done, and the bytes that it has loaded from them.
    progress: (u8, [u8; 8]),
    /// The last load, which a spinning core is blamed on.
    pub last_load: Option<(Site, Region)>,
}

impl Cached {
    pub fn new(dcache: DCache) -> Self {
        Self {
            dcache,
            holds: FxHashMap::default(),
            writes_under_way: 0,
            writes_land: Moment::default(),
            sent: false,
            unpaused: false,
            progress: (0, [0; 8]),
            last_load: None,
        }
    }

    /// When the last write arrived, if all have.
    pub(super) fn writes_landed(&self) -> Option<Moment> {
        (self.writes_under_way == 0).then_some(self.writes_land)
    }

    /// Notes that a write-back or bypass store arrives at `at`.
    pub fn acknowledge(&mut self, at: u64) {
        self.writes_under_way -= 1;
        self.writes_land.at = self.writes_land.at.max(at);
    }
}

impl Hash for Cached {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.dcache, self.sent, self.unpaused, self.progress).hash(state);
    }
}

impl Backend {
    /// Loads, or stores `value`. `None` if the access must be tried again, or the launch is over.
    #[inline(never)]
    pub(super) fn access_cached(&mut self, access: &ScalarAccess, value: u64, shared: &Shared) -> Option<u64> {
        let first_try = self.reply.is_none() && !self.cached.unpaused;
        if first_try {
            self.admit_global(&access.region(), access.writes, access.cycle, &shared.memory, |back| {
                access.witness(back)
            })?;
        }
        if !self.cached.unpaused && self.setup.scheduling == (Scheduling::Stepped { pauses: true }) {
            self.cached.unpaused = self.reply.take().is_some();
            if !self.cached.unpaused {
                self.ask(access.cycle, Request::Pause(self.cached.dcache.line_of(access.address)));
                return None;
            }
        }
        // An unaligned access can lie in two lines.
        while self.cached.progress.0 < access.bytes {
            let done = self.cached.progress.0;
            let address = access.address + u64::from(done);
            let in_line = self.cached.dcache.line_of(address) + self.cached.dcache.line_bytes() - address;
            let part = ScalarAccess { address, bytes: in_line.min((access.bytes - done).into()) as u8, ..*access };
            let inherited = self.bring_in(&part)?;
            let lanes = usize::from(done)..usize::from(done + part.bytes);
            if access.writes {
                self.cached.dcache.store(address, &value.to_le_bytes()[lanes]);
            } else {
                self.cached.dcache.load(address, &mut self.cached.progress.1[lanes.clone()]);
                self.cached.last_load = Some((part.site, part.region()));
                if inherited {
                    self.check_inherited(&part, lanes, shared);
                }
            }
            self.note_cached(&part);
            self.cached.progress.0 += part.bytes;
        }
        self.cached.unpaused = false;
        Some(u64::from_le_bytes(std::mem::take(&mut self.cached.progress).1))
    }

    /// Sends a request, and stalls the scalar unit until its answer.
    pub(super) fn ask(&mut self, at: u64, request: Request) {
        self.outbox.send(at, request);
        self.stall = Some(Stall::Memory);
    }

    pub(super) fn origin(&self, site: Site) -> Origin {
        Origin { site: pack(site), order: self.order.position }
    }

    pub(super) fn seen(&self, access: &ScalarAccess, way: Way) -> Seen {
        let stamp = self.order.scalar_stamp(access.from_tensor);
        Seen {
            access: Access { region: access.region(), way, stamp, origin: self.origin(access.site) },
            view: self.order.view(),
        }
    }

    /// Makes sure that the line of `access` is cached and held, and says whether an earlier kernel left it there.
    pub(super) fn bring_in(&mut self, access: &ScalarAccess) -> Option<bool> {
        let line = self.cached.dcache.line_of(access.address);
        let reply = self.reply.take();
        let missed = reply.is_some();
        if let Some(reply) = reply {
            self.order.acquire(&reply.learnt);
            if let Some(victim) = self.cached.dcache.fill(line, reply.bytes) {
                self.write_back(victim, access.site, access.cycle);
            }
        } else if self.cached.dcache.holds(line) {
            self.timeline.counters.dcache_hits += 1;
        } else {
            self.timeline.counters.dcache_misses += 1;
            self.ask(
                access.cycle,
                Request::Fill(self.seen(access, if access.writes { Way::Store } else { Way::Load })),
            );
            return None;
        }
        if !self.setup.options.checks {
            return Some(false);
        }
        let origin = self.origin(access.site);
        let hold = self.cached.holds.entry(line).or_insert_with(|| Hold {
            fill: Fill { view: self.order.view(), origin },
            store: None,
            inherited: !missed,
            noted: Default::default(),
        });
        hold.inherited &= !missed;
        Some(hold.inherited && hold.store.is_none())
    }

    /// Earlier launches are not in the checker's history, so their leftovers are judged by value.
    #[cold]
    fn check_inherited(&mut self, access: &ScalarAccess, lanes: Range<usize>, shared: &Shared) {
        let line = self.cached.dcache.line_of(access.address);
        let is_clean = self.cached.dcache.lines().any(|held| held == (line, false));
        if is_clean && shared.memory.stored(access.address, lanes.len()) != Some(&self.cached.progress.1[lanes]) {
            self.report(FindingKind::StaleRead, Severity::Error, access.witness(self), Detail::StaleFromEarlierKernel);
        }
    }

    /// Tells the checker of the bytes that it has not heard of in this epoch.
    fn note_cached(&mut self, access: &ScalarAccess) {
        let line = self.cached.dcache.line_of(access.address);
        let Some(hold) = self.cached.holds.get_mut(&line) else { return };
        let (region, epoch) = (access.region(), self.order.epoch());
        if access.writes {
            hold.store.get_or_insert((access.site, region));
        }
        let noted = &mut hold.noted[usize::from(access.writes)];
        let adjoins = noted.0 == epoch && region.start() <= noted.1.end && noted.1.start <= region.end();
        if adjoins && noted.1.start <= region.start() && region.end() <= noted.1.end {
            return;
        }
        let bytes = if adjoins {
            noted.1.start.min(region.start())..noted.1.end.max(region.end())
        } else {
            region.start()..region.end()
        };
        *noted = (epoch, bytes);

        let (way, stamp) =
            (if access.writes { Way::Store } else { Way::Load }, self.order.scalar_stamp(access.from_tensor));
        let origin = Origin { site: pack(access.site), order: self.order.position };
        for (_, request) in self.outbox.requests.iter_mut().rev().take(NOTES_SEARCHED) {
            if let Request::Touched(Seen { access: earlier, .. }, _) = request
                && (earlier.way, earlier.stamp, earlier.origin) == (way, stamp, origin)
                && earlier.region.start() >= line
                && earlier.region.end() == region.start()
                && let Some(joined) = earlier.region.joined(&region)
            {
                earlier.region = joined;
                return;
            }
        }
        let fill = hold.fill.clone();
        self.outbox.send(access.cycle, Request::Touched(self.seen(access, way), fill));
    }

    /// Sends a dirty line to memory, without waiting for it.
    pub fn write_back(&mut self, line: DirtyLine, site: Site, at: u64) {
        let region = Region::new(line.address, line.bytes.len() as u64);
        let access = Access { region, way: Way::Store, stamp: self.order.next_fence(), origin: self.origin(site) };
        self.cached.writes_under_way += 1;
        self.outbox.send(at, Request::WriteBack(Seen { access, view: self.order.view() }, Box::new(line)));
    }
}
