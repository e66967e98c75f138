//! The changes that might remove a finding. Only running them tells which do.

use sim_compile::edit::{Splice, Statement};
use sim_core::product::{Feature, Product};
use sim_core::report::{Action, Detail, FindingKind, LineGap, Party, Rule};
use sim_isa::Pipe;

use super::patch::Patch;
use super::site::{Access, Site};
use crate::findings::{Finding, FindingDetail};

/// One kind of change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Remedy {
    /// A store goes past the DCache.
    BypassStore,
    /// A load does.
    BypassLoad,
    /// A store becomes a copy from UB.
    DmaStore,
    /// A load, a sum and a store become an atomic copy.
    AtomicAdd,
    /// A flush follows a store: of its line, or else of the whole cache.
    Publish {
        /// Whether it is of the whole cache.
        is_whole: bool,
    },
    /// A flush comes before an access.
    Refresh {
        /// Whether it is of the whole cache.
        is_whole: bool,
    },
    /// A `DataSyncBarrier`.
    DataBarrier,
    /// A flag from one pipe to another.
    Flag(Pipe, Pipe),
    /// A barrier on one pipe, or on all.
    PipeBarrier(Option<Pipe>),
}

impl Remedy {
    /// Whether it is the same sort of change as `other`, wherever the two are made.
    pub(super) fn is_like(self, other: Self) -> bool {
        use Remedy::*;
        match (self, other) {
            (BypassStore | BypassLoad, BypassStore | BypassLoad) | (Flag(..), Flag(..)) => true,
            (
                Publish { is_whole } | Refresh { is_whole },
                Publish { is_whole: other } | Refresh { is_whole: other },
            ) => is_whole == other,
            _ => self == other,
        }
    }
}

/// Whether there are remedies for findings of this kind.
pub(super) fn is_repairable(finding: &Finding) -> bool {
    use FindingKind::*;
    [FalseSharing, WritebackClobber, StaleRead, UnflushedWrite, PipeRace].iter().any(|&kind| finding.kind == kind)
}

struct Proposals<'a> {
    product: &'a Product,
    patch: &'a Patch,
    list: Vec<(Remedy, Patch)>,
}

/// `patch` with each change that might remove `finding`, the likely cheapest first.
pub(super) fn propose(finding: &Finding, patch: &Patch, product: &Product) -> Vec<(Remedy, Patch)> {
    let mut proposals = Proposals { product, patch, list: Vec::new() };
    let [first, second, third] = [0, 1, 2].map(|index| finding.parties.get(index));
    let Some(first) = first else { return Vec::new() };
    match &finding.detail {
        FindingDetail::Kernel { detail: Detail::SharedLine { gap, .. }, .. } => {
            match gap {
                LineGap::NoBarrier => proposals.data_barrier(third),
                LineGap::OldCopy => proposals.refresh(first, second),
                LineGap::NoFlush => proposals.publish(first, second),
                LineGap::Unordered => {}
            }
            [first].into_iter().chain(second).for_each(|store| proposals.uncache_store(store));
            // Within a core, the scalar unit has yet to wait for the pipe.
            if let Some(other) =
                second.filter(|it| *gap == LineGap::Unordered && (it.core, it.block) == (first.core, first.block))
            {
                proposals.order(other, first);
            }
        }
        FindingDetail::Kernel { detail: Detail::Unflushed { barrier_only: true }, .. } => proposals.data_barrier(third),
        FindingDetail::Kernel { detail: Detail::Unflushed { .. }, .. } => {
            proposals.publish(first, second);
            proposals.uncache_store(first);
        }
        FindingDetail::Kernel { detail: Detail::Stale | Detail::StaleFromEarlierKernel, .. } => {
            let load = second.unwrap_or(first);
            proposals.refresh(load, third);
            proposals.add(Remedy::BypassLoad, load, |site| {
                site.bypass_load(patch).filter(|_| product.has(Feature::BypassAccess))
            });
        }
        FindingDetail::Violation { rule: Rule::Unfenced, .. } => proposals.data_barrier(Some(first)),
        _ => second.into_iter().for_each(|second| proposals.order(first, second)),
    }
    proposals.list
}

impl Proposals<'_> {
    fn add(&mut self, remedy: Remedy, party: &Party, change: impl Fn(&Site) -> Option<Vec<Splice>>) {
        let site = Site::of(party, self.patch);
        let changed = site.and_then(|site| self.patch.with(site.path.clone(), site.text.saved_after(change(&site)?)));
        self.list.extend(changed.filter(|new| self.list.iter().all(|known| known.1 != *new)).map(|new| (remedy, new)));
    }

    fn uncache_store(&mut self, store: &Party) {
        let (product, patch) = (self.product, self.patch);
        if store.action != Action::Store {
            return;
        }
        if product.has(Feature::BypassAccess) {
            self.add(Remedy::BypassStore, store, |site| site.bypass_store(patch));
        }
        if product.has(Feature::DataCopyPad) {
            self.add(Remedy::DmaStore, store, |site| site.dma_store(false, patch));
            self.add(Remedy::AtomicAdd, store, |site| site.dma_store(true, patch));
        }
    }

    /// The places for a flush beside `party`: one for its line, or one for the whole cache outside the loops that do not
    /// hold `other`.
    fn flushes(
        &mut self,
        remedy: fn(bool) -> Remedy,
        (party, other): (&Party, Option<&Party>),
        place: impl Fn(&Site, &Statement, String) -> Vec<Splice>,
    ) {
        let (product, patch) = (self.product, self.patch);
        let access =
            |site: &Site| -> Option<Access> { if party.action == Action::Store { site.store() } else { site.load() } };
        let of_line = |site: &Site| site.flush(Some(&access(site)?), product);
        self.add(remedy(false), party, |site| Some(place(site, site.statement(), of_line(site)?)));
        self.add(remedy(true), party, |site| {
            Some(place(site, site.loop_without(other, patch)?, site.flush(None, product)?))
        });
        self.add(remedy(true), party, |site| {
            Some(place(site, site.statement(), site.flush(None, product).filter(|_| of_line(site).is_none())?))
        });
    }

    fn publish(&mut self, store: &Party, other: Option<&Party>) {
        let product = self.product;
        self.flushes(
            |is_whole| Remedy::Publish { is_whole },
            (store, other),
            |site, statement, flush| {
                site.text.surround(
                    statement,
                    &[],
                    &Vec::from_iter([flush].into_iter().chain(site.data_barrier(product))),
                )
            },
        );
    }

    fn refresh(&mut self, access: &Party, other: Option<&Party>) {
        self.flushes(
            |is_whole| Remedy::Refresh { is_whole },
            (access, other),
            |site, statement, flush| site.text.surround(statement, &[flush], &[]),
        );
    }

    fn data_barrier(&mut self, after: Option<&Party>) {
        let product = self.product;
        if let Some(party) = after {
            self.add(Remedy::DataBarrier, party, |site| {
                Some(site.text.surround(site.statement(), &[], &[site.data_barrier(product)?]))
            });
        }
    }

    /// A set waits for all that its pipe was given before, so it can stand with its wait, just ahead of `second`.
    fn order(&mut self, first: &Party, second: &Party) {
        let (product, patch, from, to) = (self.product, self.patch, first.pipe, second.pipe);
        let narrow = if from == to { Remedy::PipeBarrier(Some(from)) } else { Remedy::Flag(from, to) };
        for remedy in
            [narrow, Remedy::PipeBarrier(None)].into_iter().filter(|&it| it != Remedy::PipeBarrier(Some(Pipe::Scalar)))
        {
            let lines = |site: &Site| match remedy {
                Remedy::PipeBarrier(pipe) => Some(vec![site.pipe_barrier(pipe)]),
                _ => site.flag(from, to, product),
            };
            let before = |site: &Site, statement: &Statement| Some(site.text.surround(statement, &lines(site)?, &[]));
            self.add(remedy, second, |site| {
                before(site, site.loop_without(Some(first), patch).filter(|_| remedy == narrow)?)
            });
            self.add(remedy, second, |site| before(site, site.statement()));
        }
    }
}
