//! The pipes of one core: the units that run beside the scalar unit, each from its own queue.

mod auto_sync;
mod complete;
mod execute;
mod flags;
mod inspect;
mod queue;
mod spares;
mod start;
mod unit_flags;

pub(crate) use execute::Window;
use std::hash::{Hash, Hasher};

use auto_sync::{AutoSync, Issued};
use flags::Flags;
pub(super) use queue::{Announcement, Pending, Task};
use queue::{PipeState, Queued};
use sim_cache::Region;
use sim_cache::hazard::AccessKind;
use sim_cache::order::Clock;
use sim_isa::address::GLOBAL_BASE;
use sim_isa::plan::Work;
use sim_isa::{Operation, Pipe, Site};
use spares::Spares;
use unit_flags::UnitFlags;
pub(crate) use unit_flags::partner;

use super::context::{Attempt, Context, Stall};
use super::job::{Job, Stage, region_of};
use super::local::Gap;
use super::scalar_access::ScalarAccess;
use crate::log::RawParty;
use crate::observer::Moment;
use crate::port::{StoreData, Transfer};
use crate::report::{Action, Awaited, FindingKind, PerPipe, Rule, Severity};

#[derive(Clone, Debug)]
pub(super) struct Pipes {
    /// The scalar unit sets and waits for these too.
    pub flags: Flags,
    states: PerPipe<PipeState>,
    unit_flags: UnitFlags,
    auto_sync: AutoSync,
    /// One bit for each pipe that may be able to start something.
    unsettled: u8,
    /// When each pipe's oldest job completes, where that is known.
    completions: PerPipe<u64>,
    spare_jobs: Spares<Job>,
    spare_transfers: Spares<Transfer>,
    spare_stores: Spares<StoreData>,
}

impl Hash for Pipes {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.flags, &self.states, &self.unit_flags).hash(state);
    }
}

impl Pipes {
    pub fn new() -> Self {
        let (flags, states, unit_flags, auto_sync, spare_jobs, spare_transfers, spare_stores) = Default::default();
        let (unsettled, completions) = (0, PerPipe([u64::MAX; Pipe::COUNT]));
        Self { flags, states, unit_flags, auto_sync, unsettled, completions, spare_jobs, spare_transfers, spare_stores }
    }

    /// Makes `pipe` look at its queue and jobs again.
    #[inline]
    pub fn unsettle(&mut self, pipe: Pipe) {
        self.unsettled |= 1 << pipe as u8;
    }

    /// The clocks of the instructions that have been issued and may yet need their views.
    pub fn outstanding(&self) -> impl Iterator<Item = &Clock> {
        self.states.0.iter().flat_map(|state| {
            let started = state.jobs.iter().take((state.started - state.completed) as usize).map(|job| &job.clock);
            started.chain(state.queue.iter().map(|it| &it.clock)).chain(state.pending.iter().map(|it| &it.clock))
        })
    }

    /// The first job after `position` whose access to GM has yet to be asked for: its position, and that access.
    pub fn next_unsent(&self, position: u64) -> Option<(u64, AccessKind, Region)> {
        let unsent = self.states.0.iter().flat_map(|state| {
            (state.completed + 1..).zip(&state.jobs).filter(|(serial, job)| job.stores || *serial > state.started)
        });
        let later = unsent.filter(|(_, job)| job.position > position).filter_map(|(_, job)| {
            let access = job.global_accesses().next()?;
            Some((job.position, job.kind_of(access), region_of(access)))
        });
        later.min()
    }

    /// A job for `operation`, with no plan yet. A job is large, so it is filled in where it will stay.
    #[inline]
    pub fn new_job(&mut self, operation: &Operation) -> Box<Job> {
        let mut job = self.spare_jobs.pop().unwrap_or_else(|| Box::new(Job::new(operation.clone())));
        job.operation.clone_from(operation);
        job
    }

    /// Issues `job`, which has its plan, cost and site, at `cycle`.
    #[inline]
    pub fn issue(&mut self, pipe: Pipe, mut job: Box<Job>, cycle: u64, cx: &mut Context) {
        let (state, site) = (&mut self.states[pipe], job.site);
        let (mut after, mut synced_epoch) = (0, 0);
        if cx.setup.limits.auto_sync && AutoSync::covers(pipe) {
            after = self.auto_sync.note_job(pipe, state.issued() + 1, &job.plan, site);
            synced_epoch = cx.order.epoch();
            cx.order.end_epoch();
            cx.local.forget_gaps();
        }
        job.find_global();
        job.makes_room = match job.plan.work {
            Work::Transfer { bytes, .. } if job.first_global.is_some() => state.admit(bytes, &cx.setup.product.dma),
            _ => 0,
        };
        (job.position, job.synced_epoch, job.stage) = (cx.order.position, synced_epoch, Stage::Waiting);
        state.jobs.push_back(job);
        self.enqueue(pipe, Task::Start { after }, site, cycle, cx);
    }

    #[inline(always)]
    pub fn enqueue(&mut self, pipe: Pipe, task: Task, site: Site, cycle: u64, cx: &Context) {
        if let (Task::Barrier, Pipe::Vector) = (task, pipe) {
            self.auto_sync.vector_drained = self.states[pipe].issued();
        }
        let (issued, clock) = (cx.timeline.scalar_at(cycle), cx.order.at_issue());
        self.states[pipe].queue.push_back(Queued { task, site, issued, clock });
        self.unsettle(pipe);
    }

    /// From when the queue of `pipe` has room, if that is known yet.
    #[inline]
    pub fn room(&self, pipe: Pipe, cx: &Context) -> Option<Moment> {
        self.states[pipe].room(cx.setup.limits.queue_depths[pipe])
    }

    /// When `pipe` last completed a job, if job `serial` is complete.
    pub fn done(&self, pipe: Pipe, serial: u32) -> Option<Moment> {
        (self.states[pipe].completed >= serial).then_some(self.states[pipe].last_done)
    }

    /// When the last pipe became idle, if all are.
    pub fn drained(&self, ignore_blocked_sets: bool) -> Option<Moment> {
        self.states.0.iter().try_fold(Moment::default(), |latest, pipe| {
            let idle =
                pipe.queue.is_empty() && pipe.jobs.is_empty() && (ignore_blocked_sets || pipe.pending.is_empty());
            idle.then(|| latest.latest(pipe.last_done).latest(pipe.free))
        })
    }

    /// Lets the scalar unit and the drained pipes each know all that the others did.
    pub fn join(&mut self, cx: &mut Context) {
        for &pipe in &Pipe::ALL[1..] {
            cx.order.clock.0[pipe as usize] = self.states[pipe].completed;
        }
        self.auto_sync.vector_drained = self.states[Pipe::Vector].completed;
        cx.order.publish();
    }

    pub fn has_jobs_under_way(&self) -> bool {
        self.states.0.iter().any(|pipe| pipe.started > pipe.completed)
    }

    /// Each pipe that a flag holds up, with what it waits for and where.
    pub fn stuck(&self) -> impl Iterator<Item = (Pipe, (Awaited, Site))> {
        Pipe::ALL.into_iter().filter_map(|pipe| Some((pipe, self.states[pipe].stuck_on_flag()?)))
    }

    /// Makes a scalar access wait as automatic sync would, and checks it against the jobs that have started.
    #[inline(always)]
    pub fn admit_scalar(&self, access: &ScalarAccess, cx: &mut Context) -> Attempt {
        // The vendor's compiler cannot tell tensors apart at run time, so it makes a load wait for all vector work.
        // That costs time here too, but orders nothing that a kernel may rely on.
        let vector = &self.states[Pipe::Vector];
        let is_local_load = !access.writes && access.from_tensor && access.address < GLOBAL_BASE;
        if vector.completed < vector.started && is_local_load && cx.setup.limits.auto_sync {
            return Err(cx.stall_on(Stall::Job(Pipe::Vector, vector.started)));
        }
        if cx.local.is_in_gap(access) { Ok(()) } else { self.meet_jobs(access, cx) }
    }

    #[inline(never)]
    fn meet_jobs(&self, access: &ScalarAccess, cx: &mut Context) -> Attempt {
        let mut gap = Gap::around(access.address);
        while let Some((pipe, Issued { serial, writes, site, .. })) =
            self.auto_sync.awaited_by_scalar(&cx.order.clock, access, &mut gap)
        {
            if !access.from_tensor {
                gap.exclude(&access.region());
                break;
            } else if self.states[pipe].completed < serial {
                return Err(cx.stall_on(Stall::Job(pipe, serial)));
            }
            // The vendor lists the calls that get automatic sync, and `GlobalTensor::SetValue` is not among them.
            if let Some(site) = site.filter(|_| access.writes && access.address >= GLOBAL_BASE) {
                let store = cx.scalar_party(access);
                let copy = RawParty { pipe, action: if writes { Action::Write } else { Action::Read }, site, ..store };
                cx.log.note(FindingKind::PipeRace, Severity::Warning, &[copy, store], Rule::AutoSync);
            }
            cx.order.learn(&self.states[pipe].clock_after(pipe, serial));
            gap = Gap::around(access.address);
        }
        cx.local.check_scalar(access, &cx.order, gap, &mut cx.log);
        Ok(())
    }
}
