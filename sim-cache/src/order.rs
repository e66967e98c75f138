//! Happens-before order (Lamport, 1978), kept as vector clocks (Fidge and Mattern, 1988).
//!
//! One event happens before another if program order, flags and barriers force it to. An *actor* is one block on one
//! core. Its clock has a *lane* for each of its pipes, which counts the pipe's instructions that are known to be
//! complete. What it knows of other actors is a sparse snapshot, shared between all who know the same. Order that
//! comes only from timing is left out on purpose. Counts are 32 bits wide.

use std::sync::Arc;

/// One block on one core, numbered within its launch.
pub type Actor = u32;

/// How many lanes a [`Clock`] has. The engine assigns those that have no name here.
pub const LANES: usize = 10;
/// The lane of the scalar unit, which issues flushes.
pub const SCALAR_LANE: usize = 0;
/// The lane that counts the times that the scalar unit learnt of other actors. All such knowledge enters through it.
pub const ACQUIRE_LANE: usize = LANES - 2;
/// The lane that counts barriers after which earlier flushes are complete.
pub const FENCE_LANE: usize = LANES - 1;

/// What is known to be complete within one actor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Clock(pub [u32; LANES]);

impl Clock {
    /// Learns all that `other` knows.
    #[inline]
    pub fn join(&mut self, other: &Self) {
        self.0 = std::array::from_fn(|lane| self.0[lane].max(other.0[lane]));
    }
}

/// Names an event by its place in a lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Stamp {
    /// Whose event it is.
    pub actor: Actor,
    /// Its lane.
    pub lane: u8,
    /// A clock knows the event once its entry reaches this.
    pub count: u32,
}

/// What is known of other actors. Cloning it is cheap.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Snapshot(Option<Arc<Known>>);

#[derive(Debug, Default, PartialEq, Eq, Hash)]
struct Known {
    /// Actors below this have ended.
    ended_below: Actor,
    /// Sorted by actor.
    clocks: Vec<(Actor, Clock)>,
}

impl Snapshot {
    /// Knows everything that the actors below `actor` did.
    pub fn after_all_below(actor: Actor) -> Self {
        Self(Some(Arc::new(Known { ended_below: actor, clocks: Vec::new() })))
    }

    /// Whether it knows of no one.
    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// All that any of `views` knows, their own progress included.
    pub fn of<'a>(views: impl IntoIterator<Item = &'a View>) -> Self {
        let mut merged = Known::default();
        let mut last: Option<&Arc<Known>> = None;
        for view in views {
            merged.clocks.push((view.actor, view.clock));
            // After a barrier everyone holds the same snapshot.
            if let Some(known) =
                view.others.0.as_ref().filter(|known| last.is_none_or(|last| !Arc::ptr_eq(last, known)))
            {
                merged.absorb(known);
                last = Some(known);
            }
        }
        merged.finish()
    }

    /// All that either knows.
    pub fn joined(&self, other: &Self) -> Self {
        match (&self.0, &other.0) {
            (_, None) => self.clone(),
            (None, _) => other.clone(),
            (Some(mine), Some(theirs)) if theirs.includes(mine) => other.clone(),
            (Some(mine), Some(theirs)) => {
                let mut merged = Known::default();
                merged.absorb(mine);
                merged.absorb(theirs);
                merged.finish()
            }
        }
    }

    /// Only what both know.
    pub fn common(&self, other: &Self) -> Self {
        let (Some(mine), Some(theirs)) = (&self.0, &other.0) else { return Self::default() };
        let least = |&(actor, Clock(own)): &(Actor, Clock)| {
            let Clock(other) = theirs.clock(actor)?;
            Some((actor, Clock(std::array::from_fn(|lane| own[lane].min(other[lane])))))
        };
        let clocks = mine.clocks.iter().filter_map(least).collect();
        Known { ended_below: mine.ended_below.min(theirs.ended_below), clocks }.finish()
    }

    /// What it knows of `actor`.
    pub fn clock_of(&self, actor: Actor) -> Clock {
        self.0.as_ref().and_then(|known| known.clock(actor)).copied().unwrap_or_default()
    }

    /// Whether it knows of the event named by `stamp`.
    pub fn knows(&self, stamp: Stamp) -> bool {
        self.0.as_ref().is_some_and(|known| {
            stamp.actor < known.ended_below
                || known.clock(stamp.actor).is_some_and(|clock| clock.0[stamp.lane as usize] >= stamp.count)
        })
    }
}

impl Known {
    fn clock(&self, actor: Actor) -> Option<&Clock> {
        self.clocks.binary_search_by_key(&actor, |entry| entry.0).ok().map(|index| &self.clocks[index].1)
    }

    fn includes(&self, other: &Self) -> bool {
        let dominates =
            |mine: &Clock, theirs: &Clock| mine.0.iter().zip(theirs.0).all(|(&mine, theirs)| mine >= theirs);
        self.ended_below >= other.ended_below
            && other.clocks.iter().all(|(actor, theirs)| self.clock(*actor).is_some_and(|mine| dominates(mine, theirs)))
    }

    fn absorb(&mut self, other: &Self) {
        self.ended_below = self.ended_below.max(other.ended_below);
        self.clocks.extend_from_slice(&other.clocks);
    }

    fn finish(mut self) -> Snapshot {
        self.clocks.sort_by_key(|entry| entry.0);
        self.clocks.dedup_by(|later, kept| {
            let same = later.0 == kept.0;
            if same {
                kept.1.join(&later.1);
            }
            same
        });
        Snapshot((!self.clocks.is_empty() || self.ended_below > 0).then(|| Arc::new(self)))
    }
}

/// All that is known to have happened before some event.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct View {
    /// Whose event it is.
    pub actor: Actor,
    /// Within that actor.
    pub clock: Clock,
    /// Of the others.
    pub others: Snapshot,
}

impl View {
    /// Whether the event named by `stamp` happened before.
    #[inline]
    pub fn knows(&self, stamp: Stamp) -> bool {
        // A round trip through another actor can teach a pipe about its own core.
        stamp.actor == self.actor && self.clock.0[stamp.lane as usize] >= stamp.count || self.others.knows(stamp)
    }

    /// Whether `stamp` names another actor's event that it does not know of.
    pub fn misses(&self, stamp: Stamp) -> bool {
        stamp.actor != self.actor && !self.others.knows(stamp)
    }

    /// The stamp of its scalar unit's latest event.
    pub fn epoch(&self) -> Stamp {
        Stamp { actor: self.actor, lane: SCALAR_LANE as u8, count: self.clock.0[SCALAR_LANE] }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn view(actor: Actor, count: u32, others: Snapshot) -> View {
        View { actor, clock: Clock([count; LANES]), others }
    }

    fn stamp(actor: Actor, count: u32) -> Stamp {
        Stamp { actor, lane: 2, count }
    }

    #[test]
    fn knowledge_passes_along_a_chain_and_no_further() {
        let first = view(0, 3, Snapshot::default());
        let second = view(1, 5, Snapshot::of([&first]));
        let third = view(2, 0, Snapshot::of([&second]));
        assert!(third.knows(stamp(0, 3)) && third.knows(stamp(1, 5)));
        assert!(!third.knows(stamp(0, 4)) && !third.knows(stamp(3, 1)) && !first.knows(stamp(1, 1)));
    }

    #[test]
    fn joining_keeps_the_later_entry_of_each_actor() {
        let alone = |actor, count| view(actor, count, Snapshot::default());
        let joined = Snapshot::of([&alone(0, 1), &alone(1, 9)]).joined(&Snapshot::of([&alone(0, 4), &alone(1, 2)]));
        assert_eq!((joined.clock_of(0).0[0], joined.clock_of(1).0[0]), (4, 9));
    }

    #[test]
    fn ended_actors_are_wholly_known() {
        let later = view(2, 0, Snapshot::after_all_below(2));
        assert!(later.knows(stamp(1, u32::MAX)) && !later.knows(stamp(3, 1)));
    }
}
