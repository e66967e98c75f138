//! Follows bytes that were never written, through any instruction.
//!
//! A twin of the local memories holds other values in the undefined bytes. An instruction with such a source runs on
//! both, and the bytes in which the results differ are undefined in turn. So padding lanes are harmless unless they
//! really reach a result, and no instruction needs a rule of its own. Memcheck and MemorySanitizer answer the same
//! question with such rules. The price is a miss where both values give the same result.

use std::ops::Range;

use rangemap::{RangeMap, RangeSet};
use sim_cache::Region;
use sim_isa::effect::Effect;
use sim_isa::plan::{Access, Plan, Usage};
use sim_isa::scalar::Shadow;
use sim_isa::{LocalMemories, Memory};

use super::bitmap::Bitmap;
use crate::core::job::region_of;
use crate::log::RawParty;
use crate::taint::Taint;

/// Makes each of `bytes` differ from what it is. Zeros become a NaN in each floating-point type.
pub(crate) fn other_than(bytes: &mut [u8]) {
    bytes.iter_mut().for_each(|byte| *byte = if *byte == 0xff { 0 } else { 0xff });
}

/// The runs of `unit`-byte elements in which `one` and `other` differ.
pub(crate) fn differences(one: &[u8], other: &[u8], unit: usize) -> Vec<Range<usize>> {
    const BLOCK: usize = 64;
    let mut found: Vec<Range<usize>> = Vec::new();
    let blocks = one.chunks(BLOCK).zip(other.chunks(BLOCK)).zip((0..).step_by(BLOCK));
    for ((one, other), start) in blocks.filter(|((one, other), _)| one != other) {
        let elements = one.chunks(unit).zip(other.chunks(unit)).zip((start..).step_by(unit));
        for ((element, _), start) in elements.filter(|((one, other), _)| one.iter().ne(*other)) {
            match found.last_mut() {
                Some(last) if last.end == start => last.end += element.len(),
                _ => found.push(start..start + element.len()),
            }
        }
    }
    found
}

#[derive(Clone, Debug)]
pub(crate) struct Definedness {
    defined: [Bitmap; Memory::LOCAL.len()],
    /// The undefined bytes whose other value the twin holds. The rest have never been read.
    in_twin: [Bitmap; Memory::LOCAL.len()],
    twin: LocalMemories,
    /// Where those come from, by their addresses.
    taints: RangeMap<u64, Taint>,
    /// The taints that the scalar unit has met. Its shadows hold their indices.
    names: Vec<Taint>,
    /// Without a twin, a copy's filler counts as defined.
    uses_twin: bool,
}

/// The runs of an access to a local memory, as offsets.
#[inline]
fn runs(access: &Access) -> impl Iterator<Item = Range<usize>> + use<> {
    Region::strided(access.start(), access.bytes, access.stride, access.rows)
        .runs()
        .map(|run| run.start as usize..run.end as usize)
}

fn local_accesses(plan: &Plan) -> impl Iterator<Item = &Access> {
    plan.accesses.iter().filter(|access| access.operand.memory != Memory::Gm)
}

impl Definedness {
    pub fn new(uses_twin: bool) -> Self {
        let mut defined: [Bitmap; Memory::LOCAL.len()] = Default::default();
        defined[Memory::Results as usize].fill(0..Memory::RESULT_BYTES, true);
        let (in_twin, twin, taints, names) = Default::default();
        Self { defined, in_twin, twin, taints, names, uses_twin }
    }

    #[inline]
    pub fn is_defined(&self, access: &Access) -> bool {
        self.defined.get(access.operand.memory as usize).is_none_or(|defined| runs(access).all(|run| defined.all(run)))
    }

    /// A long run of bytes that are all defined.
    #[inline]
    pub fn solid(&self, memory: Memory) -> Range<usize> {
        self.defined[memory as usize].solid.clone()
    }

    #[inline]
    pub fn is_word_defined(&self, memory: Memory, offset: usize, bytes: u8) -> bool {
        self.defined[memory as usize].all(offset..offset + usize::from(bytes))
    }

    #[inline]
    pub fn define_word(&mut self, memory: Memory, offset: usize, bytes: u8) {
        self.defined[memory as usize].fill(offset..offset + usize::from(bytes), true);
    }

    /// The name by which a [`Shadow`] refers to `taint`. One instruction's reads share a name.
    pub fn name(&mut self, taint: Taint) -> u32 {
        let key = |it: &Taint| (it.origin.site, it.is_overrun, it.is_computed);
        let known = self.names.iter().position(|known| key(known) == key(&taint)).unwrap_or(self.names.len());
        self.names.extend((known == self.names.len()).then_some(taint));
        known as u32
    }

    pub fn named(&self, name: u32) -> Option<Taint> {
        self.names.get(name as usize).copied()
    }

    /// The taint of the undefined byte at `offset`, if something has read it or what it comes from.
    fn taint_at(&self, memory: Memory, offset: usize) -> Option<Taint> {
        let is_held = self.in_twin[memory as usize].get(offset);
        is_held.then(|| self.taints.get(&(memory.base() + offset as u64)).copied())?
    }

    /// The shadow of the `real` bytes at `offset`, which `load` reads.
    pub fn load_word(&mut self, memory: Memory, offset: usize, real: &[u8], load: RawParty) -> Shadow {
        let mut shadow = Shadow::default();
        for (byte, &real) in real.iter().enumerate() {
            if !self.defined[memory as usize].get(offset + byte) {
                let taint = self.taint_at(memory, offset + byte).unwrap_or(Taint::new(load));
                let bits = if taint.is_bitwise { real ^ self.twin.get(memory)[offset + byte] } else { u8::MAX };
                (shadow.undefined, shadow.origin) =
                    (shadow.undefined | u64::from(bits) << (8 * byte), self.name(taint));
            }
        }
        shadow
    }

    /// Notes that the `real` bytes, which were just stored at `offset`, have `undefined` bits.
    pub fn store_word(&mut self, memory: Memory, offset: usize, real: &[u8], undefined: u64, taint: Taint) {
        self.twin.reach(memory, offset + real.len());
        for ((at, real), bits) in (offset..).zip(real).zip(undefined.to_le_bytes()).filter(|(_, bits)| *bits != 0) {
            self.twin.get_mut(memory)[at] = real ^ bits;
            self.taint(memory, at..at + 1, Taint { is_bitwise: true, ..taint });
        }
    }

    fn taint(&mut self, memory: Memory, bytes: Range<usize>, taint: Taint) {
        self.defined[memory as usize].fill(bytes.clone(), false);
        self.in_twin[memory as usize].fill(bytes.clone(), true);
        self.taints.insert(memory.base() + bytes.start as u64..memory.base() + bytes.end as u64, taint);
    }

    /// The undefined runs of `access`, each with whether the twin holds it.
    fn undefined_runs(&self, access: &Access) -> impl Iterator<Item = (Range<usize>, bool)> {
        let memory = access.operand.memory as usize;
        let undefined = runs(access).flat_map(move |run| self.defined[memory].runs(run)).filter(|run| !run.1);
        undefined.flat_map(move |(run, _)| self.in_twin[memory].runs(run))
    }

    /// Whether the bytes of `access` that were never written count. A fractal's padding does not, unless it is all there is.
    fn minds_unwritten(&self, access: &Access, plan: &Plan) -> bool {
        let defined = &self.defined[access.operand.memory as usize];
        let is_unwritten = |part: &Access| runs(part).all(|run| defined.runs(run).all(|(_, written)| !written));
        access.usage != Usage::ReadPadded
            || local_accesses(plan).filter(|it| it.operand == access.operand).all(is_unwritten)
    }

    /// The worst taint among the sources of `plan`, with the usage of its access. `read` makes a party of some bytes.
    #[inline]
    pub fn taint_in(&self, plan: &Plan, read: impl Fn(Region) -> RawParty) -> Option<(Taint, Usage)> {
        let suspects = local_accesses(plan).filter(|it| self.uses_twin && it.usage.reads() && !self.is_defined(it));
        let taints = suspects.flat_map(|access| {
            let (memory, minds_unwritten, read) = (access.operand.memory, self.minds_unwritten(access, plan), &read);
            self.undefined_runs(access).filter(move |(_, is_held)| *is_held || minds_unwritten).map(move |(run, _)| {
                let unread = || Taint::new(read(Region::new(memory.base() + run.start as u64, run.len() as u64)));
                (self.taint_at(memory, run.start).unwrap_or_else(unread), access.usage)
            })
        });
        taints.min_by_key(|(taint, usage)| (*usage != Usage::ReadIndices, !taint.spoils()))
    }

    /// The twin, ready for `plan`, whose `overruns` count as undefined.
    pub fn prepare<'a>(
        &mut self,
        plan: &Plan,
        overruns: impl Iterator<Item = &'a Range<u64>>,
        real: &LocalMemories,
    ) -> &mut LocalMemories {
        for access in local_accesses(plan) {
            // Destinations are prepared too, because an instruction may leave some of their bytes as they were.
            let (memory, minds_unwritten) = (access.operand.memory, self.minds_unwritten(access, plan));
            self.twin.reach(memory, real.get(memory).len());
            let (twin, real) = (self.twin.get_mut(memory), real.get(memory));
            for (run, defined) in runs(access).flat_map(|run| self.defined[memory as usize].runs(run)) {
                if defined {
                    twin[run.clone()].copy_from_slice(&real[run]);
                    continue;
                }
                for (run, _) in self.in_twin[memory as usize].runs(run).filter(|(_, held)| !held) {
                    twin[run.clone()].copy_from_slice(&real[run.clone()]);
                    if minds_unwritten {
                        other_than(&mut twin[run]);
                    }
                }
            }
        }
        for (overrun, (memory, _)) in overruns.filter_map(|it| Some((it, Memory::of_local(it.start)?))) {
            // Where it runs into another operand, that one needs the real bytes.
            let hulls = local_accesses(plan).map(region_of).map(|region| region.start()..region.end());
            let others = RangeSet::from_iter(hulls.filter(|hull| hull.start >= overrun.start));
            for gap in others.gaps(overrun) {
                let gap = (gap.start - memory.base()) as usize..(gap.end - memory.base()) as usize;
                let bytes = &mut self.twin.get_mut(memory)[gap.clone()];
                bytes.copy_from_slice(&real.get(memory)[gap]);
                other_than(bytes);
            }
        }
        &mut self.twin
    }

    /// Notes that `plan` ran with defined sources.
    #[inline]
    pub fn define(&mut self, plan: &Plan) {
        local_accesses(plan).filter(|access| access.usage.writes()).for_each(|access| self.mark(access));
    }

    #[inline]
    fn mark(&mut self, access: &Access) {
        let (memory, arbitrary) =
            (access.operand.memory as usize, access.usage == Usage::WriteArbitrary && self.uses_twin);
        for run in runs(access) {
            if arbitrary {
                self.in_twin[memory].fill(run.clone(), false);
            }
            self.defined[memory].fill(run, !arbitrary);
        }
    }

    /// Notes that `plan` was skipped. The scalar unit reaches only UB and the result registers.
    pub fn undefine(&mut self, plan: &Plan) {
        let visible =
            |access: &&Access| access.usage.writes() && matches!(access.operand.memory, Memory::Ub | Memory::Results);
        for access in plan.accesses.iter().filter(visible) {
            runs(access).for_each(|run| self.defined[access.operand.memory as usize].fill(run, false));
        }
    }

    /// Notes that `plan` ran on both memories, from sources with `taint`. Returns the taint of its results.
    pub fn compare(&mut self, plan: &Plan, effect: Effect, taint: Taint, real: &LocalMemories) -> Taint {
        let (taint, unit) = match effect {
            Effect::Moves(_) => (taint, 1),
            Effect::Compares(_) => (Taint { is_computed: true, is_bitwise: true, ..taint }, 1),
            Effect::Computes { to, .. } => (
                Taint { is_computed: true, is_bitwise: !to.is_float(), ..taint },
                if to.is_float() { to.bytes() } else { 1 },
            ),
        };
        for access in local_accesses(plan).filter(|access| access.usage.writes()) {
            self.mark(access);
            let memory = access.operand.memory;
            for run in runs(access).filter(|_| access.usage != Usage::WriteArbitrary) {
                for part in differences(&self.twin.get(memory)[run.clone()], &real.get(memory)[run.clone()], unit) {
                    self.taint(memory, run.start + part.start..run.start + part.end, taint);
                }
            }
        }
        taint
    }
}
