//! Tells polls from other reads. A poll is ordered after the writes that it sees, where another read races with them.
//!
//! A read is a poll if, with some contents of its bytes, the core would keep coming back to it and do nothing else.
//! That is found by a *trial*: a clone of the core runs alone against the port's dry run, with those bytes altered.
//! Only a few contents are tried, so a poll can be missed and get a false race. A bounded loop that reads one address
//! [`PASSES_OF_A_POLL`] times is taken for a poll, which can hide a real one.

use rustc_hash::FxHashMap;
use sim_cache::order::Snapshot;
use sim_isa::Site;

use super::watch::{MOST_READS, Watch};
use crate::core::Core;
use crate::port::{Port, Request};

/// A loop that counts its passes never repeats a state. After this many it is taken for a poll all the same.
const PASSES_OF_A_POLL: u32 = 256;
/// The longest that one pass may take.
const MOST_PASS_CYCLES: u64 = 100_000;
/// How often a read is tried before it is known to be no poll.
const TRIALS: u8 = 3;
/// The other contents that a read is tried with, as changes to each of its 32-bit words.
const OTHER_CONTENTS: [fn(u32) -> u32; 4] =
    [|_| 0, |_| u32::MAX, |word| word.wrapping_sub(1), |word| word.wrapping_add(1)];

/// What is known of a launch's reads.
#[derive(Clone, Debug, Default)]
pub(super) struct Polls(FxHashMap<Site, Verdict>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Verdict {
    Poll,
    FailedTrials(u8),
}

impl Polls {
    pub fn contains(&self, site: Site) -> bool {
        self.0.get(&site) == Some(&Verdict::Poll)
    }

    /// Notes that `sites` poll. The compiler may copy a loop's first pass, so one poll can have several.
    pub fn mark(&mut self, sites: impl Iterator<Item = Site>) {
        self.0.extend(sites.map(|site| (site, Verdict::Poll)));
    }

    /// Whether the `read` that `core` makes at `site` is a poll, even if it is about to end on its first pass.
    pub fn judge(&mut self, site: Site, core: &Core, read: &Request, port: &Port) -> bool {
        match self.0.entry(site).or_insert(Verdict::FailedTrials(0)) {
            Verdict::Poll => true,
            Verdict::FailedTrials(TRIALS) => false,
            Verdict::FailedTrials(trials) => {
                *trials += 1;
                OTHER_CONTENTS.iter().any(|&change| keeps_reading(core.clone(), read.clone(), change, port))
            }
        }
    }
}

/// Runs `core` alone, with `change` made to the bytes that `first` reads, and says whether it stays in a loop on them.
fn keeps_reading(mut core: Core, first: Request, change: fn(u32) -> u32, port: &Port) -> bool {
    let polled = first.accesses()[0].access.region;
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
    let (mut at, mut request) = (core.cycle(), first);
    while since_pass < 4 * MOST_READS {
        since_pass += 1;
        match &request {
            Request::Await { .. } | Request::Exit | Request::Abort => return false,
            // Before the second pass, a write may be one that was under way already.
            Request::WriteBack(..) | Request::BypassStore(..) | Request::Commit(..) | Request::Signal(_) => {
                if passes > 1 {
                    return false;
                }
            }
            _ if let Some(read) = request.accesses().first().filter(|read| read.access.region == polled) => {
                (passes, since_pass) = (passes + 1, 0);
                if passes == PASSES_OF_A_POLL || watch.repeats_itself(&read.access, &core) {
                    return true;
                }
            }
            _ => {}
        }
        core.receive(at, port.dry_run(at, request, alter), Snapshot::default());
        core.advance(port.gm(), at.max(core.cycle()) + MOST_PASS_CYCLES);
        let Some(next) = core.take_request(0) else { return false };
        (at, request) = next;
    }
    false
}
