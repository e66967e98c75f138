//! The one-bit flags between a core's pipes.

use std::hash::{Hash, Hasher};

use sim_cache::order::Clock;
use sim_isa::Site;

use crate::core::context::Context;
use crate::observer::Moment;
use crate::report::{Action, Detail, FindingKind, PipeFlag, Severity};

#[derive(Clone, Debug, Default)]
pub(crate) struct Flag {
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
pub(crate) struct Flags {
    names: Vec<PipeFlag>,
    states: Vec<Flag>,
}

impl Flags {
    #[inline]
    pub fn get(&self, flag: PipeFlag) -> Option<&Flag> {
        self.names.iter().position(|&name| name == flag).map(|index| &self.states[index])
    }

    /// Each with whether it is raised.
    pub fn all(&self) -> impl Iterator<Item = (PipeFlag, bool)> {
        self.names.iter().zip(&self.states).map(|(&name, flag)| (name, flag.raised.is_some()))
    }

    /// The index by which queued sets and waits find `flag`.
    #[inline]
    pub fn index_of(&mut self, flag: PipeFlag) -> usize {
        self.names.iter().position(|&name| name == flag).unwrap_or_else(|| {
            self.names.push(flag);
            self.states.push(Flag::default());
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

    /// Judges a set in program order, so that the verdict does not depend on timing.
    #[inline]
    pub fn count_set(&mut self, flag: PipeFlag, index: usize, site: Site, cx: &mut Context) {
        let state = self.at(index);
        let earlier = std::mem::replace(&mut state.last_set, site);
        state.balance += 1;
        if state.balance > 1 || u32::from(flag.id) >= *cx.setup.product.event_ids {
            state.report_set(flag, earlier, cx);
        }
    }

    #[inline]
    pub fn count_wait(&mut self, index: usize) {
        self.at(index).balance -= 1;
    }

    /// A flag that stays raised would release a wait of the next kernel too early.
    pub fn report_left_set(&self, cx: &mut Context) {
        for (&name, flag) in self.names.iter().zip(&self.states) {
            if flag.balance > 0 && !flag.set_twice {
                let set = cx.party(name.from, Action::Set, flag.last_set);
                cx.log.error(FindingKind::FlagMisuse, set, Detail::LeftSet(name));
            }
        }
    }
}

impl Flag {
    /// Says what is wrong with its latest set, which follows the `earlier` one.
    #[cold]
    fn report_set(&mut self, flag: PipeFlag, earlier: Site, cx: &mut Context) {
        let sets = [earlier, self.last_set].map(|site| cx.party(flag.from, Action::Set, site));
        if self.balance > 1 {
            self.set_twice = true;
            cx.log.note(FindingKind::FlagMisuse, Severity::Error, &sets, Detail::SetTwice(flag));
        }
        let ids = *cx.setup.product.event_ids;
        if u32::from(flag.id) >= ids {
            cx.log.error(FindingKind::FlagMisuse, sets[1], Detail::FlagOutOfRange { flag, ids });
        }
    }
}

impl Hash for Flags {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let raised = self.names.iter().zip(&self.states).filter(|(_, flag)| flag.raised.is_some());
        raised.for_each(|(name, _)| name.hash(state));
    }
}
