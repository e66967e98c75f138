//! Judges what the port did for one launch. It sees only the port's events, and changes no byte and no time.

mod backlog;
mod findings;
mod footprint;
mod hazards;
mod intake;
mod journal;
mod overflow;
mod records;
mod reliance;
mod same_bytes;
mod severity;
mod undefined;

use std::collections::BTreeMap;
use std::sync::Arc;

use backlog::Backlog;
pub(crate) use findings::Verdict;
pub use footprint::Footprint;
use footprint::Tracker;
pub(crate) use hazards::party;
pub(crate) use journal::Journal;
use overflow::CounterHistory;
use records::Records;
use rustc_hash::FxHashSet;
use sim_cache::hazard::{Hazard, History};
use sim_cache::order::{Actor, Stamp, View};
use sim_cache::{LostBytes, Region};
use sim_isa::Pipe;

use crate::launch::Launch;
use crate::layout::BlockLayout;
use crate::log::{FindingLog, RawParty};
use crate::port::{Event, GmAccess, Hits};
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
    pub checks: bool,
    /// `None` with checks off, and while the backlog has it.
    records: Option<Box<Records>>,
    backlog: Option<Backlog>,
    /// Whether it may have a backlog. A device cannot be cloned in that time.
    is_pipelined: bool,
    /// How many accesses have come since anything else needed the records.
    accesses_in_a_row: usize,
    /// The buffers that have been written to.
    written: FxHashSet<u64>,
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
        let (written, is_incomplete, waits, found, footprint) = Default::default();
        let (same_bytes, tainted, seen_stores) = Default::default();
        Self {
            log,
            sites,
            launch,
            product,
            layout,
            checks,
            records: history.map(|history| Box::new(Records::new(history))),
            backlog: None,
            is_pipelined: false,
            accesses_in_a_row: 0,
            written,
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
        self.checks && self.layout.actors() > 1
    }

    /// The records, brought up to date; `None` with checks off.
    #[inline]
    fn records(&mut self) -> Option<&mut Records> {
        self.catch_up();
        self.records.as_deref_mut()
    }

    pub fn records_for_polls(&mut self) -> &mut Records {
        self.records().expect("polls are judged only with checks on")
    }

    /// Whether another actor has written to `region` of `buffer` without `view` knowing of it.
    pub fn has_unseen_write(&mut self, buffer: u64, region: &Region, view: &View) -> bool {
        self.written.contains(&buffer)
            && self.records().is_some_and(|it| it.history.has_unseen_write(buffer, region, view))
    }

    pub fn track_footprint(&mut self) {
        self.footprint = Some(Tracker::default());
    }

    /// Judges `event`, which a request of the core with `stacks` led to.
    #[inline(always)]
    pub fn consume(&mut self, event: Event, stacks: CallStacks) {
        if matches!(
            event,
            Event::Accumulated { .. } | Event::Signalled { .. } | Event::Awaited { .. } | Event::CounterRose { .. }
        ) {
            self.catch_up();
        }
        match event {
            Event::Accessed { buffer, access, fill, effect, keeps } => {
                self.footprint.iter_mut().for_each(|footprint| footprint.add(&access.access));
                if self.checks {
                    self.sites.learn(stacks, unpack(access.access.origin.site));
                    fill.iter().for_each(|fill| self.sites.learn(stacks, unpack(fill.origin.site)));
                    self.add_access(buffer, access, fill, effect, keeps);
                }
            }
            Event::Tainted { access: GmAccess { access, .. }, bytes, taint } => {
                self.sites.learn(stacks, taint.origin.site);
                self.tainted.add(access, bytes, taint);
            }
            Event::Accumulated { access: GmAccess { access, .. }, bytes } if self.checks => {
                self.log.error(FindingKind::UninitializedRead, party(access, bytes), Detail::Uninitialized);
            }
            Event::Accumulated { .. } => {}
            Event::Flushed { lines, view, origin } => {
                self.sites.learn(stacks, unpack(origin.site));
                if let Some(records) = self.records() {
                    records.history.flush(lines, view, origin);
                }
            }
            Event::Changing { stamp, view, address, current, incoming, atomic } => {
                if self.orders_cores() && incoming.len() <= journal::MOST_BYTES {
                    self.add_change(stamp, view, address, [current, incoming], atomic);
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

    /// Judges the `hits` on the trail of the core with `stacks`.
    pub fn consume_hits(&mut self, hits: Hits, stacks: CallStacks) {
        let origins = hits.fills.iter().map(|fill| fill.origin).chain(hits.stores.iter().map(|hit| hit.access.origin));
        origins.for_each(|origin| self.sites.learn(stacks, unpack(origin.site)));
        self.footprint.iter_mut().for_each(|footprint| hits.stores.iter().for_each(|hit| footprint.add(&hit.access)));
        self.add_hits(hits);
    }

    pub fn take_footprint(&mut self) -> Footprint {
        self.footprint.take().map(Tracker::finish).unwrap_or_default()
    }
}
