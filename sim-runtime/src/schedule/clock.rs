//! Vector clocks over lanes, which say what is known to have ended before what.

/// A sequence of tasks that run in order: the host, a stream, or a branch of a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Lane(pub(super) usize);

impl Lane {
    /// All host threads share one lane, because the runtime cannot see how they synchronise with each other.
    pub const HOST: Self = Self(0);
}

/// For each lane, how many of its tasks come before some moment.
#[derive(Clone, Debug, Default)]
pub(crate) struct Clock(Vec<u64>);

impl Clock {
    pub(super) fn get(&self, lane: Lane) -> u64 {
        self.0.get(lane.0).copied().unwrap_or(0)
    }

    pub(super) fn tick(&mut self, lane: Lane) {
        self.0.resize(self.0.len().max(lane.0 + 1), 0);
        self.0[lane.0] += 1;
    }

    pub fn join(&mut self, other: &Self) {
        self.0.resize(self.0.len().max(other.0.len()), 0);
        for (own, &other) in self.0.iter_mut().zip(&other.0) {
            *own = other.max(*own);
        }
    }

    /// Whether everything that comes before `other` comes before this too.
    pub(super) fn covers(&self, other: &Self) -> bool {
        other.0.iter().enumerate().all(|(lane, &count)| count <= self.get(Lane(lane)))
    }
}
