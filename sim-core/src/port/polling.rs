//! Recognises polls, and lets a polling core sleep until what it reads is written.
//!
//! A read is a poll if, with some contents of its bytes, the core would keep coming back to it and do nothing else.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHashMap;
use sim_cache::Region;
use sim_cache::hazard::Access;
use sim_isa::Site;

use super::memory::{deliver, reads_of};
use crate::Device;
use crate::core::{Core, Reply, Request, Shared, Stage};
use crate::diagnosis::unpack;

/// The most reads that one pass through a polling loop can make.
const MOST_READS: usize = 64;
/// A loop that counts its passes never repeats a state. After this many it is taken for a poll all the same.
const PASSES_OF_A_POLL: u32 = 256;
/// The longest that one pass may take.
const MOST_PASS_CYCLES: u64 = 100_000;
/// How often a read is tried before it is known to be no poll.
const TRIALS: u8 = 3;
/// The other contents that a read is tried with, as changes to each of its 32-bit words.
const OTHER_CONTENTS: [fn(u32) -> u32; 4] =
    [|_| 0, |_| u32::MAX, |word| word.wrapping_sub(1), |word| word.wrapping_add(1)];

/// A read to which a core has come back, and the core's state at that time.
#[derive(Clone, Debug)]
struct Anchor {
    read: (Region, Site),
    fingerprint: u128,
    comparisons_left: u8,
}

/// A core's small reads since it last wrote or signalled.
#[derive(Clone, Debug, Default)]
pub(crate) struct Watch {
    reads: Vec<(Region, Site)>,
    repeats: u32,
    anchor: Option<Anchor>,
    /// The read that the core sleeps on.
    parked: Option<Box<Request>>,
}

impl Watch {
    /// Notes `read`, and says whether the core is in the same state as at an earlier one.
    fn repeats_itself(&mut self, read: (Region, Site), core: &Core) -> bool {
        if !self.reads.contains(&read) {
            if self.reads.len() == MOST_READS {
                *self = Self::default();
            }
            self.reads.push(read);
            return false;
        }
        self.repeats = self.repeats.wrapping_add(1);
        match &mut self.anchor {
            Some(anchor) if anchor.read == read && anchor.comparisons_left > 0 => {
                anchor.comparisons_left -= 1;
                let now = core.fingerprint();
                return std::mem::replace(&mut anchor.fingerprint, now) == now;
            }
            // Moving on at doubling intervals keeps the digests rare in a loop that is no poll.
            Some(_) if !self.repeats.is_power_of_two() => {}
            _ => self.anchor = Some(Anchor { read, fingerprint: core.fingerprint(), comparisons_left: 2 }),
        }
        false
    }

    /// The read that the core sleeps on.
    pub fn sleeping_on(&self) -> Option<(&Request, Region, Site)> {
        self.parked
            .as_deref()
            .zip(self.anchor.as_ref())
            .map(|(request, anchor)| (request, anchor.read.0, anchor.read.1))
    }
}

impl Hash for Watch {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.reads.len(), self.anchor.is_some(), self.parked.is_some()).hash(state);
    }
}

/// What is known of a launch's reads.
#[derive(Clone, Debug, Default)]
pub(crate) struct Polls(FxHashMap<Site, Verdict>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Verdict {
    Poll,
    FailedTrials(u8),
}

impl Polls {
    pub fn contains(&self, site: Site) -> bool {
        self.0.get(&site) == Some(&Verdict::Poll)
    }
}

impl Device {
    /// Whether serving `read` would only bring the core back to it.
    pub(super) fn falls_asleep(&mut self, slot: usize, read: &Access) -> bool {
        let (core, watch) = self.slots[slot].core_and_watch();
        let asleep = watch.repeats_itself((read.region, unpack(read.origin.site)), core);
        if watch.anchor.is_some() && !self.watchers.contains(&slot) {
            self.watchers.push(slot);
        }
        if asleep {
            self.mark_polls(slot, &read.region);
        }
        asleep
    }

    pub(super) fn park(&mut self, slot: usize, at: u64, request: Request) {
        self.slots[slot].watch.parked = Some(Box::new(request));
        self.wake(slot, at);
    }

    pub(super) fn forget_reads(&mut self, slot: usize) {
        let watch = &mut self.slots[slot].watch;
        if watch.parked.is_none() {
            watch.reads.clear();
            (watch.repeats, watch.anchor) = (0, None);
        }
    }

    /// Notes that the core in `writer` changed `region`.
    pub(super) fn note_written(&mut self, writer: usize, at: u64, region: &Region) {
        self.forget_reads(writer);
        if !self.watchers.is_empty() {
            self.disturb_watchers(at, Some(region));
        }
    }

    /// Makes the cores that watch a line of `region`, or all, look again.
    pub(crate) fn disturb_watchers(&mut self, at: u64, region: Option<&Region>) {
        let line_bytes = self.line_bytes();
        for slot in std::mem::take(&mut self.watchers) {
            let watch = &mut self.slots[slot].watch;
            let is_hit =
                |region: &Region| watch.reads.iter().any(|read| read.0.lines(line_bytes).overlap(region).is_some());
            if watch.anchor.is_some() && !region.is_none_or(is_hit) {
                self.watchers.push(slot);
                continue;
            }
            (watch.repeats, watch.anchor) = (0, None);
            if let Some(request) = watch.parked.take() {
                self.slots[slot].core_mut().back.outbox.send_first(at, *request);
                self.wake(slot, at);
            }
        }
    }

    /// The compiler may copy a loop's first pass, so all recent reads of the same bytes belong to the poll.
    fn mark_polls(&mut self, slot: usize, region: &Region) {
        let launch = self.launch_index(slot);
        let same_bytes = self.slots[slot].watch.reads.iter().filter(|read| read.0 == *region);
        self.launches[launch].polls.0.extend(same_bytes.map(|read| (read.1, Verdict::Poll)));
    }

    /// Whether `read` is a poll, even if it is about to end on its first pass.
    pub(super) fn is_poll(&mut self, slot: usize, read: &Access, request: &Request) -> bool {
        let launch = self.launch_index(slot);
        let verdict = self.launches[launch].polls.0.entry(unpack(read.origin.site)).or_insert(Verdict::FailedTrials(0));
        let is_poll = match verdict {
            Verdict::Poll => true,
            Verdict::FailedTrials(TRIALS) => false,
            Verdict::FailedTrials(trials) => {
                *trials += 1;
                let core = self.slots[slot].core();
                OTHER_CONTENTS
                    .iter()
                    .any(|&change| keeps_reading(core.clone(), request.clone(), &read.region, change, &self.shared))
            }
        };
        if is_poll {
            self.mark_polls(slot, &read.region);
        }
        is_poll
    }
}

/// Runs `core` alone, with `change` made to whatever it reads of `polled`, and says whether it stays in a loop on that.
fn keeps_reading(mut core: Core, first: Request, polled: &Region, change: fn(u32) -> u32, shared: &Shared) -> bool {
    let alter = |address: u64, bytes: &mut [u8]| {
        for run in polled.runs_within(address..address + bytes.len() as u64) {
            for part in bytes[(run.start - address) as usize..(run.end - address) as usize].chunks_mut(4) {
                let mut word = [0; 4];
                word[..part.len()].copy_from_slice(part);
                part.copy_from_slice(&change(u32::from_le_bytes(word)).to_le_bytes()[..part.len()]);
            }
        }
    };
    let (mut watch, mut passes, mut since_pass) = (Watch::default(), 0, 0);
    let (mut at, mut request) = (core.hart.cycle, first);
    while since_pass < 4 * MOST_READS {
        since_pass += 1;
        if let Some(read) =
            reads_of(&core, &request).first().map(|seen| seen.access).filter(|read| read.region == *polled)
        {
            (passes, since_pass) = (passes + 1, 0);
            if passes == PASSES_OF_A_POLL || watch.repeats_itself((read.region, unpack(read.origin.site)), &core) {
                return true;
            }
        }
        let back = &mut core.back;
        match &request {
            Request::Await { .. } | Request::Exit | Request::Abort => return false,
            // Before the second pass, a write may be one that was under way already.
            Request::WriteBack(..) | Request::BypassStore(..) | Request::Commit(..) | Request::Signal(_)
                if passes > 1 =>
            {
                return false;
            }
            Request::BypassStore(..) | Request::Pause(_) if !back.setup.is_timed() => {
                back.reply = Some(Reply::default())
            }
            Request::WriteBack(..) | Request::BypassStore(..) => back.cached.acknowledge(at),
            Request::Commit(pipe, _) if !back.setup.is_timed() => {
                back.pipes[*pipe].jobs[0].stage = Stage::Landed(at);
                back.unsettle(*pipe);
            }
            _ => deliver(&mut core, &request, at + 1, shared, alter),
        }
        core.advance(shared, at.max(core.hart.cycle) + MOST_PASS_CYCLES);
        let Some(next) = core.back.outbox.take(0) else { return false };
        (at, request) = next;
    }
    false
}
