//! Follows infinities and NaNs from the instruction that made them out of finite operands, until they reach GM.

use std::ops::Range;

use rangemap::RangeMap;
use sim_isa::effect::{Effect, has_non_finite};
use sim_isa::plan::{Access, Plan};
use sim_isa::{ElementType, LocalMemories, Memory};

use crate::core::job::region_of;
use crate::log::RawParty;

/// The instruction that overflowed, and the type that its values have by now.
type Overflow = (RawParty, ElementType);

#[derive(Clone, Debug, Default)]
pub(crate) struct NonFinite {
    /// By address.
    held: RangeMap<u64, Overflow>,
    /// The latest overflow that the scalar unit has made or loaded. Its registers are not followed one by one.
    pub in_scalar: Option<RawParty>,
}

fn local(plan: &Plan, writes: bool) -> impl Iterator<Item = &Access> {
    let is_wanted = move |it: &&Access| if writes { it.usage.writes() } else { it.usage.reads() };
    plan.accesses.iter().filter(|it| it.operand.memory != Memory::Gm).filter(is_wanted)
}

/// The address and the contents of each run of `access`.
fn contents<'a>(access: &Access, memories: &'a LocalMemories) -> impl Iterator<Item = (u64, &'a [u8])> + use<'a> {
    let (memory, base) = (memories.get(access.operand.memory), access.operand.memory.base());
    region_of(access)
        .runs()
        .map(move |run| (run.start, &memory[(run.start - base) as usize..(run.end - base) as usize]))
}

fn has_finite_sources(plan: &Plan, element: ElementType, to: ElementType, memories: &LocalMemories) -> bool {
    local(plan, false).all(|access| {
        let element = if access.usage.writes() { to } else { element };
        contents(access, memories).all(|(_, bytes)| !has_non_finite(element, bytes))
    })
}

/// The addresses of the infinities and NaNs among the `element`s in `bytes`, which lie at `address`.
fn non_finite_in(element: ElementType, address: u64, bytes: &[u8]) -> impl Iterator<Item = Range<u64>> {
    let suspect = if has_non_finite(element, bytes) { bytes } else { &[] };
    let elements = suspect.chunks_exact(element.bytes()).zip((address..).step_by(element.bytes()));
    elements
        .filter(move |(bytes, _)| has_non_finite(element, bytes))
        .map(|(bytes, start)| start..start + bytes.len() as u64)
}

/// What is known before an instruction runs.
pub(crate) struct Watch {
    inherited: Option<Overflow>,
    /// Known only if it overwrites its sources.
    has_finite_sources: Option<bool>,
}

impl NonFinite {
    /// Whether no infinity or NaN is being followed.
    #[inline]
    pub fn is_idle(&self) -> bool {
        self.held.is_empty() && self.in_scalar.is_none()
    }

    /// `None` if the instruction with `plan` and `effect` cannot change anything here.
    #[inline]
    pub fn watch(&self, plan: &Plan, effect: Effect, memories: &LocalMemories) -> Option<Watch> {
        let (scalar, overflows) = match effect {
            Effect::Moves(scalar) => (scalar, None),
            Effect::Compares(_) => (None, None),
            Effect::Computes { from, to, scalar, can_overflow } => {
                (Some((from, scalar)), can_overflow.then_some((from, to)))
            }
        };
        if overflows.is_none() && self.is_idle() {
            return None;
        }
        let scalar = scalar
            .filter(|&(element, bits)| bits != 0 && has_non_finite(element, &bits.to_le_bytes()[..element.bytes()]));
        let read = local(plan, false).filter(|_| !self.held.is_empty()).map(region_of).find_map(|region| {
            let mut near = self.held.overlapping(region.start()..region.end());
            near.find(|(bytes, _)| region.overlap(&(*bytes).clone().into()).is_some()).map(|(_, &overflow)| overflow)
        });
        let is_in_place = || {
            let meets =
                |write: &Access| local(plan, false).any(|read| region_of(read).overlap(&region_of(write)).is_some());
            local(plan, true).any(meets)
        };
        let has_finite_sources = match overflows {
            Some((from, to)) if scalar.is_none() => is_in_place().then(|| has_finite_sources(plan, from, to, memories)),
            _ => Some(false),
        };
        Some(Watch { inherited: read.or(self.in_scalar.zip(scalar.map(|it| it.0))), has_finite_sources })
    }

    /// Notes what the instruction, which is `party`, has written. Returns the first overflow among its `stores` to GM, with its place.
    pub fn follow<'a>(
        &mut self,
        watch: Watch,
        (plan, effect): (&Plan, Effect),
        party: RawParty,
        memories: &'a LocalMemories,
        stores: impl Iterator<Item = (u64, &'a [u8])>,
    ) -> Option<(RawParty, Range<u64>)> {
        if !self.held.is_empty() {
            local(plan, true).flat_map(|access| region_of(access).runs()).for_each(|run| self.held.remove(run));
        }
        let (from, to) = match effect {
            Effect::Computes { from, to, .. }
                if watch.inherited.is_some() || watch.has_finite_sources != Some(false) =>
            {
                (from, to)
            }
            Effect::Moves(_) => watch.inherited.map(|(_, element)| (element, element))?,
            _ => return None,
        };
        let in_local = local(plan, true).flat_map(|access| contents(access, memories));
        let mut found =
            in_local.chain(stores).flat_map(|(address, bytes)| non_finite_in(to, address, bytes)).peekable();
        let first = found.peek()?.clone();
        let is_own = || watch.has_finite_sources.unwrap_or_else(|| has_finite_sources(plan, from, to, memories));
        let origin = watch.inherited.map(|it| it.0).or_else(|| is_own().then_some(party))?;
        if Memory::of_local(first.start).is_none() {
            return Some((origin, first));
        }
        let mut places = Vec::from_iter(found);
        sim_cache::merge_ranges(&mut places, 0);
        self.held.extend(places.into_iter().map(|bytes| (bytes, (origin, to))));
        None
    }

    /// Notes that the scalar unit loads from the local `address`.
    #[inline(always)]
    pub fn note_load(&mut self, address: u64) {
        if !self.held.is_empty() {
            self.in_scalar = self.held.get(&address).map(|it| it.0).or(self.in_scalar);
        }
    }

    /// Notes that it stores `value` to `bytes`. Returns the overflow, if those are in GM and that is one's result.
    #[cold]
    pub fn note_store(&mut self, bytes: Range<u64>, value: u64) -> Option<RawParty> {
        // A store has no type, so only the patterns that arithmetic gives are told from integers.
        let element = match (bytes.end - bytes.start, value) {
            (4, 0x7f80_0000 | 0xff80_0000 | 0x7fc0_0000 | 0xffc0_0000) => ElementType::F32,
            (2, 0x7c00 | 0xfc00 | 0x7e00 | 0xfe00) => ElementType::F16,
            (2, 0x7f80 | 0xff80 | 0x7fc0 | 0xffc0) => ElementType::Bf16,
            _ => return None,
        };
        if Memory::of_local(bytes.start).is_none() {
            return self.in_scalar;
        }
        self.held.insert(bytes, (self.in_scalar?, element));
        None
    }
}
