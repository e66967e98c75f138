//! Judges what the port did for one launch. It sees only the port's events, and changes no byte and no time.

mod findings;
mod footprint;
mod hazards;
mod overflow;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use footprint::Footprint;
pub(crate) use hazards::party;
use overflow::CounterHistory;
use sim_cache::LostBytes;
use sim_cache::hazard::History;
use sim_cache::order::{Actor, Snapshot};

use crate::launch::Launch;
use crate::layout::BlockLayout;
use crate::log::FindingLog;
use crate::port::{Event, GmAccess};
use crate::product::{Feature, Product};
use crate::report::{Detail, FindingKind, Severity};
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
    history: Option<History>,
    /// By the core that waits, and the flag.
    counters: BTreeMap<(Actor, u8), CounterHistory>,
    lost: LostBytes,
    footprint: Option<Footprint>,
}

impl Checker {
    pub fn new(launch: Arc<Launch>, product: Arc<Product>, layout: Arc<BlockLayout>, checks: bool) -> Self {
        let history = checks.then(|| History::new(product.dcache_policy(), product.dcache_line_bytes()));
        let (sites, (log, counters, lost)) = (Sites::new(launch.image.clone()), Default::default());
        Self { log, sites, launch, product, layout, history, counters, lost, footprint: None }
    }

    pub fn track_footprint(&mut self) {
        self.footprint = Some(Footprint::default());
    }

    /// Judges `event`, which a request of the core with `stacks` led to.
    #[inline(always)]
    pub fn consume(&mut self, event: Event, stacks: CallStacks) {
        match event {
            Event::Accessed { buffer, access: GmAccess { access, view }, fill } => {
                self.footprint.iter_mut().for_each(|footprint| footprint.add(access));
                let Some(history) = &mut self.history else { return };
                self.sites.learn(stacks, unpack(access.origin.site));
                fill.iter().for_each(|fill| self.sites.learn(stacks, unpack(fill.origin.site)));
                let mut found = Vec::new();
                history.record(buffer, *access, view, fill, &mut found);
                if !found.is_empty() {
                    hazards::note(&mut self.log, &found, self.product.dcache_line_bytes());
                }
            }
            Event::Flushed { buffer, line, view, origin } => {
                self.sites.learn(stacks, unpack(origin.site));
                self.history.iter_mut().for_each(|history| history.flush(buffer, line, view, origin));
            }
            Event::WritingBack { line, current } => {
                self.lost.note_write_back(line, current);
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

    /// The other actors' writes that `read`, of the allocation at `buffer`, sees but is not ordered after.
    pub fn unseen_writes(&mut self, buffer: u64, GmAccess { access, view }: &GmAccess) -> Snapshot {
        self.history.as_mut().map(|history| history.unseen_writes(buffer, &access.region, view)).unwrap_or_default()
    }

    /// Whether accesses were forgotten to bound memory.
    pub fn is_trimmed(&self) -> bool {
        self.history.as_ref().is_some_and(History::is_trimmed)
    }

    pub fn take_footprint(&mut self) -> Footprint {
        self.footprint.take().map(Footprint::finish).unwrap_or_default()
    }
}
