//! Learns from a launch's spans whether its blocks wait for each other, and so must all hold a core at once.
//!
//! They do if they run `SyncAll`, in hardware or in software, or if one block's flag releases another block. Only code
//! that ran counts. It misses a barrier that a kernel builds from GM, and a flag for which no block was ever held.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use sim_core::report::{Action, Party, Report};
use sim_core::{Activity, LaunchId, Observer, Sites, Span};
use sim_isa::{CoreKind, Pipe};

/// Where the blocks of a launch first meet, and how many of them do.
pub(super) struct Barrier {
    pub party: Party,
    pub blocks: u32,
}

/// The launches that are being watched.
#[derive(Default)]
pub(super) struct Barriers(HashMap<LaunchId, Watched>);

#[derive(Default)]
struct Watched {
    /// For each instruction that could be an arrival at `SyncAll`: its first span, and the blocks that ran it.
    arrivals: BTreeMap<(CoreKind, u32), (Span, BTreeSet<u32>)>,
    /// The block of each core that set a flag, by the core's number in span ids.
    setters: BTreeMap<usize, u32>,
    /// The first wait of each block that each such core released.
    releases: BTreeMap<(u32, usize), Span>,
    sites: Option<Sites>,
}

impl Barriers {
    pub fn watch(&mut self, launch: LaunchId) {
        self.0.insert(launch, Watched::default());
    }

    /// Stops watching a launch that has ended. One that did not complete has a finding already.
    pub fn take(&mut self, launch: LaunchId, report: Option<&Report>) -> Option<Barrier> {
        let (watched, report) = (self.0.remove(&launch)?, report.filter(|report| report.completed)?);
        watched.flag_between_blocks(report).or_else(|| watched.sync_all())
    }

    /// An observer that also tells `inner` everything that it asks for.
    pub fn around<'a>(&'a mut self, inner: &'a mut dyn Observer) -> impl Observer {
        Tee { barriers: self, inner }
    }
}

/// Spans come in no particular order, so the one that is shown is chosen by this.
fn rank(span: &Span) -> (u32, u64, CoreKind) {
    (span.block, span.start, span.core.kind)
}

impl Watched {
    fn add(&mut self, span: &Span) {
        let keep_first = |first: &mut Span| *first = std::cmp::min_by_key(*first, *span, rank);
        match (span.activity, span.pipe) {
            // The software `SyncAll` arrives by a copy to GM.
            (Activity::CrossCoreSet(_), _) | (Activity::Work { .. }, Pipe::Mte3) => {
                let (first, blocks) =
                    self.arrivals.entry((span.core.kind, span.site.pc)).or_insert((*span, BTreeSet::new()));
                keep_first(first);
                blocks.insert(span.block);
                self.setters.insert(span.id.parts().0, span.block);
            }
            (Activity::CrossCoreWait { .. }, _) => {
                keep_first(self.releases.entry((span.block, span.cause.parts().0)).or_insert(*span));
            }
            _ => {}
        }
    }

    fn flag_between_blocks(&self, report: &Report) -> Option<Barrier> {
        // A core that went on to a second block would look like another block's. No barrier lets that happen.
        if report.cores.iter().any(|core| core.blocks > 1) {
            return None;
        }
        let by_another = |(block, core): &(u32, usize)| self.setters.get(core).is_some_and(|setter| setter != block);
        let wait =
            self.releases.iter().filter(|(key, _)| by_another(key)).map(|(_, span)| span).min_by_key(|it| rank(it))?;
        Some(Barrier { party: self.party(wait)?, blocks: report.blocks })
    }

    fn sync_all(&self) -> Option<Barrier> {
        let is_sync_all = |party: Party| party.frames.iter().any(|it| it.in_library && it.function == "SyncAll");
        let calls: Vec<_> =
            self.arrivals.values().filter(|(span, _)| self.party(span).is_some_and(is_sync_all)).collect();
        let blocks: BTreeSet<_> = calls.iter().flat_map(|(_, blocks)| blocks).collect();
        let first = calls.iter().map(|(span, _)| span).min_by_key(|it| rank(it))?;
        Some(Barrier { party: self.party(first)?, blocks: blocks.len() as u32 }).filter(|barrier| barrier.blocks > 1)
    }

    fn party(&self, &Span { core, block, pipe, site, .. }: &Span) -> Option<Party> {
        let frames = self.sites.as_ref()?.frames(core.kind, site);
        Some(Party { core, block, pipe, action: Action::Wait, frames, place: None })
    }
}

struct Tee<'a> {
    barriers: &'a mut Barriers,
    inner: &'a mut dyn Observer,
}

impl Observer for Tee<'_> {
    fn progress(&mut self, cycle: u64) {
        self.inner.progress(cycle);
    }

    fn wants_spans(&self) -> bool {
        !self.barriers.0.is_empty() || self.inner.wants_spans()
    }

    fn spans(&mut self, launch: LaunchId, spans: &[Span]) {
        if let Some(watched) = self.barriers.0.get_mut(&launch) {
            spans.iter().for_each(|span| watched.add(span));
        }
        if self.inner.wants_spans() {
            self.inner.spans(launch, spans);
        }
    }

    fn take_spans(&mut self, launch: LaunchId, spans: &mut Vec<Span>) {
        if self.inner.wants_spans() && !self.barriers.0.contains_key(&launch) {
            return self.inner.take_spans(launch, spans);
        }
        self.spans(launch, spans);
        spans.clear();
    }

    fn launch_ended(&mut self, launch: LaunchId, sites: &Sites) {
        if let Some(watched) = self.barriers.0.get_mut(&launch) {
            watched.sites = Some(sites.clone());
        }
        if self.inner.wants_spans() {
            self.inner.launch_ended(launch, sites);
        }
    }
}
