//! What is known of all outcomes together, which can be far more than are listed.

use std::collections::BTreeSet;
use std::ops::Range;

use num_bigint::BigUint;

use super::{Outcome, Subject};

/// Up to this many outcomes, all are listed.
pub const MOST_LISTED: usize = 4096;

/// Why outcomes could not be counted, and were searched for instead.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// A contested value decides more than what is stored back in its place.
    Steered,
    /// A block can read too many combinations of contested values.
    Values,
    /// Blocks that meet wait for a core, or a copy holds up others in its queue.
    Queues,
    /// Lines can leave their caches at any time, or stay there from one launch to the next.
    Freedom,
    /// The launch does not run to its end.
    Unfinished,
    /// There are too many contested accesses or states.
    TooLarge,
}

/// How the outcomes of a line come about.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Pattern {
    /// Its writes go to different bytes, and any of them can survive, but not none.
    AnyNonEmptySet,
    /// The same, but only one survives.
    ExactlyOne,
    /// Its writes all go to the same bytes, which end with one of these.
    Values(Vec<Vec<u8>>),
    /// None of those.
    Other,
}

/// Contested bytes that can end in several ways: those of one line, or fewer if no write-back carries all of it.
#[derive(Clone, Debug)]
pub struct LineOutcomes {
    /// From the first byte that is stored to, to the last.
    pub bytes: Range<u64>,
    /// The blocks that write them.
    pub blocks: Vec<u32>,
    /// How many write-backs, copies and direct stores those make; 0 after a search.
    pub writes: usize,
    /// In how many ways they can end.
    pub outcomes: BigUint,
    /// Which ways those are.
    pub pattern: Pattern,
}

/// Final contents that the caller asks about.
#[derive(Clone, Debug)]
pub struct Wanted {
    /// The index of an observed range.
    pub range: usize,
    /// All of its bytes.
    pub bytes: Vec<u8>,
}

impl Wanted {
    pub(super) fn are_met(all: &[Self], contents: &[Vec<u8>]) -> bool {
        all.iter().all(|wanted| contents[wanted.range] == wanted.bytes)
    }
}

/// Whether the launches can end with the wanted contents.
#[derive(Clone, Debug)]
pub enum Reach {
    /// In this way.
    Possible(Box<Outcome>),
    /// Under no legal timing.
    Impossible,
    /// No way was found, but not all were covered.
    Unknown,
}

/// A share of sampled runs, with its 95% confidence interval (Wilson, 1927).
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Chance {
    /// The share itself.
    pub chance: f64,
    /// The lower end.
    pub low: f64,
    /// The upper end.
    pub high: f64,
}

impl Chance {
    /// That of something that happened in `hits` of `runs`.
    pub fn new(hits: u64, runs: u64) -> Self {
        const Z: f64 = 1.959_964;
        let (chance, weight) = (hits as f64 / runs as f64, Z * Z / runs as f64);
        let reach = (weight * (chance * (1.0 - chance) + weight / 4.0)).sqrt();
        let [low, high] = [-reach, reach].map(|offset| (chance + weight / 2.0 + offset) / (1.0 + weight));
        Self { chance, low: if hits == 0 { 0.0 } else { low }, high: if hits == runs { 1.0 } else { high } }
    }
}

/// What is known of all outcomes.
#[derive(Clone, Debug, Default)]
pub struct Census {
    /// How many are known to be possible.
    pub total: BigUint,
    /// How many there can be, if lines constrain each other in ways that were not followed.
    pub at_most: Option<BigUint>,
    /// Whether they were counted, and not found one by one.
    pub is_counted: bool,
    /// If that was tried and failed, why.
    pub obstacle: Option<Obstacle>,
    /// The lines in which they differ, by address.
    pub lines: Vec<LineOutcomes>,
    /// The bytes that lack their last store in every outcome.
    pub always_lost: Vec<Range<u64>>,
    /// Those that do in some.
    pub sometimes_lost: Vec<Range<u64>>,
    /// The answer, if anything was wanted.
    pub reach: Option<Reach>,
    /// From a sampling: in how many runs a write-back erased anything.
    pub runs_with_loss: u64,
}

impl Census {
    /// That of `outcomes`, which were found one by one at the `contested` addresses.
    pub(super) fn of_list(
        subject: Subject,
        outcomes: &[&Outcome],
        contested: &[Range<u64>],
        wanted: &[Wanted],
    ) -> Self {
        let mut census = Self { total: outcomes.len().into(), ..Self::default() };
        let line_bytes = u64::from(*subject.device.product().dcache.line_bytes);
        let lines = contested.iter().flat_map(|range| range.clone().step_by(line_bytes as usize));
        for line in lines.filter(|_| outcomes.len() > 1) {
            let holder =
                subject.observed.iter().enumerate().find(|(_, it)| it.start < line + line_bytes && line < it.end);
            let Some((index, range)) = holder else { continue };
            let bytes = line.max(range.start)..range.end.min(line + line_bytes);
            let place = (bytes.start - range.start) as usize..(bytes.end - range.start) as usize;
            let ways = BTreeSet::from_iter(outcomes.iter().map(|it| &it.contents[index][place.clone()])).len();
            let steps =
                outcomes[0].story.iter().filter(|step| step.bytes.start < bytes.end && bytes.start < step.bytes.end);
            let blocks = BTreeSet::from_iter(steps.map(|step| step.block)).into_iter().collect();
            let line = LineOutcomes { bytes, blocks, writes: 0, outcomes: ways.into(), pattern: Pattern::Other };
            census.lines.extend((ways > 1).then_some(line));
        }
        for (bytes, count) in tally(outcomes.iter().flat_map(|outcome| &outcome.lost)) {
            if count == outcomes.len() as u64 { &mut census.always_lost } else { &mut census.sometimes_lost }
                .push(bytes);
        }
        let found = outcomes.iter().find(|outcome| outcome.completed && Wanted::are_met(wanted, &outcome.contents));
        let reach = found.map_or(Reach::Impossible, |&outcome| Reach::Possible(outcome.clone().into()));
        Self { reach: (!wanted.is_empty()).then_some(reach), ..census }
    }
}

/// Counts how many ranges hold each address.
#[derive(Default)]
pub(super) struct Tally(std::collections::BTreeMap<u64, i64>);

impl Tally {
    pub fn add(&mut self, range: &Range<u64>) {
        *self.0.entry(range.start).or_default() += 1;
        *self.0.entry(range.end).or_default() -= 1;
    }

    /// The stretches that some range holds, each with their number.
    pub fn stretches(&self) -> Vec<(Range<u64>, u64)> {
        let mut count = 0;
        let stretches = self.0.iter().zip(self.0.keys().skip(1)).map(|((&start, change), &end)| {
            count += change;
            (start..end, count as u64)
        });
        stretches.filter(|stretch| stretch.1 > 0).collect()
    }
}

fn tally<'a>(ranges: impl Iterator<Item = &'a Range<u64>>) -> Vec<(Range<u64>, u64)> {
    let mut tally = Tally::default();
    ranges.for_each(|range| tally.add(range));
    tally.stretches()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn intervals_are_those_of_the_textbooks() {
        let rounded =
            |hits, runs| [Chance::new(hits, runs).low, Chance::new(hits, runs).high].map(|it| (it * 1e4).round());
        assert_eq!([rounded(81, 263), rounded(0, 20), rounded(29, 29)], [[2553., 3662.], [0., 1611.], [8830., 10000.]]);
    }
}
