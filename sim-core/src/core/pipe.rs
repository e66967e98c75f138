//! A pipe's queue, and how its entries start. Jobs start in order, overlap, and complete in order.

use std::collections::VecDeque;
use std::hash::{Hash, Hasher};

use sim_cache::Region;
use sim_cache::hazard::{self, Origin, Way};
use sim_cache::order::{Clock, SCALAR_LANE, Stamp};
use sim_isa::plan::{Access, Plan};
use sim_isa::{Memory, Operation, Pipe, Site};

use super::order::TENSOR_LANE;
use super::{Backend, Moment, Request, Seen, Signal};
use crate::diagnosis::pack;
use crate::product::DmaSpec;
use crate::report::{Awaited, PipeFlag};
use crate::timing::Cost;
use crate::{Activity, SpanId};

/// How many completed jobs keep their clocks for automatic sync. An older one is taken to know as much as the oldest.
const CLOCKS_KEPT: usize = 32;

/// An instruction that moves bytes.
#[derive(Clone, Debug)]
pub(crate) struct Job {
    pub operation: Operation,
    pub plan: Plan,
    /// The first of its accesses to GM.
    pub first_global: Option<Region>,
    /// All that it loads from GM, with the gaps between.
    pub loaded_hull: Option<Region>,
    /// Whether it writes to GM.
    pub stores: bool,
    pub instruction: u32,
    pub cost: Cost,
    pub site: Site,
    /// Its place in program order.
    pub position: u64,
    /// The scalar epoch up to which automatic sync orders tensor accesses before it.
    pub synced_epoch: u32,
    /// The job of its pipe whose completion leaves room for it among those under way, or 0.
    pub makes_room: u32,
    /// What had happened before it started.
    pub clock: Clock,
    pub start: Moment,
    pub span: SpanId,
    pub stage: Stage,
    /// The GM bytes that it loads, if they were taken when the port served it.
    pub sample: Option<Vec<u8>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stage {
    /// Its completion time is not known yet.
    Waiting,
    /// It moves its bytes at this time.
    Due(u64),
    /// Its bytes have left, and it is complete once the port has them.
    Sent,
    Landed(u64),
}

impl Job {
    /// A job with no plan yet.
    #[cold]
    pub fn new(operation: Operation) -> Self {
        Self {
            operation,
            plan: Plan::default(),
            first_global: None,
            loaded_hull: None,
            stores: false,
            instruction: 0,
            cost: Cost::default(),
            site: Site::default(),
            position: 0,
            synced_epoch: 0,
            makes_room: 0,
            clock: Clock::default(),
            start: Moment::default(),
            span: SpanId::NONE,
            stage: Stage::Waiting,
            sample: None,
        }
    }

    /// Sums up what its plan does to GM.
    #[inline]
    pub fn find_global(&mut self) {
        (self.first_global, self.loaded_hull, self.stores) = (None, None, false);
        for access in self.plan.accesses.iter().filter(|access| access.operand.memory == Memory::Gm) {
            let region = region_of(access);
            self.first_global.get_or_insert(region);
            self.stores |= access.usage.writes();
            if access.usage.reads() {
                let hull = self.loaded_hull.unwrap_or(region);
                self.loaded_hull = Some((hull.start().min(region.start())..hull.end().max(region.end())).into());
            }
        }
    }

    /// Its accesses to GM.
    pub fn global_accesses(&self) -> impl Iterator<Item = &Access> {
        self.plan.accesses.iter().filter(|access| access.operand.memory == Memory::Gm)
    }

    /// What had happened before `access`, which is one of its own.
    #[inline]
    pub fn clock_for(&self, access: &Access) -> Clock {
        let mut clock = self.clock;
        if access.operand.from_tensor {
            clock.0[TENSOR_LANE] = clock.0[TENSOR_LANE].max(self.synced_epoch);
        }
        clock
    }
}

/// The bytes of `access`, with local ones in their memory's window.
#[inline]
pub(crate) fn region_of(access: &Access) -> Region {
    let base = if access.operand.memory == Memory::Gm { 0 } else { access.operand.memory.base() };
    Region::strided(base.saturating_add(access.start()), access.bytes, access.stride, access.rows)
}

/// An entry of a queue.
#[derive(Clone, Copy, Debug)]
pub(super) enum Task {
    /// Starts the next job, once the job with this serial number is complete.
    Start {
        after: u32,
    },
    Wait(PipeFlag, usize),
    Barrier,
    Announce(Announcement),
}

/// What a pipe tells others once its earlier jobs are complete.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Announcement {
    Flag(PipeFlag, usize),
    /// Cross-core signals also publish the scalar accesses of `epoch` and before.
    CrossCore {
        mode: u8,
        id: u8,
        epoch: u32,
    },
}

#[derive(Clone, Debug)]
pub(super) struct Queued {
    pub task: Task,
    pub site: Site,
    pub issued: Moment,
    pub clock: Clock,
}

#[derive(Clone, Debug)]
struct Pending {
    announcement: Announcement,
    site: Site,
    ready: Moment,
    /// Its own lane names the job that it waits for.
    clock: Clock,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct PipeState {
    pub(super) queue: VecDeque<Queued>,
    /// Issued and not complete. Jobs are numbered from 1.
    pub jobs: VecDeque<Box<Job>>,
    pub started: u32,
    pub completed: u32,
    pub last_done: Moment,
    /// Its latest job that waited for unit flags, and the job of the other pipe that it cannot get ahead of.
    pub(super) follows: (u32, u32),
    pending: VecDeque<Pending>,
    pub(super) clock: Clock,
    /// When the next entry can leave the queue.
    free: Moment,
    /// When the latest entries left it.
    departures: VecDeque<Moment>,
    completed_clocks: VecDeque<Clock>,
    /// The latest copies to or from GM, which can be under way together, each with its bytes; and the sum of those.
    together: (VecDeque<(u32, u64)>, u64),
}

impl PipeState {
    /// The serial number of the last job that was issued.
    #[inline]
    pub fn issued(&self) -> u32 {
        self.completed + self.jobs.len() as u32
    }

    pub fn job(&mut self, serial: u32) -> &mut Job {
        &mut self.jobs[(serial - self.completed - 1) as usize]
    }

    /// The job that has to be complete before the next one, of `bytes` in GM, can start; or 0.
    #[inline]
    pub(super) fn admit(&mut self, bytes: u64, dma: &DmaSpec) -> u32 {
        let (serial, mut awaited) = (self.issued() + 1, 0);
        let (copies, sum) = &mut self.together;
        while let Some(&(oldest, its_bytes)) = copies.front()
            && (copies.len() >= *dma.in_flight as usize || *sum - its_bytes >= (*dma.in_flight_bytes).into())
        {
            (awaited, *sum) = (oldest, *sum - its_bytes);
            copies.pop_front();
        }
        copies.push_back((serial, bytes));
        *sum += bytes;
        awaited
    }

    /// From when a queue of `depth` has room, if that is known yet.
    #[inline]
    pub(super) fn room(&self, depth: usize) -> Option<Moment> {
        let free_places = depth.checked_sub(self.queue.len()).filter(|&places| places > 0)?;
        Some(
            self.departures.len().checked_sub(free_places).map_or_else(Moment::default, |index| self.departures[index]),
        )
    }

    /// What is known once the completed job `serial` is.
    pub(super) fn clock_after(&self, pipe: Pipe, serial: u32) -> Clock {
        let index = self.completed_clocks.len().saturating_sub((self.completed - serial) as usize + 1);
        let mut clock = self.completed_clocks[index];
        clock.0[pipe as usize] = serial;
        clock
    }

    #[inline]
    pub(super) fn retire(&mut self, done: Moment) -> Option<Box<Job>> {
        let job = self.jobs.pop_front()?;
        if self.completed_clocks.len() == CLOCKS_KEPT {
            self.completed_clocks.pop_front();
        }
        self.completed_clocks.push_back(job.clock);
        (self.completed, self.last_done) = (self.completed + 1, done);
        Some(job)
    }

    /// The entry that a flag holds up, if any.
    pub fn stuck_on_flag(&self) -> Option<(Awaited, Site)> {
        let blocked_set = self.pending.front().and_then(|first| match first.announcement {
            Announcement::Flag(flag, _) if self.completed == self.started => {
                Some((Awaited::RaisedFlag(flag), first.site))
            }
            _ => None,
        });
        blocked_set.or_else(|| match self.queue.front()? {
            Queued { task: Task::Wait(flag, _), site, .. } => Some((Awaited::Flag(*flag), *site)),
            Queued { task: Task::Start { .. }, site, .. } => {
                let next = self.jobs.get((self.started - self.completed) as usize)?;
                next.plan.unit_flag.map(|_| (Awaited::UnitFlag, *site))
            }
            _ => None,
        })
    }
}

impl Hash for PipeState {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.queue.len(), self.jobs.len(), self.pending.len()).hash(state);
        let mut announce = |announcement: &Announcement| match *announcement {
            Announcement::Flag(flag, _) => flag.hash(state),
            Announcement::CrossCore { mode, id, .. } => (mode, id).hash(state),
        };
        self.pending.iter().for_each(|pending| announce(&pending.announcement));
        for queued in &self.queue {
            match &queued.task {
                Task::Announce(announcement) => announce(announcement),
                Task::Wait(flag, index) => announce(&Announcement::Flag(*flag, *index)),
                Task::Start { .. } | Task::Barrier => {}
            }
        }
        self.queue.iter().for_each(|queued| queued.site.hash(state));
        self.jobs.iter().for_each(|job| (&job.operation, std::mem::discriminant(&job.stage), &job.sample).hash(state));
    }
}

impl Backend {
    /// Starts, signals and passes all that can be.
    #[inline]
    pub(super) fn settle(&mut self) {
        while self.unsettled != 0 {
            let pipe = Pipe::ALL[self.unsettled.trailing_zeros() as usize];
            self.unsettled &= self.unsettled - 1;
            while self.leave_queue(pipe).is_some() {}
            while self.announce_pending(pipe).is_some() {}
            let state = &self.pipes[pipe];
            self.completions[pipe] = match state.jobs.front().map(|job| job.stage) {
                Some(Stage::Due(at) | Stage::Landed(at)) => at.max(state.last_done.at),
                _ => u64::MAX,
            };
            if state.follows.0 == state.completed + 1 {
                self.completions[pipe] =
                    self.followed_done(pipe).map_or(u64::MAX, |it| it.at.max(self.completions[pipe]));
            }
        }
    }

    /// Makes `pipe` look at its queue and jobs again.
    #[inline]
    pub fn unsettle(&mut self, pipe: Pipe) {
        self.unsettled |= 1 << pipe as u8;
    }

    /// When the last pipe became idle, if all are.
    pub(super) fn drained(&self, ignore_blocked_sets: bool) -> Option<Moment> {
        self.pipes.0.iter().try_fold(Moment::default(), |latest, pipe| {
            let idle =
                pipe.queue.is_empty() && pipe.jobs.is_empty() && (ignore_blocked_sets || pipe.pending.is_empty());
            idle.then(|| latest.latest(pipe.last_done).latest(pipe.free))
        })
    }

    #[inline]
    fn leave_queue(&mut self, pipe: Pipe) -> Option<()> {
        let depth = self.setup.limits.queue_depths[pipe];
        let state = &mut self.pipes[pipe];
        let &Queued { task, site, issued, ref clock } = state.queue.front()?;
        let (ready, lane) = (state.free.latest(issued), pipe as usize);
        let mut start = ready;
        match task {
            Task::Start { after } => {
                let awaited = after.max(state.jobs[(state.started - state.completed) as usize].makes_room);
                if state.completed < awaited {
                    return None;
                } else if state.completed == awaited {
                    start = start.latest(state.last_done);
                }
                let clock = *clock;
                if matches!(pipe, Pipe::Cube | Pipe::Fixpipe) {
                    start = self.pass_unit_flags(pipe, start)?;
                }
                let state = &mut self.pipes[pipe];
                state.clock.join(&clock);
                state.clock.0[lane] = state.clock.0[lane].max(after);
                self.start_job(pipe, start);
            }
            Task::Wait(flag, index) => {
                let flag_state = self.flags.at(index);
                let (raised, learnt) = flag_state.raised.take()?;
                start = start.latest(raised);
                state.clock.join(&learnt);
                let wait = Activity::Wait { flag, set: raised.by, held: start.at - ready.at };
                state.free = self.timeline.spend(pipe, site, start, 1, wait);
                flag_state.lowered = state.free;
                self.unsettle(flag.from);
            }
            Task::Barrier if state.completed < state.started => return None,
            Task::Barrier => {
                start = start.latest(state.last_done);
                state.clock.0[lane] = state.started;
                state.free = self.timeline.spend(pipe, site, start, 0, Activity::Barrier { held: start.at - ready.at });
            }
            Task::Announce(announcement) => {
                state.clock.join(clock);
                let mut clock = state.clock;
                clock.0[lane] = state.started;
                state.pending.push_back(Pending { announcement, site, ready, clock });
                state.free = ready;
            }
        }
        let state = &mut self.pipes[pipe];
        state.queue.pop_front();
        if state.departures.len() == depth {
            state.departures.pop_front();
        }
        state.departures.push_back(Moment { at: start.at, by: state.free.by });
        self.timeline.counters.waiting[pipe] += start.at - ready.at;
        self.timeline.counters.instructions[pipe] += 1;
        Some(())
    }

    fn start_job(&mut self, pipe: Pipe, start: Moment) {
        let state = &mut self.pipes[pipe];
        state.started += 1;
        let (serial, clock, span) = (state.started, state.clock, self.timeline.new_id());
        let job = state.job(serial);
        (job.clock, job.start, job.span) = (clock, start, span);
        let sent = start.at + job.cost.occupancy;
        if job.first_global.is_some() {
            self.outbox.send(
                start.at,
                Request::Transfer { pipe, serial, least_cycles: job.cost.occupancy + job.cost.latency },
            );
        } else {
            job.stage = Stage::Due(sent + job.cost.latency);
        }
        self.local.check_job(job, Stamp { actor: self.order.actor, lane: pipe as u8, count: serial }, &mut self.causes);
        state.free = Moment { at: sent, by: span };
    }

    #[inline]
    fn announce_pending(&mut self, pipe: Pipe) -> Option<()> {
        let state = &self.pipes[pipe];
        let first = state.pending.front().filter(|first| first.clock.0[pipe as usize] <= state.completed)?;
        self.announce(pipe, first.announcement, first.site, first.ready.latest(state.last_done), first.clock)?;
        self.pipes[pipe].pending.pop_front().map(drop)
    }

    /// `None` if it must wait for its flag to be lowered.
    #[inline]
    pub(super) fn announce(
        &mut self,
        pipe: Pipe,
        what: Announcement,
        site: Site,
        when: Moment,
        mut clock: Clock,
    ) -> Option<()> {
        let sync = &self.setup.product.sync;
        match what {
            Announcement::Flag(flag, index) => {
                let state = self.flags.at(index);
                if state.raised.is_some() {
                    return None;
                }
                let start = when.latest(state.lowered);
                state.raised = Some((
                    self.timeline.spend(pipe, site, start, (*sync.flag_cycles).into(), Activity::Set(flag)),
                    clock,
                ));
                self.unsettle(flag.to);
            }
            Announcement::CrossCore { mode, id, epoch } => {
                (clock.0[SCALAR_LANE], clock.0[TENSOR_LANE]) = (epoch, epoch);
                let arrival =
                    self.timeline.spend(pipe, site, when, (*sync.cross_core_cycles).into(), Activity::CrossCoreSet(id));
                let signal = Signal { mode, id, pipe, site, view: self.order.view_at(clock), arrival };
                self.outbox.send(when.at, Request::Signal(signal));
            }
        }
        Some(())
    }

    /// The accesses to GM of job `serial`, as the checker takes them.
    pub fn global_accesses(&self, pipe: Pipe, serial: u32) -> impl Iterator<Item = Seen> {
        let job = &self.pipes[pipe].jobs[(serial - self.pipes[pipe].completed - 1) as usize];
        let stamp = Stamp { actor: self.order.actor, lane: pipe as u8, count: serial };
        let origin = Origin { site: pack(job.site), order: job.position };
        job.global_accesses().map(move |access| {
            let way = match job.plan.atomic {
                _ if !access.usage.writes() => Way::Read,
                Some(_) => Way::Atomic,
                None => Way::Write,
            };
            let view = self.order.view_at(job.clock_for(access));
            Seen { access: hazard::Access { region: region_of(access), way, stamp, origin }, view }
        })
    }
}
