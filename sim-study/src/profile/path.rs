//! Finds the critical path, the chain of spans that set a launch's time, in bounded memory.
//!
//! Each span names the one that it last waited for, its cause, as in the last-arriving edges of Fields, Rubin and Bodík
//! (2001). So spans form a tree, and the critical path is the branch that ends last. Only recent spans can still become
//! causes. So now and then a *fold* keeps the ancestors of those, drops all other old spans, and contracts each
//! unbranched chain to a tally of cycles by instruction. A path ends early if it leads to a span that was dropped, and
//! paths that are nearly as long are not seen.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use sim_core::report::CoreName;
use sim_core::{Activity, Span, SpanId};
use sim_isa::Pipe;

/// How many of its latest spans a core keeps as they are.
pub(super) const WINDOW: usize = 256;
/// The cores are folded once each has had this many windows of spans.
const WINDOWS_PER_FOLD: usize = 3;
/// A span that is still under way holds back the folding of later ones, but not of more than this many.
const MOST_HELD_BACK: usize = 1 << 16;
/// How many of a core's signals to others can still become causes.
const SIGNALS_KEPT: usize = 128;

#[derive(Clone, Copy)]
struct SpanRecord {
    cause: SpanId,
    start: u64,
    end: u64,
    instruction: u32,
    event: Option<u32>,
    fate: Fate,
}

/// What the fold under way does with an old span.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fate {
    Dropped,
    /// It is the cause of just one span that matters.
    Contracted,
    /// It can still become a cause, or paths fork at it.
    Kept,
}

/// A piece of a path.
#[derive(Default)]
pub(super) struct Segment {
    /// By instruction.
    pub cycles: FxHashMap<u32, u64>,
    /// The recorded events on it, each with its cycles on the path.
    pub events: Vec<(u32, u64)>,
}

impl Segment {
    /// Adds the part of `span` before `until`. A gap between them belongs to no instruction.
    #[inline]
    fn add(&mut self, span: &SpanRecord, until: u64) {
        let cycles = until.min(span.end).saturating_sub(span.start);
        if cycles > 0 {
            *self.cycles.entry(span.instruction).or_default() += cycles;
            self.events.extend(span.event.map(|event| (event, cycles)));
        }
    }

    fn join(&mut self, mut other: Self) {
        if other.cycles.len() + other.events.len() > self.cycles.len() + self.events.len() {
            std::mem::swap(self, &mut other);
        }
        other
            .cycles
            .into_iter()
            .for_each(|(instruction, cycles)| *self.cycles.entry(instruction).or_default() += cycles);
        self.events.append(&mut other.events);
    }
}

/// An old span, with the path from its `cause` to it. That path leaves the cause at `leaves_cause`.
struct PathNode {
    span: SpanRecord,
    leaves_cause: u64,
    behind: Option<Box<Segment>>,
}

impl From<SpanRecord> for PathNode {
    fn from(span: SpanRecord) -> Self {
        Self { span, leaves_cause: span.start, behind: None }
    }
}

/// The recent spans of one core.
#[derive(Default)]
struct Window {
    /// The number of the first span.
    first: u64,
    /// `None` for a span that is still under way.
    spans: Vec<Option<SpanRecord>>,
    /// The last job and the last other span of each pipe, which may be idle for long.
    latest: [[SpanId; 2]; Pipe::COUNT],
    signals: VecDeque<SpanId>,
    /// How many spans the fold under way takes.
    old: usize,
}

impl Window {
    #[inline]
    fn place(&self, number: u64) -> Option<usize> {
        Some(number.wrapping_sub(self.first) as usize).filter(|&place| place < self.spans.len())
    }
}

pub(super) struct PathFinder {
    window: usize,
    cores: Vec<Window>,
    /// After how many spans it folds, which grows with the cores that have had any.
    fold_after: usize,
    /// How many spans have come since the last fold.
    added: usize,
    nodes: FxHashMap<SpanId, PathNode>,
    /// The scalar span that has ended last, with its end and core.
    last: Option<(u64, SpanId, CoreName)>,
}

impl PathFinder {
    pub fn new(window: usize) -> Self {
        Self { window, cores: Vec::new(), fold_after: 0, added: 0, nodes: FxHashMap::default(), last: None }
    }

    #[inline]
    pub fn add(&mut self, span: &Span, instruction: u32, event: Option<u32>) {
        let (core, number) = span.id.parts();
        if core >= self.cores.len() {
            self.cores.resize_with(core + 1, Window::default);
        }
        let window = &mut self.cores[core];
        let Span { cause, start, end, .. } = *span;
        let record = SpanRecord { cause, start, end, instruction, event, fate: Fate::Dropped };
        if window.spans.is_empty() {
            let share = if window.first == 0 { self.window.saturating_mul(WINDOWS_PER_FOLD) } else { 0 };
            self.fold_after = self.fold_after.saturating_add(share);
            window.first = number;
        }
        self.added += 1;
        match number.checked_sub(window.first).map(|place| place as usize) {
            Some(place) if place == window.spans.len() => window.spans.push(Some(record)),
            Some(place) => {
                if place > window.spans.len() {
                    window.spans.resize(place + 1, None);
                }
                window.spans[place] = Some(record);
            }
            None => drop(self.nodes.insert(span.id, record.into())),
        }
        match span.activity {
            Activity::Line(..) | Activity::Set(_) => {}
            Activity::CrossCoreSet(_) => {
                window.signals.truncate(SIGNALS_KEPT - 1);
                window.signals.push_front(span.id);
            }
            Activity::Work { .. } => window.latest[span.pipe as usize][0] = span.id,
            _ => window.latest[span.pipe as usize][1] = span.id,
        }
        if matches!(span.activity, Activity::Scalar) && self.last.is_none_or(|last| span.end >= last.0) {
            self.last = Some((span.end, span.id, span.core));
        }
        if self.added > self.fold_after {
            self.fold();
        }
    }

    /// Drops or contracts the old spans.
    #[inline(never)]
    fn fold(&mut self) {
        self.added = 0;
        for core in &mut self.cores {
            let recorded = core.spans.iter().position(Option::is_none).unwrap_or(core.spans.len());
            core.old = recorded.max(core.spans.len().saturating_sub(MOST_HELD_BACK)).saturating_sub(self.window);
        }
        let mut roots: Vec<SpanId> = self.last.iter().map(|last| last.1).collect();
        for (index, core) in self.cores.iter().enumerate() {
            roots.extend(core.latest.as_flattened().iter().chain(&core.signals).filter(|&&id| id != SpanId::NONE));
            let can_be_old = |&cause: &SpanId| {
                cause != SpanId::NONE && (cause.parts().0 != index || cause.parts().1 < core.first + core.old as u64)
            };
            roots.extend(core.spans[core.old..].iter().flatten().map(|span| span.cause).filter(can_be_old));
        }
        let kept = self.mark_ancestors(roots);
        self.nodes = kept.into_iter().filter_map(|id| Some((id, self.contract(id)?))).collect();
        for core in &mut self.cores {
            core.spans.drain(..core.old);
            core.first += core.old as u64;
        }
    }

    /// Takes the span `id` out, if the fold under way covers it.
    fn take_old(&mut self, id: SpanId) -> Option<PathNode> {
        let (core, number) = id.parts();
        let window = self.cores.get_mut(core)?;
        match window.place(number) {
            Some(place) if place < window.old => window.spans[place].take().map(PathNode::from),
            Some(_) => None,
            None => self.nodes.remove(&id),
        }
    }

    /// The span `id`, if the fold under way covers it.
    #[inline]
    fn old_mut(&mut self, id: SpanId) -> Option<&mut SpanRecord> {
        let (core, number) = id.parts();
        let window = self.cores.get_mut(core)?;
        match window.place(number) {
            Some(place) => window.spans[place].as_mut().filter(|_| place < window.old),
            None => self.nodes.get_mut(&id).map(|node| &mut node.span),
        }
    }

    /// Settles the fate of the old spans that lead to `roots`, and returns those that are kept.
    fn mark_ancestors(&mut self, roots: Vec<SpanId>) -> Vec<SpanId> {
        let mut kept = Vec::new();
        for root in roots {
            let mut id = root;
            // The cause of a recent span is a root itself.
            while let Some(span) = self.old_mut(id).filter(|span| span.fate != Fate::Kept) {
                let is_known = span.fate == Fate::Contracted;
                span.fate = if is_known || id == root { Fate::Kept } else { Fate::Contracted };
                kept.extend((span.fate == Fate::Kept).then_some(id));
                if is_known {
                    break;
                }
                id = span.cause;
            }
        }
        kept
    }

    /// Takes out the span `id`, with the tally of the chain behind it.
    fn contract(&mut self, id: SpanId) -> Option<PathNode> {
        let mut node = self.take_old(id)?;
        while self.old_mut(node.span.cause).is_some_and(|cause| cause.fate == Fate::Contracted) {
            let (core, behind) = (node.span.cause.parts().0, node.behind.get_or_insert_default());
            let earlier = self.take_old(node.span.cause)?;
            behind.add(&earlier.span, node.leaves_cause);
            earlier.behind.into_iter().for_each(|further| behind.join(*further));
            (node.span.cause, node.leaves_cause) = (earlier.span.cause, earlier.leaves_cause);
            // Most of a chain lies in one window.
            let window = &self.cores[core];
            while node.span.cause.parts().0 == core
                && let Some(earlier) = window.place(node.span.cause.parts().1).and_then(|it| window.spans[it].as_ref())
                && earlier.fate == Fate::Contracted
            {
                behind.add(earlier, node.leaves_cause);
                (node.span.cause, node.leaves_cause) = (earlier.cause, earlier.start);
            }
        }
        node.span.fate = Fate::Dropped;
        Some(node)
    }

    /// The core on which the launch ended, and the whole path.
    pub fn finish(mut self) -> (Option<CoreName>, Segment) {
        let mut whole = Segment::default();
        let Some((mut until, mut id, core)) = self.last else { return (None, whole) };
        self.cores.iter_mut().for_each(|core| core.old = core.spans.len());
        while let Some(node) = self.take_old(id) {
            whole.add(&node.span, until);
            whole.join(node.behind.map(|behind| *behind).unwrap_or_default());
            (id, until) = (node.span.cause, node.leaves_cause);
        }
        (Some(core), whole)
    }
}
