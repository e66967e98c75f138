//! The unit flags of L0C, through which products and FixPipe order themselves without `SetFlag`.
//!
//! The chip hands over fractal by fractal. So a job starts as soon as the one that it follows has done its first, but
//! neither it nor anything behind it on its pipe can get ahead of that job's end.

use std::hash::{Hash, Hasher};

use sim_isa::plan::{Plan, UnitFlag};
use sim_isa::{Memory, Pipe};

use super::Pipes;
use crate::observer::Moment;

/// The job that last flipped each unit. A unit is full if that was a product.
#[derive(Clone, Debug, Default)]
pub(super) struct UnitFlags(Vec<Option<(Pipe, u32)>>);

fn units_of(plan: &Plan) -> impl Iterator<Item = usize> {
    let accesses = plan.accesses.iter().filter(|access| access.operand.memory == Memory::L0c);
    let runs = accesses.flat_map(|it| (0..it.rows).map(|row| (it.start() + row * it.stride, it.bytes)));
    runs.flat_map(|(start, bytes)| start / UnitFlag::UNIT_BYTES..(start + bytes).div_ceil(UnitFlag::UNIT_BYTES))
        .map(|unit| unit as usize)
}

/// The pipe at the other end of the handshake.
pub(crate) fn partner(pipe: Pipe) -> Pipe {
    if pipe == Pipe::Cube { Pipe::Fixpipe } else { Pipe::Cube }
}

impl UnitFlags {
    /// Takes the units for job `serial`, if all are ready. Returns the partner's job that it follows, or 0.
    fn take(&mut self, pipe: Pipe, serial: u32, plan: &Plan, flag: UnitFlag) -> Option<u32> {
        let mut followed = 0;
        for unit in units_of(plan) {
            match self.0.get(unit).copied().flatten() {
                Some((flipper, job)) if flipper != pipe => followed = followed.max(job),
                None if pipe == Pipe::Cube => {}
                _ => return None,
            }
        }
        match flag {
            UnitFlag::Keep => {}
            UnitFlag::Flip => units_of(plan).for_each(|unit| {
                self.0.resize(self.0.len().max(unit + 1), None);
                self.0[unit] = Some((pipe, serial));
            }),
            UnitFlag::Clear => self.0.iter_mut().flatten().for_each(|unit| *unit = (pipe, serial)),
        }
        Some(followed)
    }
}

impl Hash for UnitFlags {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let full = self.0.iter().enumerate().filter(|(_, unit)| matches!(unit, Some((Pipe::Cube, _))));
        full.for_each(|(index, _)| index.hash(state));
    }
}

impl Pipes {
    /// When the job that `pipe` follows was complete; `None` while it is not.
    #[inline]
    pub(super) fn followed_done(&self, pipe: Pipe) -> Option<Moment> {
        let (followed, other) = (self.states[pipe].follows.1, &self.states[partner(pipe)]);
        match followed {
            0 => Some(Moment::default()),
            _ if other.completed == followed => Some(other.last_done),
            _ => (other.completed > followed).then(Moment::default),
        }
    }

    /// When the next job of `pipe`, which is otherwise ready at `ready`, can start as far as the unit flags go.
    pub(super) fn pass_unit_flags(&mut self, pipe: Pipe, ready: Moment) -> Option<Moment> {
        let mut start = ready.latest(self.followed_done(pipe)?);
        let state = &mut self.states[pipe];
        let serial = state.started + 1;
        let plan = &state.job(serial).plan;
        let Some(flag) = plan.unit_flag else { return Some(start) };
        let followed = self.unit_flags.take(pipe, serial, plan, flag)?;
        let other = partner(pipe);
        self.unsettle(other);
        if followed > self.states[pipe].clock.0[other as usize] {
            let leader = &mut self.states[other];
            let mut learnt = if followed > leader.completed {
                let job = leader.job(followed);
                start = start.latest(Moment { at: job.start.at + job.cost.latency, by: job.start.by });
                job.clock
            } else {
                leader.clock_after(other, followed)
            };
            learnt.0[other as usize] = followed;
            self.states[pipe].clock.join(&learnt);
            self.states[pipe].follows = (serial, followed);
        }
        Some(start)
    }
}
