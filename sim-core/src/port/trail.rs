//! The misses of a core that has run ahead of its stores, for the port to time one by one.
//!
//! A store needs nothing from its line, so the scalar unit can go on while the fill is unserved. Its clock then leaves
//! out the waits. The port learns each wait as it serves the fill, and so when the next miss really comes.

use sim_cache::hazard::{Access, Fill, NewAccess};
use sim_cache::order::View;
use sim_cache::{CacheLine, Region, Traffic, prefetch};
use sim_isa::Site;

use super::{Event, GmAccess, Port, Sender};
use crate::sites::pack;

/// A store that missed.
#[derive(Clone, Debug)]
pub(crate) struct Miss {
    pub site: Site,
    /// When, without the waits of the misses before it.
    pub cycle: u64,
    pub line: u64,
    /// Whether it displaced a dirty line.
    pub evicts: bool,
    /// When its fill was complete, and the write-back; 0 until they are served.
    pub filled: u64,
    pub written: u64,
}

/// Cached stores that the checker must hear of, all after `view`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Hits {
    pub view: View,
    pub fills: Vec<Fill>,
    pub stores: Vec<Hit>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Hit {
    pub access: Access,
    /// The address of its allocation.
    pub buffer: u64,
    /// The index of its line's fill.
    pub fill: usize,
}

#[derive(Clone, Debug)]
pub(crate) struct Trail {
    pub misses: Vec<Miss>,
    /// The dirty lines that they displaced.
    pub victims: Vec<CacheLine>,
    pub hits: Hits,
    /// Where the scalar unit's time was sampled, each with its cycle and how many misses came before.
    pub samples: Vec<(Site, u64, usize)>,
    /// The latest write-back. They all differ only in their lines and sites.
    pub write: GmAccess,
    /// The bytes that the fills have read, line after line.
    pub lines: Vec<u8>,
    /// What the fills have moved, and the write-backs.
    pub traffic: [Traffic; 2],
    /// How many misses have been served, and the sum of their waits.
    pub served: usize,
    pub waited: u64,
    /// How many victims have been written back.
    pub evicted: usize,
}

impl Hits {
    /// Each with the address of its allocation.
    pub fn accesses(&self) -> impl Iterator<Item = (u64, NewAccess<'_>)> {
        self.stores.iter().map(|&Hit { access, buffer, fill }| {
            let fill = Some(&self.fills[fill]);
            (buffer, NewAccess { access, view: &self.view, fill, effect: 0, is_indifferent: &|_| false })
        })
    }
}

impl Trail {
    /// When its next fill or write-back is sent.
    #[inline]
    pub fn next_time(&self) -> Option<u64> {
        self.misses.get(self.served).map(|miss| miss.cycle + self.waited)
    }

    /// Whether that is a write-back. If so, `write` is now its access.
    #[inline]
    pub fn writes_next(&mut self) -> bool {
        let miss = &self.misses[self.served];
        if miss.filled == 0 {
            return false;
        }
        let (write, line) = (&mut self.write.access, self.victims[self.evicted].address);
        (write.region, write.origin.site) = (Region::new(line, write.region.span()), pack(miss.site));
        true
    }
}

impl Port {
    /// Serves the next fill of `trail`. `None` if it needs bytes that were not computed.
    #[inline]
    pub fn fill_for(&mut self, from: Sender, trail: &mut Trail) -> Option<()> {
        let miss = &mut trail.misses[trail.served];
        let (at, line) = (miss.cycle + trail.waited, Region::new(miss.line, trail.write.access.region.span()));
        if self.gm.is_unknown(miss.line) {
            return None;
        }
        let (done, traffic) = self.time_scalar(from, at, line, false);
        self.gm.copy_out(&line, &mut trail.lines);
        (miss.filled, trail.waited, trail.traffic[0]) = (done, done - miss.cycle, trail.traffic[0] + traffic);
        if !miss.evicts {
            self.pass_on(trail);
        }
        Some(())
    }

    /// Serves the next write-back of `trail`.
    #[inline]
    pub fn write_back_for(&mut self, from: Sender, trail: &mut Trail, emit: &mut impl FnMut(Event)) {
        let (miss, line) = (&mut trail.misses[trail.served], &trail.victims[trail.evicted]);
        let (done, traffic) = self.time_write_back(from, miss.filled, line);
        (miss.written, trail.traffic[1]) = (done, trail.traffic[1] + traffic);
        self.evict(line, emit);
        trail.evicted += 1;
        self.pass_on(trail);
    }

    /// Other cores are served before the next miss, which gives the host time to fetch what it will touch.
    #[inline]
    fn pass_on(&self, trail: &mut Trail) {
        trail.served += 1;
        if let Some((next, later)) = trail.misses[trail.served..].split_first() {
            self.gm.memory.prefetch(next.line);
            later.first().into_iter().for_each(prefetch);
        }
        if let Some((next, later)) = trail.victims[trail.evicted..].split_first() {
            self.gm.memory.prefetch(next.address);
            later.first().into_iter().for_each(prefetch);
        }
    }
}
