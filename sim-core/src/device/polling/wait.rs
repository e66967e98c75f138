//! One core's stay in a loop on GM, and the writes that it needs to get out.

use rustc_hash::FxHashSet;
use sim_cache::Region;
use sim_cache::order::{Snapshot, Stamp, View};

use super::evidence::{Absent, Evidence, GUESSES, Guess, Write, apply};
use super::sites::PollSites;
use super::trial::{Loop, PASSES_OF_A_WAIT, Patience, Start, Step};

/// How far a core is followed after a wait, to learn whether it goes by more of what it read.
const SEQUEL_STEPS: usize = 1024;

#[derive(Debug)]
pub(super) struct Wait {
    /// The core at its first read that could see an unseen write, so none has left a mark on it yet.
    pub start: Start,
    /// What it knew then.
    pub view: View,
    pub idle: Loop,
    pub guess: Guess,
    /// Whether it stays in the loop only with a guess for all that it reads: it needs no write at all.
    is_guessed: bool,
}

/// The way out of a wait.
#[derive(Clone, Copy, Debug)]
pub(super) struct Exit {
    /// The first step after it.
    step: Step,
    /// A core that has not made it in this many steps is taken to wait still.
    steps: usize,
}

/// What the end of a wait is ordered after.
#[derive(Clone, Debug, Default)]
pub(super) struct Needs {
    /// The writes without each of which it cannot end.
    pub writes: Vec<Stamp>,
    pub learnt: Snapshot,
}

impl Wait {
    /// The wait that begins at `start`, if the core would stay there without the writes that it has not seen, or with
    /// other contents.
    pub fn find(
        start: Start,
        view: &View,
        evidence: &mut Evidence,
        sites: &PollSites,
        patience: Patience,
    ) -> Option<Self> {
        let (port, polled) = (evidence.port, start.read.region);
        let idle = start.find_loop(port, &mut evidence.without(Absent::Unseen(&[])), sites, patience);
        // A long loop around a read that has met no write is no wait yet, and it would hide the polls inside it.
        if patience == Patience::GLANCE && idle.as_ref().is_some_and(|idle| !idle.is_certain) {
            return None;
        }
        let is_guessed = idle.is_none();
        let (idle, guess) = idle.map(|idle| (idle, evidence.guess)).or_else(|| {
            let patience = Patience { cycles: patience.cycles, ..Patience::SHORT };
            let idle =
                |guess| start.find_loop(port, &mut |_, at, bytes| apply(guess, polled, at, bytes), sites, patience);
            GUESSES.into_iter().find_map(|guess| Some((idle(guess)?, guess)))
        })?;
        Some(Self { start, view: view.clone(), idle, guess, is_guessed })
    }

    pub fn regions(&self) -> impl Iterator<Item = Region> {
        self.idle.reads.iter().map(|read| read.0)
    }

    pub fn polls(&self, bytes: &Region) -> bool {
        self.regions().any(|region| region.overlap(bytes).is_some())
    }

    /// The exit at `step`, if memory as it is takes the core there from the start. A loop that has only run out does not.
    pub fn exit_at(&self, step: Step, evidence: &Evidence) -> Option<Exit> {
        let (alter, pass) = (&mut |_, _, _: &mut [u8]| {}, self.idle.steps_per_pass);
        let before = self.start.course(evidence.port, alter).take(PASSES_OF_A_WAIT * pass).position(|it| it == step)?;
        Some(Exit { step, steps: before + 1 + pass })
    }

    /// Whether what the loop reads decides that it takes `exit`, and it does not then go round as before.
    pub fn is_poll(&self, exit: Exit, evidence: &mut Evidence) -> bool {
        let (port, read) = (evidence.port, &self.start.read);
        let steps = exit.steps + PASSES_OF_A_WAIT * self.idle.steps_per_pass;
        let (guessed, unseen) = (
            &mut |_, at, it: &mut [u8]| apply(self.guess, read.region, at, it),
            &mut evidence.without(Absent::Unseen(&[])),
        );
        let ends_anyway = self
            .start
            .course(port, if self.is_guessed { guessed } else { unseen })
            .take(steps)
            .any(|it| it == exit.step);
        let goes_round = || {
            let course = Vec::from_iter(
                self.start.course(port, &mut |_, _, _| {}).take(steps).take_while(|it| !it.writes_to(read.region)),
            );
            let recurs = |step: Step| course.iter().filter(|&&it| it == step).count() > PASSES_OF_A_WAIT / 4;
            recurs(exit.step) && recurs(Step::of_access(read, port))
        };
        !ends_anyway && (self.idle.is_certain || !goes_round())
    }

    pub fn ends_without(&self, absent: Absent, exit: Exit, evidence: &mut Evidence) -> bool {
        self.start.course(evidence.port, &mut evidence.without(absent)).take(exit.steps).any(|it| it == exit.step)
    }

    pub fn stays_without(&self, absent: Absent, exit: Exit, evidence: &mut Evidence) -> bool {
        self.start
            .course(evidence.port, &mut evidence.without(absent))
            .take(exit.steps)
            .all(|it| self.idle.seen.contains(&it))
    }

    /// What the core does from `exit` until it polls again, within `steps`.
    fn sequel(&self, absent: Absent, exit: Exit, steps: usize, evidence: &mut Evidence) -> FxHashSet<Step> {
        let (port, alter) = (evidence.port, &mut evidence.without(absent));
        let mut course = self.start.course(port, alter);
        // From the start, the core may take other ways out first. What it does after those says nothing of this one.
        let mut on_the_way = course.by_ref().take(exit.steps);
        let has_left = on_the_way.find(|&it| it == exit.step || !self.idle.seen.contains(&it) && !it.is_answer())
            == Some(exit.step);
        course
            .take(if has_left { steps } else { 0 })
            .take_while(|step| !self.regions().any(|region| step.reads(region)))
            .filter(|&step| step != exit.step)
            .collect()
    }

    /// Those of the `spare` writes without which the core would do less before it polls again. It can keep a count that
    /// is ahead, and skip the waits that this answers.
    fn kept(&self, spare: &[Stamp], exit: Exit, end: Stamp, evidence: &mut Evidence) -> Vec<Stamp> {
        let whole = self.sequel(Absent::From(&[end]), exit, SEQUEL_STEPS, evidence);
        let mut matter = |writes: &[Stamp]| {
            !whole.is_subset(&self.sequel(Absent::From(&[writes, &[end]].concat()), exit, 2 * SEQUEL_STEPS, evidence))
        };
        if whole.is_empty() || !matter(spare) {
            return Vec::new();
        }
        spare.iter().copied().filter(|&write| matter(&[write])).collect()
    }

    /// What it needs to take `exit`, which is the event `end`.
    pub fn needs(&self, exit: Exit, end: Stamp, evidence: &mut Evidence) -> Needs {
        let chains = evidence.chains(self.regions());
        let needs_none = chains.is_empty() || self.ends_without(Absent::Unseen(&[end]), exit, evidence);
        let (mut needed, mut spare, mut firsts, mut rests) = (Vec::<Write>::new(), Vec::new(), Vec::new(), Vec::new());
        for chain in chains {
            let mut chain = chain.take_while(|write| !write.follows(end)).peekable();
            firsts.extend(chain.peek().filter(|_| !needs_none).copied());
            let mut is_needed =
                |it: &Write| !needs_none && !self.ends_without(Absent::From(&[end, it.stamp]), exit, evidence);
            needed.extend(std::iter::from_fn(|| chain.next_if(&mut is_needed)));
            if let Some(first) = chain.peek() {
                spare.push(first.stamp);
                rests.push(chain);
            }
        }
        // A flag can go down and up again. Then the wait could have ended before, with neither write.
        needed.retain(|write| !spare.iter().any(|&stamp| write.follows(stamp)));
        let kept = if spare.is_empty() { Vec::new() } else { self.kept(&spare, exit, end, evidence) };
        let kept =
            rests.into_iter().zip(&spare).filter(|(_, first)| kept.contains(first)).filter_map(|(rest, _)| rest.last());
        let learnt = Snapshot::of(&Vec::from_iter(needed.iter().copied().chain(kept).map(Write::release)));
        // If any of several writes will do, the wait still follows what they all do.
        let any = firsts.iter().filter(|_| needed.is_empty()).map(|write| Snapshot::of([&write.release()]));
        let learnt = learnt.joined(&any.reduce(|one, other| one.common(&other)).unwrap_or_default());
        Needs { writes: needed.iter().map(|write| write.stamp).collect(), learnt }
    }
}
