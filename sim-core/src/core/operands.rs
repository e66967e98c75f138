//! Judges the operands of a custom instruction: by their shadows, and by the instruction's restrictions.

use sim_cache::Region;
use sim_isa::address::unmarked;
use sim_isa::restriction::Breach;
use sim_isa::scalar::Shadow;
use sim_isa::table::{self, OPERAND_REGISTERS, Packer, Role};
use sim_isa::{Instruction, Memory, Operation, Pipe, Site};

use super::Core;
use super::context::Context;
use crate::port::SharedMemory;
use crate::report::{Action, FindingKind, Kind, Rule, Severity};
use crate::taint::Taint;

impl Core {
    /// Reports the operands of instruction `number` that have wrapped or are undefined. If only a scalar to compute with
    /// is undefined, it gives the operation with another scalar instead, which shows what that reaches.
    #[cold]
    pub(super) fn judge_shadows(&mut self, number: u32, gm: &SharedMemory) -> Option<(Operation, Taint)> {
        let entry = table::entry(number).filter(|entry| entry.role != Role::Note)?;
        let (shadows, site) = (self.hart.shadows()?, self.hart.site());
        let (mut registers, mut packer, mut scalar) = (*self.hart.registers(), Packer::default(), None);
        for (field, width) in entry.fields.iter().flat_map(|field| field.kind.widths().map(move |width| (field, width)))
        {
            let slot = packer.place(width);
            let register = usize::from(OPERAND_REGISTERS[slot.register]);
            let shadow @ Shadow { undefined, excess, .. } = shadows[register];
            if width == 64
                && excess != 0
                && matches!(field.kind, table::Kind::Untyped(Memory::Gm) | table::Kind::Typed(Memory::Gm, _))
            {
                self.cx.judge_offset(registers[register], excess, site, &gm.memory);
            }
            let is_undefined = undefined >> slot.shift & u64::MAX >> (64 - width) != 0;
            let Some(taint) = self.cx.local.taint_of(shadow).filter(|_| is_undefined) else { continue };
            match (field.kind, entry.role) {
                (table::Kind::Value(_), Role::Work(_)) => {
                    registers[register] ^= undefined;
                    scalar = Some(taint);
                }
                // Only a bypass store has another such operand, and its address comes next.
                (table::Kind::Value(_), _) => {
                    let place = self.cx.local.place(&Region::new(unmarked(registers[register + 1]), 1));
                    taint.report_stored(
                        self.cx.party(Pipe::Scalar, Action::BypassStore, site).at(place),
                        &mut self.cx.log,
                    );
                }
                (_, role) => {
                    let pipe = if let Role::Work(pipe) = role { pipe } else { Pipe::Scalar };
                    taint.report(Severity::Error, self.cx.party(pipe, Action::Read, site), &mut self.cx.log);
                }
            }
        }
        let taint = scalar?;
        let Ok(Instruction::Work(twin)) = Instruction::issue(number, &registers, &mut self.control.clone()) else {
            return None;
        };
        Some((twin, taint))
    }
}

impl Context {
    #[cold]
    pub fn report_breach(&mut self, (restriction, bytes): Breach, site: Site) {
        let kind = if restriction.is_overlap { Kind::OperandOverlap } else { FindingKind::IllegalInstruction.into() };
        let severity = if restriction.is_harmful { Severity::Error } else { Severity::Warning };
        let party = self.party(Pipe::Vector, Action::Execute, site).at(self.local.place(&bytes.into()));
        self.log.note(
            kind,
            severity,
            &[party],
            Rule::Operands { rule: restriction.rule.into(), found: restriction.found.into() },
        );
    }
}
