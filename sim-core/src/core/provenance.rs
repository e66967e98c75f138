//! Follows loaded values through the scalar unit's registers and stack, so that a store knows the loads behind it.
//!
//! Only data is followed: a value does not depend on what chose its address or the branch that it came by.

use rustc_hash::FxHashMap;
use sim_isa::scalar::Flow;
use smallvec::{SmallVec, smallvec};

use crate::log::LocalBuffer;

/// A sum over a loop keeps only its latest terms.
const MOST_LOADS: usize = 4;

/// One scalar load from UB or GM.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Load {
    pub at: u64,
    pub address: u64,
    pub bytes: u8,
    pub bits: u64,
    pub buffer: Option<LocalBuffer>,
    /// How many deeds its block had done by then.
    pub deeds: usize,
}

/// The loads behind a value.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sources {
    /// In order of time.
    pub loads: SmallVec<[Load; 1]>,
    /// Whether it depends on more than these.
    pub has_more: bool,
}

impl Sources {
    fn joined<'a>(parts: impl Iterator<Item = &'a Self>) -> Self {
        let mut all = Self::default();
        for part in parts {
            all.loads.extend(part.loads.iter().copied());
            all.has_more |= part.has_more;
        }
        all.loads.sort_by_key(|load| (load.at, load.address));
        all.loads.dedup();
        all.has_more |= all.loads.drain(..all.loads.len().saturating_sub(MOST_LOADS)).len() > 0;
        all
    }
}

#[derive(Debug, Default)]
pub(crate) struct Provenance {
    registers: FxHashMap<u8, Sources>,
    /// By byte.
    private: FxHashMap<u64, Sources>,
}

impl Provenance {
    /// Follows an instruction that has been carried out. For a store outside private memory, gives its value's sources.
    pub fn follow(&mut self, flow: &Flow, load: impl FnOnce() -> Option<Load>) -> Option<Sources> {
        let of = |registers: &[Option<u8>]| {
            Sources::joined(registers.iter().flatten().filter_map(|it| self.registers.get(it)))
        };
        let result = match flow.access.map(|it| (it, it.address..it.address.saturating_add(it.bytes.into()))) {
            None => of(&flow.sources),
            Some((access, bytes)) if access.writes => {
                let stored = of(&flow.sources[1..]);
                self.private.extend(bytes.filter(|_| access.is_private).map(|byte| (byte, stored.clone())));
                return (!access.is_private).then_some(stored);
            }
            Some((access, bytes)) if access.is_private => {
                Sources::joined(bytes.filter_map(|byte| self.private.get(&byte)))
            }
            Some(_) => Sources { loads: smallvec![load()?], has_more: false },
        };
        self.registers.insert(flow.destination?, result);
        None
    }

    /// Notes that a custom instruction has put its result into `register`.
    pub fn forget(&mut self, register: u8) {
        self.registers.remove(&register);
    }
}
