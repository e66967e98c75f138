//! Trouble as the engine meets it: cheap to note, and counted instead of repeated.

use std::collections::BTreeSet;
use std::mem::Discriminant;

use rustc_hash::FxHashMap;
use sim_cache::hazard::{Access, Hazard, LineGap, Trouble, Way};
use sim_cache::order::Actor;
use sim_isa::{Memory, Pipe, Site};

use super::unpack;
use crate::core::{LocalBuffer, pipe_of};
use crate::report::{Action, ContestedLine, Detail, FindingKind, Place, Severity};

/// The most lines that one cause keeps count of.
const MOST_LINES: usize = 1 << 20;

/// Some bytes, before their buffer has a name.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Spot {
    pub memory: Memory,
    /// The offset in a local memory; for GM, the address.
    pub address: u64,
    pub bytes: u64,
    pub buffer: Option<LocalBuffer>,
}

/// A party to a finding, before its site has source lines.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Witness {
    pub actor: Actor,
    pub pipe: Pipe,
    pub action: Action,
    pub site: Site,
    pub place: Option<Spot>,
}

impl Witness {
    pub fn at(self, spot: Spot) -> Self {
        Self { place: Some(spot), ..self }
    }

    /// The same, with its bytes starting at `offset` in `memory`, however far outside that is.
    pub fn within(self, memory: Memory, offset: u64) -> Self {
        let (bytes, buffer) = self.place.map_or((1, None), |spot| (spot.bytes, spot.buffer));
        self.at(Spot { memory, address: offset, bytes, buffer })
    }

    fn of_access(access: &Access, bytes: std::ops::Range<u64>) -> Self {
        let action = match access.way {
            Way::Load => Action::Load,
            Way::Store => Action::Store,
            Way::BypassLoad => Action::BypassLoad,
            Way::BypassStore => Action::BypassStore,
            Way::Read => Action::Read,
            Way::Write => Action::Write,
            Way::Atomic => Action::Atomic,
        };
        let place =
            Some(Spot { memory: Memory::Gm, address: bytes.start, bytes: bytes.end - bytes.start, buffer: None });
        Self { actor: access.stamp.actor, pipe: pipe_of(access.stamp), action, site: unpack(access.origin.site), place }
    }
}

/// What tells causes apart, with `P` for the position of a party.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Key<P> {
    kind: FindingKind,
    severity: Severity,
    variant: Discriminant<Detail>,
    /// Which of two parties came first is a matter of timing, so they are sorted.
    parties: [Option<(P, Pipe, Action)>; 2],
}

impl<P: Ord> Key<P> {
    pub fn new(
        kind: FindingKind,
        severity: Severity,
        detail: &Detail,
        mut parties: impl Iterator<Item = (P, Pipe, Action)>,
    ) -> Self {
        let mut parties = [parties.next(), parties.next()];
        parties.sort();
        Self { kind, severity, variant: std::mem::discriminant(detail), parties }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Cause {
    pub kind: FindingKind,
    pub severity: Severity,
    pub count: u64,
    pub witnesses: Vec<Witness>,
    /// That of a shared line is completed when the launch ends.
    pub detail: Detail,
    pub lines: BTreeSet<u64>,
}

/// Causes in the order in which they were first met.
#[derive(Clone, Debug, Default)]
pub(crate) struct Causes {
    pub(super) list: Vec<Cause>,
    index: FxHashMap<Key<Site>, usize>,
}

impl Causes {
    /// The index of the cause, which is added with a count of zero if it is new.
    fn find(&mut self, kind: FindingKind, severity: Severity, witnesses: &[Witness], detail: Detail) -> usize {
        let key = Key::new(kind, severity, &detail, witnesses.iter().map(|it| (it.site, it.pipe, it.action)));
        *self.index.entry(key).or_insert_with(|| {
            self.list.push(Cause {
                kind,
                severity,
                count: 0,
                witnesses: witnesses.to_vec(),
                detail,
                lines: BTreeSet::new(),
            });
            self.list.len() - 1
        })
    }

    #[cold]
    pub fn note(&mut self, kind: FindingKind, severity: Severity, witnesses: &[Witness], detail: Detail) {
        let index = self.find(kind, severity, witnesses, detail);
        self.list[index].count += 1;
    }

    /// Notes what one access ran into. It counts once for each cause, however many earlier accesses it met.
    pub fn note_hazards(&mut self, hazards: &[Hazard], line_bytes: u64) {
        let mut counted = Vec::new();
        for hazard in hazards {
            let line = hazard.first.region.lines(line_bytes);
            let (kind, severity, detail) = classify(hazard, line.start(), line_bytes);
            let index = self.find(kind, severity, &witnesses(hazard, line_bytes), detail);
            let cause = &mut self.list[index];
            if matches!(hazard.trouble, Trouble::SharedLine(_)) && cause.lines.len() < MOST_LINES {
                cause.lines.insert(line.start());
            }
            if !counted.contains(&index) {
                counted.push(index);
                cause.count += 1;
            }
        }
    }

    pub fn absorb(&mut self, other: Self) {
        for cause in other.list {
            let index = self.find(cause.kind, cause.severity, &cause.witnesses, cause.detail);
            self.list[index].count += cause.count;
        }
    }

    /// Every site that is mentioned.
    pub fn sites(&self) -> impl Iterator<Item = Site> {
        let witnesses = self.list.iter().flat_map(|cause| &cause.witnesses);
        witnesses
            .flat_map(|it| [Some(it.site), it.place.and_then(|spot| spot.buffer).map(|buffer| buffer.site)])
            .flatten()
    }
}

fn classify(hazard: &Hazard, line: u64, line_bytes: u64) -> (FindingKind, Severity, Detail) {
    let severity = |barrier_only| if barrier_only { Severity::Warning } else { Severity::Error };
    match hazard.trouble {
        Trouble::Race if hazard.first.stamp.actor == hazard.second.stamp.actor => {
            (FindingKind::PipeRace, Severity::Error, Detail::Race)
        }
        Trouble::Race => (FindingKind::CoreRace, Severity::Error, Detail::Race),
        Trouble::Stale => (FindingKind::StaleRead, Severity::Error, Detail::Stale),
        Trouble::Unflushed { barrier_only } => {
            (FindingKind::UnflushedWrite, severity(barrier_only), Detail::Unflushed { barrier_only })
        }
        Trouble::SharedLine(gap) => {
            let kind =
                if hazard.second.way == Way::Store { FindingKind::FalseSharing } else { FindingKind::WritebackClobber };
            let place = Place { memory: Memory::Gm, address: line, bytes: line_bytes, buffer: None };
            let line = ContestedLine { place, owners: Vec::new(), lost: Vec::new() };
            (kind, severity(gap == LineGap::NoBarrier), Detail::SharedLine { line, lines: 0, lost_bytes: 0, gap })
        }
    }
}

fn witnesses(hazard: &Hazard, line_bytes: u64) -> Vec<Witness> {
    let Hazard { trouble, first, second, third } = *hazard;
    let meeting = if matches!(trouble, Trouble::SharedLine(_)) { first.region.lines(line_bytes) } else { first.region };
    let shared = second.region.overlap(&meeting).unwrap_or(meeting.start()..meeting.end());
    let own = first.region.overlap(&meeting).filter(|_| meeting != first.region).unwrap_or(shared.clone());
    let mut witnesses = vec![Witness::of_access(&first, own), Witness::of_access(&second, shared)];
    if trouble == Trouble::Race && first.stamp.actor == second.stamp.actor && first.origin.order > second.origin.order {
        witnesses.swap(0, 1);
    }
    let (holder, action) = match trouble {
        Trouble::Stale => (&second, Action::Fill),
        Trouble::SharedLine(LineGap::OldCopy) => (&first, Action::Fill),
        _ => (&first, Action::Flush),
    };
    let actor = holder.stamp.actor;
    witnesses.extend(third.map(|origin| Witness {
        actor,
        pipe: Pipe::Scalar,
        action,
        site: unpack(origin.site),
        place: None,
    }));
    witnesses
}
