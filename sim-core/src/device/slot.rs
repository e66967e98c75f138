//! A physical core, and the block on it.

use std::sync::Arc;

use crate::core::{Core, Hardware, Moment, Request, Shared};
use crate::port::Watch;
use crate::report::CoreName;
use crate::{LaunchId, SpanId};

/// Cores and their leftovers are shared between clones of a device until one changes them.
#[derive(Clone, Debug)]
pub(crate) struct Slot {
    pub name: CoreName,
    pub core: Option<Arc<Core>>,
    /// What the last block left; `None` while a block runs, and before the first.
    pub leftovers: Option<Arc<Hardware>>,
    pub launch: LaunchId,
    /// When its last block ended.
    pub free: Moment,
    pub last_span: SpanId,
    pub watch: Watch,
    /// The time of the core's next event that is known.
    pub next_event: u64,
    /// The core can go on if it may run past this time.
    pub runnable_from: u64,
    /// The time of the core's first request.
    pub first_request: u64,
    /// How many spans the core had recorded when it last advanced.
    pub spans_held: usize,
    /// The core's fingerprint, while it is unchanged.
    pub fingerprint: Option<u128>,
}

impl Slot {
    pub fn new(name: CoreName, index: usize) -> Self {
        Self {
            name,
            core: None,
            leftovers: None,
            launch: LaunchId(0),
            free: Moment::default(),
            last_span: SpanId::before_first(index),
            watch: Watch::default(),
            next_event: u64::MAX,
            runnable_from: u64::MAX,
            first_request: u64::MAX,
            spans_held: 0,
            fingerprint: None,
        }
    }

    pub fn core(&self) -> &Core {
        self.core.as_ref().expect("only a slot with a block makes requests")
    }

    #[inline]
    pub fn core_mut(&mut self) -> &mut Core {
        self.fingerprint = None;
        Arc::make_mut(self.core.as_mut().expect("only a slot with a block makes requests"))
    }

    pub fn core_and_watch(&mut self) -> (&Core, &mut Watch) {
        (self.core.as_ref().expect("only a slot with a block makes requests"), &mut self.watch)
    }

    #[inline]
    pub fn take_request(&mut self, index: usize) -> Option<(u64, Request)> {
        let outbox = &mut self.core_mut().back.outbox;
        let (taken, first) = (outbox.take(index), outbox.first_time());
        self.first_request = first;
        taken
    }

    pub fn advance(&mut self, shared: &Shared, until: u64) {
        let core = self.core_mut();
        let next = core.advance(shared, until);
        let (horizon, first) = (core.back.horizon(), core.back.outbox.first_time());
        self.spans_held = core.back.timeline.spans.as_ref().map_or(0, Vec::len);
        (self.next_event, self.first_request) = (next, first);
        self.runnable_from = if next < horizon { next } else { u64::MAX };
    }

    /// Takes the block off the core at `free`.
    pub fn vacate(&mut self, free: Moment) -> Option<Core> {
        let core = Arc::unwrap_or_clone(self.core.take()?);
        *self = Self { free, last_span: core.back.timeline.last_id(), ..Self::new(self.name, 0) };
        Some(core)
    }
}
