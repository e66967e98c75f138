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
pub(crate) struct Clock(Vec<Count>);

#[derive(Clone, Copy, Debug, Default)]
struct Count {
    before: u64,
    /// Those that a stream or an event puts before it. The rest are there only because the host has seen them end.
    awaited: u64,
}

impl Clock {
    pub(super) fn get(&self, lane: Lane) -> u64 {
        self.0.get(lane.0).map_or(0, |count| count.before)
    }

    /// Whether the moment depends on the task at `place` of `lane`, and so shares its fault.
    pub(super) fn awaits(&self, (lane, place): (Lane, u64)) -> bool {
        self.0.get(lane.0).is_some_and(|count| place <= count.awaited)
    }

    pub(super) fn tick(&mut self, lane: Lane) {
        self.0.resize(self.0.len().max(lane.0 + 1), Count::default());
        let before = self.get(lane) + 1;
        self.0[lane.0] = Count { before, awaited: before };
    }

    pub fn join(&mut self, other: &Self) {
        self.0.resize(self.0.len().max(other.0.len()), Count::default());
        for (own, other) in self.0.iter_mut().zip(&other.0) {
            *own = Count { before: own.before.max(other.before), awaited: own.awaited.max(other.awaited) };
        }
    }

    /// Comes after `other`, but depends on nothing.
    pub(super) fn observe(&mut self, other: &Self) {
        self.join(other);
        self.0.iter_mut().for_each(|count| count.awaited = 0);
    }

    /// Whether everything that comes before `other` comes before this too.
    pub(super) fn covers(&self, other: &Self) -> bool {
        other.0.iter().enumerate().all(|(lane, count)| count.before <= self.get(Lane(lane)))
    }
}
