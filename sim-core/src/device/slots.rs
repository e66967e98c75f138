//! The physical cores. A *slot* is one of them, with the block on it and the times that the scheduler goes by.

use std::hash::{Hash, Hasher};

use sim_cache::DCache;
use sim_cache::order::Snapshot;
use sim_isa::LocalMemories;
use triomphe::Arc;

use super::moves::Move;
use crate::core::{BlockResult, BlockStart, Core, Hardware, Timeline};
use crate::debug::Onlooker;
use crate::launch::LaunchId;
use crate::observer::{Moment, Observer, SpanId};
use crate::port::{Reply, Request, SharedMemory, Trail};
use crate::product::Product;
use crate::report::CoreName;
use crate::sites::Sites;

/// A core gives up its spans when it holds this many, which are few enough to be still in the host's cache.
const SPANS_PER_BATCH: usize = 16;

/// Cores and their leftovers are shared between clones of a device until one changes them. This `Arc` has no weak count,
/// so it finds without a locked instruction that a core is not shared.
#[derive(Clone, Debug)]
pub(super) struct Slot {
    pub name: CoreName,
    pub launch: LaunchId,
    /// When its last block ended.
    pub free: Moment,
    core: Option<Arc<Core>>,
    /// What the last block left; `None` while a block runs, and before the first.
    leftovers: Option<Arc<Hardware>>,
    last_span: SpanId,
    /// The time of the core's next event that is known.
    next_event: u64,
    /// The core can go on if it may run past this time.
    runnable_from: u64,
    /// The core's trail, while the port serves that.
    pub trail: Option<Box<Trail>>,
    /// The time of the core's first request, or of the next on its trail.
    first_request: u64,
    has_batch: bool,
    /// The core's fingerprint, while it is unchanged.
    fingerprint: Option<u128>,
    /// Under a stepper, all that the core can do next, while it is unchanged and can do nothing alone.
    pub moves: Option<std::sync::Arc<[Move]>>,
}

impl Slot {
    fn new(name: CoreName, free: Moment, last_span: SpanId) -> Self {
        let (core, leftovers, has_batch, fingerprint, moves) = Default::default();
        let (launch, [next_event, runnable_from, first_request]) = (LaunchId(0), [u64::MAX; 3]);
        Self {
            name,
            launch,
            free,
            core,
            leftovers,
            last_span,
            next_event,
            runnable_from,
            trail: None,
            first_request,
            has_batch,
            fingerprint,
            moves,
        }
    }

    pub fn is_free(&self) -> bool {
        self.core.is_none()
    }

    pub fn core(&self) -> &Core {
        self.core.as_ref().expect("only a slot with a block makes requests")
    }

    #[inline]
    pub fn core_mut(&mut self) -> &mut Core {
        (self.fingerprint, self.moves) = (None, None);
        Arc::make_mut(self.core.as_mut().expect("only a slot with a block makes requests"))
    }

    /// The time from which the core can go on without the port, or `u64::MAX`.
    pub fn runnable_from(&self) -> u64 {
        self.runnable_from
    }

    #[inline(always)]
    pub fn take_request(&mut self, index: usize) -> Option<(u64, Request)> {
        self.first_request = self.core().requests().get(usize::from(index == 0)).map_or(u64::MAX, |first| first.0);
        self.core_mut().take_request(index)
    }

    pub fn shared_core(&self) -> Option<Arc<Core>> {
        self.core.clone()
    }

    pub fn advance(&mut self, gm: &SharedMemory, until: u64) {
        self.advance_watched(gm, until, None);
    }

    pub fn advance_watched(&mut self, gm: &SharedMemory, until: u64, onlooker: Onlooker) {
        let core = self.core_mut();
        let (next, horizon, first) = (core.advance_watched(gm, until, onlooker), core.horizon(), first_request(core));
        self.has_batch = core.spans().is_some_and(|spans| spans.len() >= SPANS_PER_BATCH);
        (self.next_event, self.first_request) = (next, first);
        self.runnable_from = if next < horizon { next } else { u64::MAX };
    }
}

fn first_request(core: &Core) -> u64 {
    core.requests().front().map_or(u64::MAX, |first| first.0)
}

#[derive(Clone, Debug)]
pub(super) struct Slots {
    /// By kind, then by index.
    slots: Vec<Slot>,
    /// Those that hold a block, in order.
    busy: Vec<usize>,
    /// No request after this time may be served before the cores have advanced again.
    service_limit: u64,
}

impl std::ops::Index<usize> for Slots {
    type Output = Slot;

    fn index(&self, slot: usize) -> &Slot {
        &self.slots[slot]
    }
}

impl std::ops::IndexMut<usize> for Slots {
    fn index_mut(&mut self, slot: usize) -> &mut Slot {
        &mut self.slots[slot]
    }
}

impl Slots {
    pub fn new(product: &Product) -> Self {
        let names =
            product.cores.iter().flat_map(|(&kind, it)| (0..*it.count).map(move |index| CoreName { kind, index }));
        let slots =
            names.enumerate().map(|(slot, name)| Slot::new(name, Moment::default(), SpanId::before_first(slot)));
        Self { slots: slots.collect(), busy: Vec::new(), service_limit: 0 }
    }

    pub fn index_of(&self, name: CoreName) -> usize {
        self.slots.partition_point(|slot| slot.name < name)
    }

    pub fn busy(&self) -> &[usize] {
        &self.busy
    }

    /// Takes the slot `index` out, so that it can advance while the others are looked at. It must be put back.
    pub fn lend(&mut self, index: usize) -> Slot {
        let empty = Slot::new(self[index].name, Moment::default(), SpanId::NONE);
        std::mem::replace(&mut self[index], empty)
    }

    /// Starts `block` of `launch` in the free slot `index`.
    pub fn occupy(&mut self, index: usize, launch: LaunchId, block: BlockStart, start: Moment, records_spans: bool) {
        let (slot, product) = (&mut self.slots[index], &block.setup.product);
        let hardware = slot.leftovers.take().map(Arc::unwrap_or_clone).unwrap_or_else(|| {
            let (bytes, shape) = (*product.cores[&slot.name.kind].dcache_bytes, &product.dcache);
            let dcache = DCache::new(product.dcache_policy(), bytes, *shape.line_bytes, *shape.ways);
            Hardware { local: LocalMemories::default(), dcache }
        });
        let timeline = Timeline::new(slot.name, block.block, start, slot.last_span, records_spans);
        (slot.core, slot.launch) = (Some(Arc::new(Core::new(block, hardware, timeline))), launch);
        self.busy.insert(self.busy.partition_point(|&other| other < index), index);
        self.wake(index, start.at);
    }

    /// Takes the block off its core at `at`. A core that `resets` loses what its caches and memories held.
    pub fn vacate(&mut self, index: usize, at: u64, resets: bool, sites: &mut Sites) -> Option<BlockResult> {
        let slot = &mut self.slots[index];
        if let Some(trail) = slot.trail.take() {
            slot.core_mut().receive(at, Reply::Trail(trail), Snapshot::default());
        }
        let (result, hardware) = Arc::unwrap_or_clone(slot.core.take()?).finish(sites);
        *slot = Slot::new(slot.name, Moment { at, ..result.end }, result.last_span);
        slot.leftovers = (!resets).then(|| Arc::new(hardware));
        self.busy.retain(|&other| other != index);
        Some(result)
    }

    /// Gives the core in `slot` the reply to its request of time `at`.
    #[inline]
    pub fn deliver(&mut self, slot: usize, at: u64, reply: Reply, learnt: Snapshot) {
        if let Some(from) = self.slots[slot].core_mut().receive(at, reply, learnt) {
            self.wake(slot, from);
        }
    }

    /// Keeps `trail` in `slot` until its next request is due, or gives it back to the core if it has none.
    #[inline]
    pub fn keep_trail(&mut self, slot: usize, trail: Box<Trail>) {
        self[slot].first_request = trail.next_time().unwrap_or(u64::MAX);
        if self[slot].first_request == u64::MAX {
            self.deliver(slot, 0, Reply::Trail(trail), Snapshot::default());
        } else {
            self[slot].trail = Some(trail);
        }
    }

    /// Notes that the core in `slot` has something new to do, at `at` or later.
    pub fn wake(&mut self, slot: usize, at: u64) {
        let slot = &mut self.slots[slot];
        (slot.runnable_from, slot.next_event, slot.moves) = (0, slot.next_event.min(at), None);
        self.service_limit = self.service_limit.min(at.saturating_sub(1));
    }

    /// The time of the earliest event or request of any core.
    pub fn next_time(&self) -> u64 {
        self.busy.iter().map(|&slot| self[slot].next_event.min(self[slot].first_request)).fold(u64::MAX, u64::min)
    }

    /// The cores that can go on before `until`.
    pub fn runnable(&mut self, until: u64) -> impl DoubleEndedIterator<Item = &mut Slot> {
        let (first, last) = (self.busy.first().copied().unwrap_or(0), self.busy.last().copied().unwrap_or(0));
        self.slots[first..=last].iter_mut().filter(move |slot| slot.runnable_from < until)
    }

    /// Makes due the requests up to `limit` that no core can still get ahead of, or tie with. So their order does not
    /// depend on where rounds end.
    pub fn begin_service(&mut self, limit: u64) {
        self.service_limit =
            self.busy.iter().map(|&slot| self[slot].next_event.saturating_sub(1)).fold(limit, u64::min);
    }

    /// The time of the first request in `slot`, if it is due.
    #[inline]
    pub fn due_request(&self, slot: usize) -> Option<u64> {
        Some(self[slot].first_request).filter(|&at| self.is_due(at))
    }

    pub fn is_due(&self, at: u64) -> bool {
        at <= self.service_limit
    }

    pub fn deliver_spans(&mut self, observer: &mut dyn Observer) {
        for &slot in &self.busy {
            let (launch, slot) = (self.slots[slot].launch, &mut self.slots[slot]);
            if std::mem::take(&mut slot.has_batch) {
                slot.core_mut().spans().into_iter().for_each(|spans| observer.take_spans(launch, spans));
            }
        }
    }

    /// Hashes all that decides what the cores do next.
    pub fn hash_state(&mut self, state: &mut impl Hasher) {
        for slot in &mut self.slots {
            if let Some(core) = &slot.core {
                (slot.name, core.here().actor, *slot.fingerprint.get_or_insert_with(|| core.fingerprint())).hash(state);
            } else if let Some(left) = slot.leftovers.as_ref().filter(|left| left.dcache.lines().next().is_some()) {
                (slot.name, &left.dcache).hash(state);
            }
        }
    }
}
