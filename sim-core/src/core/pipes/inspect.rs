//! Shows the pipes to a debugger.

use sim_isa::image::Frame;
use sim_isa::{Memory, Pipe, Site};

use super::Pipes;
use super::queue::{Announcement, Task};
use crate::debug::{Access, Doing, Entry};

impl From<Announcement> for Doing {
    fn from(announcement: Announcement) -> Self {
        match announcement {
            Announcement::Flag(flag, _) => Self::Set(flag),
            Announcement::CrossCore { id, .. } => Self::Signal(id),
        }
    }
}

impl Pipes {
    /// All that has been issued and is not complete.
    pub fn entries(&self, locate: impl Fn(Site) -> Option<Frame>) -> Vec<Entry> {
        let mut entries = Vec::new();
        for pipe in Pipe::ALL {
            let state = &self.states[pipe];
            let mut add =
                |doing, has_started, site| entries.push(Entry { pipe, doing, has_started, location: locate(site) });
            let (mut jobs, mut sets) = (state.jobs.iter(), state.pending.iter().peekable());
            for serial in state.completed..=state.started {
                if let Some(job) = (serial > state.completed).then(|| jobs.next()).flatten() {
                    add(Doing::Work(job.instruction), true, job.site);
                }
                while let Some(set) = sets.next_if(|set| set.clock.0[pipe as usize] <= serial) {
                    add(set.announcement.into(), true, set.site);
                }
            }
            for queued in &state.queue {
                let doing = match queued.task {
                    Task::Start { .. } => Doing::Work(jobs.next().expect("each start has its job").instruction),
                    Task::Wait(flag, _) => Doing::Wait(flag),
                    Task::Barrier => Doing::Barrier,
                    Task::Announce(announcement) => announcement.into(),
                };
                add(doing, false, queued.site);
            }
        }
        entries
    }

    /// The accesses of the oldest job of `pipe`, but for its writes to GM.
    pub fn next_accesses(&self, pipe: Pipe) -> Vec<Access> {
        let job = &self.states[pipe].jobs[0];
        let own = job.plan.accesses.iter().filter(|it| it.operand.memory != Memory::Gm || !it.usage.writes());
        let access = |(region, writes)| Access { region, writes, is_write_back: false, pipe, site: job.site };
        own.filter_map(|it| Some((job.racing_bytes(it)?, it.usage.writes()))).map(access).collect()
    }
}
