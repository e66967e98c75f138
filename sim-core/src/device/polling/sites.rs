//! Which instructions of a launch are known to poll.

use rustc_hash::FxHashMap;
use sim_isa::Site;

/// How often a read that meets another core's write is tried, before it is known to be no poll.
const TRIALS: u8 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Verdict {
    Poll,
    FailedTrials(u8),
}

/// A site that is not here has never been tried.
#[derive(Clone, Debug, Default)]
pub(crate) struct PollSites(FxHashMap<Site, Verdict>);

impl PollSites {
    pub fn is_poll(&self, site: Site) -> bool {
        self.0.get(&site) == Some(&Verdict::Poll)
    }

    pub fn polls(&self) -> impl Iterator<Item = Site> {
        self.0.iter().filter(|(_, verdict)| **verdict == Verdict::Poll).map(|(site, _)| *site)
    }

    pub(super) fn is_ruled_out(&self, site: Site) -> bool {
        self.0.get(&site) == Some(&Verdict::FailedTrials(TRIALS))
    }

    /// Notes that `sites` poll. The compiler may copy a loop's first pass, so one poll can have several.
    pub fn mark(&mut self, sites: impl Iterator<Item = Site>) {
        self.0.extend(sites.map(|site| (site, Verdict::Poll)));
    }

    /// Notes that `site` is being tried, and says whether that is the first time.
    pub(super) fn meet(&mut self, site: Site) -> bool {
        let known = self.0.len();
        self.0.entry(site).or_insert(Verdict::FailedTrials(0));
        self.0.len() > known
    }

    pub(super) fn note_failure(&mut self, site: Site) {
        if let Some(Verdict::FailedTrials(trials)) = self.0.get_mut(&site) {
            *trials = TRIALS.min(*trials + 1);
        }
    }
}
