//! Judges what the port did for one launch. It sees only the port's events, and changes no byte and no time.

mod findings;
mod footprint;
mod hazards;
mod journal;
mod overflow;
mod reliance;
mod same_bytes;
mod severity;
mod undefined;

use std::collections::BTreeMap;
use std::sync::Arc;

pub(crate) use findings::Verdict;
pub use footprint::Footprint;
use footprint::Tracker;
pub(crate) use hazards::party;
pub(crate) use journal::Journal;
use overflow::CounterHistory;
use rustc_hash::FxHashSet;
use sim_cache::LostBytes;
use sim_cache::hazard::{Hazard, History, NewAccess};
use sim_cache::order::{Actor, Stamp};
use sim_isa::Pipe;

use crate::launch::Launch;
use crate::layout::BlockLayout;
use crate::log::{FindingLog, RawParty};
use crate::port::{Event, GmAccess};
use crate::product::{Feature, Product};
use crate::report::{Action, Detail, FindingKind, Severity};
use crate::sites::{CallStacks, Sites, unpack};

#[derive(Clone, Debug)]
pub(crate) struct Checker {
    /// What has been found. Cores add their own findings when their blocks end.
    pub log: FindingLog,
    pub sites: Sites,
    launch: Arc<Launch>,
    product: Arc<Product>,
    layout: Arc<BlockLayout>,
    /// `None` with checks off.
    pub history: Option<History>,
    pub journal: Journal,
    pub reliances: reliance::Reliances,
    /// Whether a limit was reached, so that something can have been missed.
    pub is_incomplete: bool,
    /// Each actor's latest wait for another, which advice must not ask for again.
    pub waits: BTreeMap<Actor, RawParty>,
    /// Room for the hazards of one access.
    found: Vec<Hazard>,
    /// By the core that waits, and the flag.
    counters: BTreeMap<(Actor, u8), CounterHistory>,
    lost: LostBytes,
    same_bytes: same_bytes::SameBytes,
    tainted: undefined::Tainted,
    /// The bypass stores that each actor has read. It needs no barrier to know that those have landed.
    seen_stores: FxHashSet<(Actor, Stamp)>,
    footprint: Option<Tracker>,
}

impl Checker {
    pub fn new(launch: Arc<Launch>, product: Arc<Product>, layout: Arc<BlockLayout>, checks: bool) -> Self {
        let history = checks.then(|| History::new(product.dcache_policy(), product.dcache_line_bytes()));
        let (sites, (log, counters, lost)) = (Sites::new(launch.image.clone()), Default::default());
        let (journal, reliances, is_incomplete, waits, found, footprint) = Default::default();
        let (same_bytes, tainted, seen_stores) = Default::default();
        Self {
            log,
            sites,
            launch,
            product,
            layout,
            history,
            journal,
            reliances,
            is_incomplete,
            waits,
            found,
            counters,
            lost,
            same_bytes,
            tainted,
            seen_stores,
            footprint,
        }
    }

    /// Whether there are cores to order, and anyone to ask about their order.
    pub fn orders_cores(&self) -> bool {
        self.history.is_some() && self.layout.actors() > 1
    }

    pub fn track_footprint(&mut self) {
        self.footprint = Some(Tracker::default());
    }

    /// Judges `event`, which a request of the core with `stacks` led to.
    #[inline(always)]
    pub fn consume(&mut self, event: Event, stacks: CallStacks) {
        match event {
            Event::Accessed { buffer, access: GmAccess { access, view }, fill, effect, keeps } => {
                self.footprint.iter_mut().for_each(|footprint| footprint.add(access));
                let Some(history) = &mut self.history else { return };
                self.sites.learn(stacks, unpack(access.origin.site));
                fill.iter().for_each(|fill| self.sites.learn(stacks, unpack(fill.origin.site)));
                let is_indifferent =
                    &|bytes| if access.kind.writes() { keeps(bytes) } else { self.same_bytes.has_written(view, bytes) };
                let (new, mut found) = (
                    NewAccess { access: *access, view, fill, effect, is_indifferent },
                    std::mem::take(&mut self.found),
                );
                self.reliances.check(history, buffer, new, &mut found);
                history.record(buffer, new, &mut found);
                if !found.is_empty() {
                    self.same_bytes.confirm(&mut found);
                    self.note_hazards(&found);
                    found.clear();
                }
                self.found = found;
            }
            Event::Tainted { access: GmAccess { access, .. }, bytes, taint } => {
                self.sites.learn(stacks, taint.origin.site);
                self.tainted.add(access, bytes, taint);
            }
            Event::Accumulated { access: GmAccess { access, .. }, bytes } if self.history.is_some() => {
                self.log.error(FindingKind::UninitializedRead, party(access, bytes), Detail::Uninitialized);
            }
            Event::Accumulated { .. } => {}
            Event::Flushed { lines, view, origin } => {
                self.sites.learn(stacks, unpack(origin.site));
                if let Some(history) = &mut self.history {
                    history.flush(lines, view, origin);
                }
            }
            Event::Changing { stamp, view, address, current, incoming, atomic } => {
                if self.orders_cores() {
                    self.journal.add(stamp, view, address, [current, incoming], atomic);
                }
            }
            Event::WritingBack { line, current } => {
                self.lost.note_write_back(line, current, self.product.dcache_policy());
                if self.orders_cores() {
                    self.same_bytes.note_write_back(line, current);
                }
                self.footprint.iter_mut().for_each(|footprint| footprint.add_stored(line));
            }
            Event::Overwritten(bytes) => self.lost.note_write(bytes),
            Event::Signalled { signal, has_receivers } => {
                self.sites.learn(stacks, signal.set.site);
                if !has_receivers || !self.layout.can_signal {
                    // The manual asks for a mixed type, but the vendor's own examples join vector cores without one.
                    let works = has_receivers && self.product.has(Feature::CrossCoreFlags);
                    let severity = if works { Severity::Warning } else { Severity::Error };
                    let detail = Detail::CrossCoreUnavailable { mode: signal.mode, bad_pipe: false };
                    self.log.note(FindingKind::FlagMisuse, severity, &[signal.set], detail);
                }
            }
            Event::Awaited { id, view } => {
                self.sites.learn(stacks, stacks.1.site());
                self.waits.insert(view.actor, RawParty::new(view.actor, Pipe::Scalar, Action::Wait, stacks.1.site()));
                self.counters.entry((view.actor, id)).or_default().note_wait(view, *self.product.sync.counter_limit);
            }
            Event::CounterRose { owner, id, set, known } => {
                let limit = *self.product.sync.counter_limit;
                if !self.counters.entry((owner, id)).or_default().note_rise(owner, known, limit) {
                    self.log.error(FindingKind::FlagOverflow, set, Detail::CounterOverflow { id, limit });
                }
            }
        }
    }

    pub fn take_footprint(&mut self) -> Footprint {
        self.footprint.take().map(Tracker::finish).unwrap_or_default()
    }
}
