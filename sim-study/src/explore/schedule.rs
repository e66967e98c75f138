//! A way to an outcome, as a token that can be typed and replayed.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use sim_cache::Region;
use sim_core::report::{CoreName, Report};
use sim_core::{Device, Guide, Launch, LaunchError, Move, MoveKind, ObservedAccess, Served, Stepper};
use sim_isa::address::GLOBAL_BASE;
use sim_isa::image::Frame;

use super::contention::Lines;
use super::sample::{contested, run_told};

const SEED_PREFIX: &str = "seed-";
/// Its digit is the format's version.
const CHOICES_PREFIX: &str = "s1-";

/// One way in which the launches can run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Schedule(ScheduleKind);

#[derive(Clone, Debug, PartialEq, Eq)]
enum ScheduleKind {
    Seed(u64),
    Choices(Choices),
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Choices {
    /// Tells the launches that it was made for from others.
    checksum: u64,
    evicts: bool,
    contested: Lines,
    /// At each stop, the index of the move that was taken.
    taken: Vec<u32>,
}

/// One contested access on the way to an outcome.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct StoryStep {
    /// The core that made it.
    pub core: CoreName,
    /// That core's block.
    pub block: u32,
    /// What it did.
    pub kind: MoveKind,
    /// The addresses from its first byte to its last.
    pub bytes: Range<u64>,
    /// Where in the user's code it came from.
    pub location: Option<Frame>,
    /// What memory held at the start of those addresses before it.
    pub before: Vec<u8>,
    /// And after it.
    pub after: Vec<u8>,
}

impl StoryStep {
    pub(super) fn of(Served { core, block, kind, bytes, frames, before, after }: Served) -> Self {
        let location = frames.into_iter().find(|frame| !frame.in_library && frame.line > 0);
        Self { core, block, kind, bytes, location, before, after }
    }
}

/// What came of following a schedule.
#[derive(Debug)]
#[non_exhaustive]
pub struct Replay {
    /// The device afterwards.
    pub device: Device,
    /// One for each launch, up to the first that did not complete.
    pub reports: Vec<Report>,
    /// The contested accesses, in order.
    pub story: Vec<StoryStep>,
    /// Whether the schedule and the launches ended together.
    fits: bool,
}

/// Why a schedule cannot be followed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReplayError {
    /// The text is no token.
    #[error("this is not a schedule from `aicsim explore`; it may have been cut short")]
    Malformed,
    /// The token belongs to another launch.
    #[error("the schedule was made for another kernel, product, block count or arguments")]
    Mismatch,
    /// The launch itself cannot run.
    #[error(transparent)]
    Launch(#[from] LaunchError),
}

fn checksum(launches: &[Launch]) -> u64 {
    let mut state = xxhash_rust::xxh3::Xxh3Default::new();
    for launch in launches {
        state.update(&launch.blocks.to_le_bytes());
        let code = launch.image.programs.iter().flat_map(|program| &program.code);
        code.for_each(|word| state.update(&word.to_le_bytes()));
    }
    state.digest() & 0x3fff
}

impl Schedule {
    pub(super) fn of_seed(seed: u64) -> Self {
        Self(ScheduleKind::Seed(seed))
    }

    pub(super) fn of_choices(launches: &[Launch], evicts: bool, contested: &Lines, taken: &[u32]) -> Self {
        Self(ScheduleKind::Choices(Choices {
            checksum: checksum(launches),
            evicts,
            contested: contested.clone(),
            taken: taken.to_vec(),
        }))
    }

    /// Whether following it models time. A schedule from a search only fixes an order.
    pub fn is_timed(&self) -> bool {
        matches!(self.0, ScheduleKind::Seed(_))
    }

    /// The seed of the timed run that it stands for, if it is one.
    pub fn seed(&self) -> Option<u64> {
        if let ScheduleKind::Seed(seed) = self.0 { Some(seed) } else { None }
    }

    /// Runs `launches` this way on a clone of `device`.
    pub fn replay(&self, device: &Device, launches: &[Launch]) -> Result<Replay, ReplayError> {
        if matches!(&self.0, ScheduleKind::Choices(choices) if choices.checksum != checksum(launches)) {
            return Err(ReplayError::Mismatch);
        }
        Some(self.follow(device, launches, true)?).filter(|replay| replay.fits).ok_or(ReplayError::Mismatch)
    }

    pub(super) fn follow(&self, device: &Device, launches: &[Launch], with_story: bool) -> Result<Replay, LaunchError> {
        match &self.0 {
            ScheduleKind::Seed(seed) => {
                let mut device = device.clone();
                device.options_mut().seed = *seed;
                let lines = if with_story { contested(&device, launches)? } else { Vec::new() };
                let (reports, story) = run_told(&mut device, launches, &lines)?;
                Ok(Replay { reports, device, story, fits: true })
            }
            ScheduleKind::Choices(choices) => choices.follow(device, launches, with_story),
        }
    }
}

struct Fixed<'a>(&'a Lines);

impl Guide for Fixed<'_> {
    fn is_contested(&self, region: &Region) -> bool {
        self.0.meet(region)
    }

    fn observe(&mut self, _: ObservedAccess) {}

    fn gives_up(&mut self) -> bool {
        false
    }
}

impl Choices {
    fn follow(&self, device: &Device, launches: &[Launch], with_story: bool) -> Result<Replay, LaunchError> {
        let (mut stepper, guide) = (Stepper::new(device, launches, self.evicts), &mut Fixed(&self.contested));
        let (mut story, mut taken) = (Vec::new(), self.taken.iter());
        let fits = loop {
            let moves = stepper.run_to_choice(guide)?;
            let Some(&index) = taken.next() else { break moves.is_empty() };
            let Some(chosen) = moves.get(index as usize) else { break false };
            let contents = |stepper: &Stepper| {
                let mut bytes = vec![0; chosen.region.span().min(Served::MOST_BYTES) as usize];
                stepper.memory().read(chosen.region.start(), &mut bytes);
                bytes
            };
            let told =
                (with_story && chosen.kind != MoveKind::Proceed).then(|| (stepper.frames(chosen), contents(&stepper)));
            stepper.take(chosen, guide);
            if let Some((frames, before)) = told {
                let (bytes, after) = (chosen.region.start()..chosen.region.end(), contents(&stepper));
                let &Move { core, block, kind, .. } = chosen;
                story.push(StoryStep::of(Served { core, block, kind, bytes, frames, before, after }));
            }
        };
        Ok(Replay { reports: stepper.reports().cloned().collect(), device: stepper.into_device(), story, fits })
    }

    fn numbers(&self) -> Vec<u64> {
        let mut numbers = vec![self.checksum, self.evicts.into(), self.contested.0.len() as u64];
        let mut last = GLOBAL_BASE;
        for edge in self.contested.0.iter().flat_map(|range| [range.start, range.end]) {
            numbers.push(edge - std::mem::replace(&mut last, edge));
        }
        numbers.push(self.taken.len() as u64);
        numbers.extend(self.taken.iter().map(|&index| u64::from(index)));
        numbers
    }

    fn read(mut bytes: &[u8]) -> Option<Self> {
        let mut next = || leb128::read::unsigned(&mut bytes).ok();
        let (checksum, evicts) = (next()?, next()? != 0);
        let (mut contested, mut last) = (Lines::default(), GLOBAL_BASE);
        for _ in 0..next()? {
            let start = last.checked_add(next()?)?;
            last = start.checked_add(next().filter(|&bytes| bytes > 0)?)?;
            contested.0.push(start..last);
        }
        let taken = (0..next()?).map(|_| next()?.try_into().ok()).collect::<Option<_>>()?;
        bytes.is_empty().then_some(Self { checksum, evicts, contested, taken })
    }
}

impl fmt::Display for Schedule {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match &self.0 {
            ScheduleKind::Seed(seed) => write!(formatter, "{SEED_PREFIX}{seed}"),
            ScheduleKind::Choices(choices) => {
                let mut bytes = Vec::new();
                for number in choices.numbers() {
                    leb128::write::unsigned(&mut bytes, number).map_err(|_| fmt::Error)?;
                }
                write!(formatter, "{CHOICES_PREFIX}{}", URL_SAFE_NO_PAD.encode(bytes))
            }
        }
    }
}

impl FromStr for Schedule {
    type Err = ReplayError;

    fn from_str(token: &str) -> Result<Self, ReplayError> {
        let token = token.trim();
        let seed = || token.strip_prefix(SEED_PREFIX)?.parse().ok().map(ScheduleKind::Seed);
        let choices = || {
            Choices::read(&URL_SAFE_NO_PAD.decode(token.strip_prefix(CHOICES_PREFIX)?).ok()?).map(ScheduleKind::Choices)
        };
        seed().or_else(choices).map(Self).ok_or(ReplayError::Malformed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_reads_back_and_no_part_of_it_does() {
        let contested =
            Lines(vec![GLOBAL_BASE + 64..GLOBAL_BASE + 192, GLOBAL_BASE + (1 << 30)..GLOBAL_BASE + (1 << 31)]);
        let schedule = Schedule::of_choices(&[], true, &contested, &[0, 300, 2]);
        let token = schedule.to_string();
        assert_eq!(token.parse::<Schedule>().unwrap(), schedule);
        assert!((0..token.len()).all(|cut| token[..cut].parse::<Schedule>().is_err()));
        assert_eq!("seed-7".parse::<Schedule>().unwrap(), Schedule::of_seed(7));
    }
}
