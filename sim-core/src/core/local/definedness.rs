//! Follows bytes that were never written, through any instruction.
//!
//! A twin of the local memories holds other values in the undefined bytes. An instruction with such a source runs on
//! both, and the bytes in which the results differ are undefined in turn. So padding lanes are harmless unless they
//! really reach a result, and no instruction needs a rule of its own. Memcheck and MemorySanitizer answer the same
//! question with such rules. The price is a miss where both values give the same result. GM counts as defined.

use std::ops::Range;

use sim_cache::Region;
use sim_isa::plan::{Access, Plan, Usage};
use sim_isa::{LocalMemories, Memory};

use super::bitmap::Bitmap;

/// What the twin holds where nothing was written: a NaN in each floating-point type.
const JUNK: u8 = 0xff;

#[derive(Clone, Debug)]
pub(crate) struct Definedness {
    defined: [Bitmap; Memory::LOCAL.len()],
    /// The undefined bytes whose other value the twin holds. The rest are [`JUNK`].
    in_twin: [Bitmap; Memory::LOCAL.len()],
    twin: LocalMemories,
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
        Self { defined, in_twin: Default::default(), twin: LocalMemories::default(), uses_twin }
    }

    #[inline]
    pub fn is_defined(&self, access: &Access) -> bool {
        self.defined.get(access.operand.memory as usize).is_none_or(|defined| runs(access).all(|run| defined.all(run)))
    }

    #[inline]
    pub fn is_word_defined(&self, memory: Memory, offset: usize, bytes: u8) -> bool {
        self.defined[memory as usize].all(offset..offset + usize::from(bytes))
    }

    #[inline]
    pub fn define_word(&mut self, memory: Memory, offset: usize, bytes: u8) {
        self.defined[memory as usize].fill(offset..offset + usize::from(bytes), true);
    }

    /// Whether `access` reads something undefined that may matter.
    #[inline]
    fn is_suspect(&self, access: &Access, plan: &Plan) -> bool {
        if !access.usage.reads() || self.is_defined(access) {
            return false;
        }
        let defined = &self.defined[access.operand.memory as usize];
        let is_unwritten = |part: &Access| runs(part).all(|run| defined.runs(run).all(|(_, written)| !written));
        access.usage != Usage::ReadPadded
            || local_accesses(plan).filter(|it| it.operand == access.operand).all(is_unwritten)
    }

    /// The twin, ready for `plan`, if a source of that is undefined.
    #[inline]
    pub fn prepare(&mut self, plan: &Plan, real: &LocalMemories) -> Option<&mut LocalMemories> {
        if !self.uses_twin || !local_accesses(plan).any(|access| self.is_suspect(access, plan)) {
            return None;
        }
        for access in local_accesses(plan) {
            let (memory, suspect) = (access.operand.memory, self.is_suspect(access, plan));
            self.twin.reach(memory, real.get(memory).len());
            let (twin, real) = (self.twin.get_mut(memory), real.get(memory));
            // Destinations are prepared too, because an instruction may leave some of their bytes as they were.
            let keeps_undefined = suspect || access.usage.writes();
            for (run, defined) in runs(access).flat_map(|run| self.defined[memory as usize].runs(run)) {
                if defined || !keeps_undefined {
                    twin[run.clone()].copy_from_slice(&real[run]);
                } else {
                    let fresh = self.in_twin[memory as usize].runs(run).filter(|(_, held)| !held);
                    fresh.for_each(|(run, _)| twin[run].fill(JUNK));
                }
            }
        }
        Some(&mut self.twin)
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

    /// Notes that `plan` ran on both memories, and returns the first undefined bytes of its sources.
    pub fn compare(&mut self, plan: &Plan, real: &LocalMemories) -> Option<Region> {
        let source = local_accesses(plan).filter(|access| access.usage.reads()).find_map(|access| {
            let memory = access.operand.memory;
            let (run, _) = runs(access).flat_map(|run| self.defined[memory as usize].runs(run)).find(|run| !run.1)?;
            Some(Region::new(memory.base() + run.start as u64, run.len() as u64))
        });
        for access in local_accesses(plan).filter(|access| access.usage.writes()) {
            self.mark(access);
            let memory = access.operand.memory;
            let (twin, real) = (self.twin.get(memory), real.get(memory));
            for run in runs(access).filter(|_| access.usage != Usage::WriteArbitrary) {
                self.in_twin[memory as usize].fill(run.clone(), true);
                let blocks = run.clone().step_by(64).map(|start| start..run.end.min(start + 64));
                for byte in blocks.filter(|block| twin[block.clone()] != real[block.clone()]).flatten() {
                    self.defined[memory as usize].fill(byte..byte + 1, twin[byte] == real[byte]);
                }
            }
        }
        source
    }
}
