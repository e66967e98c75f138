//! The interpreter's loop.

use super::code::{Code, Leap, address_of};
use super::dispatch::Entry;
use super::hart::{Bus, Hart, RA, Stop};

/// What a handler asks of the loop, at the instruction that it returns.
#[derive(Clone, Copy, Debug)]
pub(super) enum Exit {
    Stop(Stop),
    /// A call, a return or a wild branch, to this index.
    Jump(u32),
}

impl Hart {
    /// Runs until something needs the core, or until a taken branch or jump finds the clock at `until_cycle` or later.
    pub fn run(&mut self, code: &Code, bus: &mut impl Bus, until_cycle: u64) -> Stop {
        let stop = match self.shadows {
            None => self.interpret::<false>(code, bus, until_cycle),
            Some(_) => self.run_with_shadows(code, bus, until_cycle, false),
        };
        stop.unwrap_or(Stop::Limit)
    }

    /// Does one instruction's part of [`run`](Self::run), and gives `None` where that would go on.
    pub fn step(&mut self, code: &Code, bus: &mut impl Bus, until_cycle: u64) -> Option<Stop> {
        match self.shadows {
            None => self.interpret::<true>(code, bus, until_cycle),
            Some(_) => self.run_with_shadows(code, bus, until_cycle, true),
        }
    }

    /// Runs as `run` does, or if it `STEPS` as `step` does.
    #[inline]
    pub(super) fn interpret<const STEPS: bool>(
        &mut self,
        code: &Code,
        bus: &mut impl Bus,
        until_cycle: u64,
    ) -> Option<Stop> {
        self.cycle = self.cycle.wrapping_sub(code.cycles_before(self.index));
        self.retired = self.retired.wrapping_sub(self.index as u64);
        self.until_cycle = until_cycle;
        let mut index = self.index as u32;
        let stop = loop {
            let Some(at) = code.cursor(index) else { break Some(Stop::Illegal(None)) };
            let handler = if STEPS { Entry::single(at.op().opcode) } else { at.op().entry }.handler();
            index = if STEPS { at.alone(|at| handler(self, bus, at)) } else { handler(self, bus, at) };
            match self.exit {
                None => {}
                Some(Exit::Stop(stop)) => break Some(stop),
                Some(Exit::Jump(target)) => match self.jump(code, index, target) {
                    Err(stop) => break Some(stop),
                    Ok(is_at_limit) => {
                        (index, self.exit) = (target, None);
                        if is_at_limit {
                            break Some(Stop::Limit);
                        }
                    }
                },
            }
            if STEPS {
                break None;
            }
        };
        (self.index, self.exit) = (index as usize, None);
        self.cycle = self.cycle.wrapping_add(code.cycles_before(self.index));
        self.retired = self.retired.wrapping_add(index.into());
        stop
    }

    /// Takes the jump from `index` to `target` as a branch, and keeps the return address and the shadow stack.
    fn jump(&mut self, code: &Code, index: u32, target: u32) -> Result<bool, Stop> {
        let (Some(op), Some(next)) = (code.op(index as usize), code.op(target as usize)) else {
            return Err(Stop::Illegal(None));
        };
        if op.destination != RA && op.first == RA {
            self.calls.leave();
        } else if op.destination == RA && !self.calls.enter(op.pc) {
            return Err(Stop::StackOverflow);
        }
        self.registers[op.destination as usize] = address_of(index as usize + 1).into();
        Ok(self.take_branch(op.leap_to(next)))
    }

    /// Moves the counters, and says whether the clock has reached its limit.
    #[inline(always)]
    pub(super) fn take_branch(&mut self, leap: Leap) -> bool {
        self.cycle = self.cycle.wrapping_add_signed(leap.cycles.into());
        self.retired = self.retired.wrapping_add_signed(leap.retired.into());
        self.cycle.wrapping_add(leap.cycles_before_target.into()) >= self.until_cycle
    }
}
