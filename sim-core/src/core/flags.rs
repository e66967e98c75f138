//! The one-bit flags between a core's pipes.

use std::hash::{Hash, Hasher};

use sim_cache::order::Clock;
use sim_isa::Site;

use super::{Backend, Moment};
use crate::report::{Action, Detail, FindingKind, PipeFlag, Severity};

#[derive(Clone, Debug)]
pub(super) struct Flag {
    /// When a wait can pass, and what it learns.
    pub raised: Option<(Moment, Clock)>,
    pub lowered: Moment,
    /// Sets less waits, in program order.
    balance: i64,
    last_set: Site,
    set_twice: bool,
}

/// The flags that the block has used, which are few.
#[derive(Clone, Debug, Default)]
pub(super) struct Flags {
    names: Vec<PipeFlag>,
    states: Vec<Flag>,
}

impl Flags {
    #[inline]
    pub fn get(&self, flag: PipeFlag) -> Option<&Flag> {
        self.names.iter().position(|&name| name == flag).map(|index| &self.states[index])
    }

    /// The index by which queued sets and waits find `flag`.
    #[inline]
    pub fn index_of(&mut self, flag: PipeFlag) -> usize {
        self.names.iter().position(|&name| name == flag).unwrap_or_else(|| {
            self.names.push(flag);
            let never = Flag {
                raised: None,
                lowered: Moment::default(),
                balance: 0,
                last_set: Site::default(),
                set_twice: false,
            };
            self.states.push(never);
            self.names.len() - 1
        })
    }

    /// Whether a set has been issued that no issued wait matches.
    #[inline]
    pub fn is_outstanding(&self, index: usize) -> bool {
        self.states[index].balance > 0
    }

    #[inline]
    pub fn at(&mut self, index: usize) -> &mut Flag {
        &mut self.states[index]
    }
}

impl Hash for Flags {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.names
            .iter()
            .zip(&self.states)
            .filter(|(_, flag)| flag.raised.is_some())
            .for_each(|(name, _)| name.hash(state));
    }
}

impl Backend {
    /// Judges a set in program order, so that the verdict does not depend on timing.
    #[inline]
    pub(super) fn count_set(&mut self, flag: PipeFlag, index: usize, site: Site) {
        let state = self.flags.at(index);
        let earlier = std::mem::replace(&mut state.last_set, site);
        state.balance += 1;
        if state.balance > 1 {
            state.set_twice = true;
            let sets = [earlier, site].map(|site| self.witness(flag.from, Action::Set, site));
            self.causes.note(FindingKind::FlagMisuse, Severity::Error, &sets, Detail::SetTwice(flag));
        }
        let ids = *self.setup.product.event_ids;
        if u32::from(flag.id) >= ids {
            let set = self.witness(flag.from, Action::Set, site);
            self.report(FindingKind::FlagMisuse, Severity::Error, set, Detail::FlagOutOfRange { flag, ids });
        }
    }

    #[inline]
    pub(super) fn count_wait(&mut self, index: usize) {
        self.flags.at(index).balance -= 1;
    }

    /// A flag that stays raised would release a wait of the next kernel too early.
    pub(super) fn report_flags_left_set(&mut self) {
        for (&name, flag) in self.flags.names.iter().zip(&self.flags.states) {
            if flag.balance > 0 && !flag.set_twice {
                let set = self.witness(name.from, Action::Set, flag.last_set);
                self.causes.note(FindingKind::FlagMisuse, Severity::Error, &[set], Detail::LeftSet(name));
            }
        }
    }
}
