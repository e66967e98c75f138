//! What a core's scalar unit knows to have happened, and what it passes on.

use std::collections::VecDeque;

use sim_cache::order::{ACQUIRE_LANE, Actor, Clock, FENCE_LANE, SCALAR_LANE, Snapshot, Stamp, View};
use sim_isa::Pipe;

/// Scalar accesses through tensors have a lane of their own, because automatic sync orders only those.
pub(super) const TENSOR_LANE: usize = Pipe::COUNT;
/// Snapshots that nothing needs are looked for when there are this many.
const MANY_SNAPSHOTS: usize = 16;

/// The scalar unit's clock. Its own accesses are stamped with an epoch, which ends whenever someone is told of it.
#[derive(Clone, Debug)]
pub(crate) struct Order {
    pub actor: Actor,
    pub clock: Clock,
    /// The last epoch that every pipe knows, through a barrier over all of them.
    published: u32,
    /// The latest last.
    snapshots: VecDeque<Snapshot>,
    /// Grows with each custom instruction that is no query.
    pub position: u64,
}

impl Order {
    pub fn new(actor: Actor, others: Snapshot) -> Self {
        let mut order = Self { actor, clock: Clock::default(), published: 0, snapshots: [others].into(), position: 0 };
        order.end_epoch();
        order
    }

    #[inline]
    pub fn epoch(&self) -> u32 {
        self.clock.0[SCALAR_LANE]
    }

    /// Returns the clock with the epoch that ended.
    #[inline]
    pub fn end_epoch(&mut self) -> Clock {
        let ended = self.clock;
        let next = self.epoch().saturating_add(1);
        (self.clock.0[SCALAR_LANE], self.clock.0[TENSOR_LANE]) = (next, next);
        ended
    }

    /// What an instruction knows by being issued now. Issuing alone does not order it after scalar accesses.
    #[inline]
    pub fn at_issue(&self) -> Clock {
        let mut clock = self.clock;
        (clock.0[SCALAR_LANE], clock.0[TENSOR_LANE]) = (self.published, self.published);
        clock
    }

    /// Lets every instruction that is issued from now on know of the scalar accesses so far.
    pub fn publish(&mut self) {
        self.published = self.end_epoch().0[SCALAR_LANE];
    }

    #[inline]
    pub fn learn(&mut self, clock: &Clock) {
        self.clock.join(clock);
        self.end_epoch();
    }

    #[inline]
    pub fn acquire(&mut self, others: &Snapshot) {
        if !others.is_empty() {
            self.take_in(others);
        }
    }

    fn take_in(&mut self, others: &Snapshot) {
        let joined = self.view().others.joined(others);
        self.snapshots.push_back(joined);
        self.clock.0[ACQUIRE_LANE] = self.clock.0[ACQUIRE_LANE].saturating_add(1);
        self.learn(&others.clock_of(self.actor));
    }

    /// The stamp of the next [`acquire`](Self::acquire).
    pub fn next_acquisition(&self) -> Stamp {
        Stamp { actor: self.actor, lane: ACQUIRE_LANE as u8, count: self.clock.0[ACQUIRE_LANE].saturating_add(1) }
    }

    /// Drops the snapshots from before the clocks of all the instructions that are `outstanding`.
    #[inline]
    pub fn prune<'a, I: Iterator<Item = &'a Clock>>(&mut self, outstanding: impl FnOnce() -> I) {
        if self.snapshots.len() >= MANY_SNAPSHOTS {
            let age = outstanding().map(|clock| self.clock.0[ACQUIRE_LANE] - clock.0[ACQUIRE_LANE]).max().unwrap_or(0);
            self.snapshots.drain(..self.snapshots.len().saturating_sub(1 + age as usize));
        }
    }

    /// Whether every pipe knows of the scalar accesses of `epoch`.
    #[inline]
    pub fn is_published(&self, epoch: u32) -> bool {
        epoch <= self.published
    }

    /// Whether epochs have run out, so that later accesses are not told apart.
    pub fn is_exhausted(&self) -> bool {
        self.epoch() == u32::MAX
    }

    /// Notes that all earlier flushes are complete.
    pub fn fence(&mut self) {
        self.clock.0[FENCE_LANE] = self.clock.0[FENCE_LANE].saturating_add(1);
        self.end_epoch();
    }

    /// All that is known where this core's clock reads `clock`.
    #[inline]
    pub fn view_at(&self, clock: Clock) -> View {
        let age = (self.clock.0[ACQUIRE_LANE] - clock.0[ACQUIRE_LANE]) as usize;
        let others = self.snapshots[(self.snapshots.len() - 1).saturating_sub(age)].clone();
        View { actor: self.actor, clock, others }
    }

    #[inline]
    pub fn view(&self) -> View {
        View { actor: self.actor, clock: self.clock, others: self.snapshots.back().cloned().unwrap_or_default() }
    }

    #[inline]
    pub fn scalar_stamp(&self, from_tensor: bool) -> Stamp {
        let lane = if from_tensor { TENSOR_LANE } else { SCALAR_LANE };
        Stamp { actor: self.actor, lane: lane as u8, count: self.epoch() }
    }

    pub fn job_stamp(&self, pipe: Pipe, serial: u32) -> Stamp {
        Stamp { actor: self.actor, lane: pipe as u8, count: serial }
    }

    /// The stamp of a write-back that starts now.
    pub fn next_fence(&self) -> Stamp {
        Stamp { actor: self.actor, lane: FENCE_LANE as u8, count: self.clock.0[FENCE_LANE].saturating_add(1) }
    }
}
