//! Finds counts, strides and offsets that did not fit, and wrapped.
//!
//! A probe tells where a value is narrowed, and another where it becomes an operand. They match if the compiler saw a
//! flow from one to the other and the values agree, so a wrapped value that the kernel goes on to ignore is no finding.

use std::sync::Arc;

use sim_cache::{GlobalMemory, Region};
use sim_isa::address::unmarked;
use sim_isa::plan::Plan;
use sim_isa::table::{self, OPERAND_REGISTERS, Packer};
use sim_isa::{Control, Instruction, Pipe, Site};

use super::context::Context;
use super::job::region_of;
use super::setup::Setup;
use crate::log::RawParty;
use crate::report::{Action, Kind, Rule, Severity};

#[derive(Clone, Debug)]
struct Wrap {
    site: Site,
    flow: Arc<str>,
    given: u64,
    /// The bits of it that were kept.
    mask: u64,
    /// Whether it serves one call only.
    is_brief: bool,
    /// The position and the operand at which it was last reported. One call may read a field several times.
    reported: Option<(u64, Arc<str>)>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Wraps {
    /// The places whose latest value wrapped.
    narrowed: Vec<Wrap>,
    /// Wrapped strides. The next instruction shows whether they matter.
    strides: Vec<([RawParty; 2], Rule)>,
}

impl Wraps {
    #[inline(always)]
    pub fn is_idle(&self) -> bool {
        self.narrowed.is_empty()
    }

    #[inline(always)]
    pub fn has_strides(&self) -> bool {
        !self.strides.is_empty()
    }

    /// Notes that `site` narrows `given` to `bits` bits.
    pub fn narrow(&mut self, site: Site, flow: &Arc<str>, given: u64, bits: u32, is_brief: bool) {
        self.narrowed.retain(|wrap| wrap.site.pc != site.pc);
        if given >> bits != 0 {
            self.narrowed.push(Wrap {
                site,
                flow: flow.clone(),
                given,
                mask: (1 << bits) - 1,
                is_brief,
                reported: None,
            });
        }
    }
}

fn is_stride(name: &str) -> bool {
    let name = name.to_lowercase();
    name.contains("stride") || name.contains("gap") || name.ends_with("_block") || name.ends_with("_repeat")
}

/// The bytes that instruction `number` touches with these `registers`.
fn footprint(number: u32, registers: &[u64; 32], control: &Control) -> Option<Vec<Region>> {
    let Ok(Instruction::Work(operation)) = Instruction::issue(number, registers, &mut control.clone()) else {
        return None;
    };
    let mut plan = Plan::default();
    operation.plan(&mut plan).ok().map(|()| plan.accesses.iter().map(region_of).collect())
}

impl Context {
    /// Notes that `site` takes `value`, which comes by `flow`, as `operand`.
    pub fn deliver(&mut self, site: Site, flow: &str, operand: &Arc<str>, value: u64) {
        let is_source = |wrap: &Wrap| {
            let unused = wrap.mask.leading_zeros();
            let readings = [wrap.given & wrap.mask, ((wrap.given as i64) << unused >> unused) as u64];
            *wrap.flow == *flow && wrap.given != value && readings.contains(&value)
        };
        let Some(index) = self.wraps.narrowed.iter().rposition(is_source) else { return };
        let wrap = &mut self.wraps.narrowed[index];
        let here = (self.order.position, operand.clone());
        if wrap.reported.replace(here.clone()) == Some(here) {
            return;
        }
        let (narrowed, given) = (wrap.site, wrap.given as i64);
        if wrap.is_brief {
            self.wraps.narrowed.remove(index);
        }
        let parties = [site, narrowed].map(|site| self.party(Pipe::Scalar, Action::Execute, site));
        let rule = Rule::Truncated { operand: operand.clone(), given, kept: value as i64, is_used: true };
        if !is_stride(operand) {
            self.log.note(Kind::TruncatedValue, Severity::Error, &parties, rule);
        } else {
            self.wraps.strides.push((parties, rule));
        }
    }

    /// Reports the wrapped strides. One is harmless if instruction `number` would touch the same bytes with another.
    #[cold]
    pub fn judge_strides(&mut self, number: u32, registers: &[u64; 32], control: &Control) {
        let (fields, actual) =
            (table::entry(number).map_or(&[][..], |entry| entry.fields), footprint(number, registers, control));
        for (parties, mut rule) in std::mem::take(&mut self.wraps.strides) {
            let Rule::Truncated { kept, is_used, .. } = &mut rule else { continue };
            let mut packer = Packer::default();
            let slots = fields.iter().flat_map(|field| field.kind.widths().map(move |width| (field.name, width)));
            let matter = slots.filter_map(|(name, width)| {
                let slot = packer.place(width);
                let (mut other, register) = (*registers, usize::from(OPERAND_REGISTERS[slot.register]));
                let holds_it = (other[register] >> slot.shift ^ *kept as u64) & u64::MAX >> (64 - width) == 0;
                other[register] ^= 1 << slot.shift;
                (is_stride(name) && holds_it).then(|| footprint(number, &other, control) != actual)
            });
            *is_used = matter.reduce(|one, other| one | other).unwrap_or(true);
            let severity = if *is_used { Severity::Error } else { Severity::Warning };
            self.log.note(Kind::TruncatedValue, severity, &parties, rule);
        }
    }

    /// Reports that `address` lacks `excess` bytes, if with those it lies in a buffer too large for 32-bit offsets.
    #[cold]
    pub fn judge_offset(&mut self, address: u64, excess: i64, site: Site, gm: &GlobalMemory) {
        let meant = unmarked(address).wrapping_add_signed(excess);
        if excess >= 1 << 32 && gm.allocation(meant).is_some_and(|buffer| buffer.len() >= Setup::WRAPPING_BYTES) {
            let party = self.party(Pipe::Scalar, Action::Execute, site).at(self.local.place(&Region::new(meant, 1)));
            self.log.error(Kind::TruncatedValue, party, Rule::WrappedOffset(excess as u64));
        }
    }
}
