//! Findings as the engine meets them: cheap to note, counted instead of repeated, and without names or source lines.

use std::mem::Discriminant;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use sim_cache::order::Actor;
use sim_isa::{CoreKind, ElementType, Memory, Pipe, Site};

use crate::report::{Action, Buffer, Detail, FindingKind, Kind, Rule, RuleIdentity, Severity};
use crate::sites::Sites;

/// A buffer that a queue or allocator announced.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct LocalBuffer {
    /// In its memory's window.
    pub address: u64,
    pub bytes: u64,
    /// Where it was announced.
    pub site: Site,
    /// The type of the tensor that it was reached through, if that is known.
    pub element: Option<ElementType>,
}

impl LocalBuffer {
    /// As a report holds it. It lies in `memory` of a core of `kind`.
    pub fn describe(self, memory: Memory, kind: CoreKind, sites: &Sites) -> Buffer {
        let (address, declared) = (self.address - memory.base().min(self.address), sites.users_frame(kind, self.site));
        Buffer { name: None, address, bytes: self.bytes, element: self.element, declared }
    }
}

/// Some bytes, before their buffer has a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct RawPlace {
    pub memory: Memory,
    /// The offset in a local memory; for GM, the address.
    pub address: u64,
    pub bytes: u64,
    pub buffer: Option<LocalBuffer>,
}

/// A party to a finding, before its site has source lines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct RawParty {
    pub actor: Actor,
    pub pipe: Pipe,
    pub action: Action,
    pub site: Site,
    pub place: Option<RawPlace>,
}

impl RawParty {
    pub fn new(actor: Actor, pipe: Pipe, action: Action, site: Site) -> Self {
        Self { actor, pipe, action, site, place: None }
    }

    pub fn at(self, place: RawPlace) -> Self {
        Self { place: Some(place), ..self }
    }

    /// The same, with its bytes starting at `offset` in `memory`, however far outside that is.
    pub fn within(self, memory: Memory, offset: u64) -> Self {
        let (bytes, buffer) = self.place.map_or((1, None), |place| (place.bytes, place.buffer));
        self.at(RawPlace { memory, address: offset, bytes, buffer })
    }
}

/// What is particular to a finding, by the list of the report that it goes to.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Particulars {
    Detail(Detail),
    Rule(Rule),
}

impl From<Detail> for Particulars {
    fn from(detail: Detail) -> Self {
        Self::Detail(detail)
    }
}

impl From<Rule> for Particulars {
    fn from(rule: Rule) -> Self {
        Self::Rule(rule)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Variant {
    Detail(Discriminant<Detail>),
    Rule(RuleIdentity),
}

/// What tells findings apart, with `P` for the position of a party.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Key<P> {
    kind: Kind,
    severity: Severity,
    variant: Variant,
    /// Which of two parties came first is a matter of timing, so they are sorted.
    parties: [Option<(P, Pipe, Action)>; 2],
}

impl<P: Ord> Key<P> {
    pub fn new(
        kind: Kind,
        severity: Severity,
        detail: &Particulars,
        mut parties: impl Iterator<Item = (P, Pipe, Action)>,
    ) -> Self {
        let mut parties = [parties.next(), parties.next()];
        parties.sort();
        let variant = match detail {
            Particulars::Detail(detail) => Variant::Detail(std::mem::discriminant(detail)),
            Particulars::Rule(rule) => Variant::Rule(rule.identity()),
        };
        Self { kind, severity, variant, parties }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct RawFinding {
    pub kind: Kind,
    pub severity: Severity,
    pub count: u64,
    pub parties: Vec<RawParty>,
    /// That of a shared line is completed when the launch ends.
    pub detail: Particulars,
    /// The shared lines that it was met on.
    pub lines: FxHashSet<u64>,
}

/// Raw findings in the order in which they were first met.
#[derive(Clone, Debug, Default)]
pub(crate) struct FindingLog {
    list: Vec<RawFinding>,
    index: FxHashMap<Key<Site>, usize>,
}

impl FindingLog {
    /// The finding with its index. A new one is added with a count of zero.
    pub fn entry(
        &mut self,
        kind: impl Into<Kind>,
        severity: Severity,
        parties: &[RawParty],
        detail: impl Into<Particulars>,
    ) -> (usize, &mut RawFinding) {
        let (kind, detail) = (kind.into(), detail.into());
        let key = Key::new(kind, severity, &detail, parties.iter().map(|it| (it.site, it.pipe, it.action)));
        let index = *self.index.entry(key).or_insert(self.list.len());
        if index == self.list.len() {
            let (parties, lines) = (parties.to_vec(), FxHashSet::default());
            self.list.push(RawFinding { kind, severity, count: 0, parties, detail, lines });
        }
        (index, &mut self.list[index])
    }

    #[cold]
    pub fn note(
        &mut self,
        kind: impl Into<Kind>,
        severity: Severity,
        parties: &[RawParty],
        detail: impl Into<Particulars>,
    ) {
        self.entry(kind, severity, parties, detail).1.count += 1;
    }

    #[cold]
    pub fn error(&mut self, kind: impl Into<Kind>, party: RawParty, detail: impl Into<Particulars>) {
        self.note(kind, Severity::Error, &[party], detail);
    }

    #[cold]
    pub fn warn(&mut self, kind: impl Into<Kind>, party: RawParty, detail: impl Into<Particulars>) {
        self.note(kind, Severity::Warning, &[party], detail);
    }

    pub fn absorb(&mut self, other: Self) {
        for raw in other.list {
            self.entry(raw.kind, raw.severity, &raw.parties, raw.detail).1.count += raw.count;
        }
    }

    /// Whether some error starts from a read of undefined `bytes` of GM.
    pub fn blames_reading(&self, bytes: &Range<u64>) -> bool {
        let is_wanted = |it: &&RawFinding| it.kind == FindingKind::UninitializedRead && it.severity == Severity::Error;
        let mut places = self.list.iter().filter(is_wanted).filter_map(|it| it.parties.first()?.place);
        places.any(|it| it.memory == Memory::Gm && it.address < bytes.end && bytes.start < it.address + it.bytes)
    }

    pub fn all(&self) -> &[RawFinding] {
        &self.list
    }

    pub fn take(&mut self) -> Vec<RawFinding> {
        std::mem::take(self).list
    }

    /// Every site that is mentioned.
    pub fn sites(&self) -> impl Iterator<Item = Site> {
        let sites = |it: &RawParty| [Some(it.site), it.place.and_then(|place| Some(place.buffer?.site))];
        self.list.iter().flat_map(|raw| &raw.parties).flat_map(sites).flatten()
    }
}
