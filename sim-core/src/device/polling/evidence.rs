//! Memory as it would be without some of the writes that a core has not been ordered after.

use std::ops::Range;

use rustc_hash::FxHashMap;
use sim_cache::Region;
use sim_cache::hazard::History;
use sim_cache::order::{Stamp, View};

use crate::checker::{Checker, Journal};
use crate::port::Port;

/// A change to each 32-bit word, for contents that are not known.
pub(super) type Guess = fn(u32) -> u32;

/// Between them, these fail the usual tests of a flag or a count.
pub(super) const GUESSES: [Guess; 6] = [
    |_| 0,
    |_| u32::MAX,
    |word| word.wrapping_sub(1 << 30),
    |word| word.wrapping_add(1 << 30),
    |word| word.wrapping_sub(1),
    |word| word.wrapping_add(1),
];

/// A write, and what had happened before it.
#[derive(Clone, Copy)]
pub(super) struct Write<'a> {
    pub stamp: Stamp,
    pub view: &'a View,
}

impl Write<'_> {
    /// Whether it is the event `earlier`, or cannot happen without it.
    pub fn follows(self, earlier: Stamp) -> bool {
        let Stamp { actor, lane, count } = self.stamp;
        (actor, lane) == (earlier.actor, earlier.lane) && count >= earlier.count || self.view.knows(earlier)
    }

    /// All that one who sees it learns.
    pub fn release(self) -> View {
        let mut view = self.view.clone();
        let count = &mut view.clock.0[self.stamp.lane as usize];
        *count = self.stamp.count.max(*count);
        view
    }
}

/// The writes to leave out.
#[derive(Clone, Copy)]
pub(super) enum Absent<'a> {
    /// These events, and all that follows them.
    From(&'a [Stamp]),
    /// All that the core has not been ordered after, and all that follows these events.
    Unseen(&'a [Stamp]),
}

/// What the checker knows of the writes that a core with `view` can see.
pub(super) struct Evidence<'a> {
    journal: &'a Journal,
    history: &'a History,
    pub port: &'a Port,
    view: &'a View,
    /// What the bytes under a write with no values in the journal are taken to have held.
    pub guess: Guess,
    /// Such writes, for each region that has been read.
    opaque: FxHashMap<Region, Vec<(Range<u64>, Write<'a>)>>,
}

impl<'a> Evidence<'a> {
    pub fn new(checker: &'a mut Checker, port: &'a Port, view: &'a View, guess: Guess) -> Self {
        let records = checker.records_for_polls();
        records.journal.index();
        let (journal, history) = (&records.journal, &records.history);
        Self { journal, history, port, view, guess, opaque: Default::default() }
    }

    fn opaque(&mut self, region: Region) -> &[(Range<u64>, Write<'a>)] {
        self.opaque.entry(region).or_insert_with(|| {
            let buffer = self.port.gm().buffer_of(region.start());
            let unseen = self.history.unseen_writes(buffer, &region, self.view).into_iter();
            let opaque = unseen.filter(|(bytes, stamp, _)| !self.journal.has(*stamp, bytes.clone()));
            opaque.map(|(bytes, stamp, view)| (bytes, Write { stamp, view })).collect()
        })
    }

    /// The unseen writes to `regions`, as chains in which each follows the one before.
    pub fn chains(&mut self, regions: impl Iterator<Item = Region>) -> Vec<Box<dyn Iterator<Item = Write<'a>> + 'a>> {
        let mut chains = FxHashMap::<_, Box<dyn Iterator<Item = Write<'a>>>>::default();
        for region in regions {
            for versions in self.journal.unseen(region, self.view) {
                let writes = versions.iter().map(|version| Write { stamp: version.stamp, view: &version.view });
                chains.insert((versions[0].stamp, versions[versions.len() - 1].stamp), Box::new(writes));
            }
            for &(_, write) in self.opaque(region) {
                chains.insert((write.stamp, write.stamp), Box::new(std::iter::once(write)));
            }
        }
        chains.into_values().collect()
    }

    /// Whether some unseen writes to `region` can no longer be told apart.
    pub fn is_incomplete(&self, region: Region) -> bool {
        self.journal.has_dropped(region, self.view)
    }

    /// Takes the `absent` writes out of what a trial reads.
    pub fn without(&mut self, absent: Absent) -> impl FnMut(Region, u64, &mut [u8]) {
        let (Absent::From(events) | Absent::Unseen(events)) = absent;
        let (view, guess, mut shown) = (self.view, self.guess, FxHashMap::<_, Vec<u8>>::default());
        let is_absent = move |write: Write| {
            matches!(absent, Absent::Unseen(_)) && view.misses(write.stamp)
                || events.iter().any(|&it| write.follows(it))
        };
        move |region, address, bytes| {
            let altered = shown.entry((region, address, bytes.len())).or_insert_with(|| {
                self.journal.undo(region, address, bytes, |it| is_absent(Write { stamp: it.stamp, view: &it.view }));
                for (run, _) in self.opaque(region).iter().filter(|(_, write)| is_absent(*write)) {
                    apply(guess, run.clone().into(), address, bytes);
                }
                bytes.to_vec()
            });
            bytes.copy_from_slice(altered);
        }
    }
}

/// Makes `guess` of the part of `region` in `bytes`, which start at `address`.
pub(super) fn apply(guess: Guess, region: Region, address: u64, bytes: &mut [u8]) {
    for run in region.runs_within(address..address + bytes.len() as u64) {
        for part in bytes[(run.start - address) as usize..(run.end - address) as usize].chunks_mut(4) {
            let mut word = [0; 4];
            word[..part.len()].copy_from_slice(part);
            part.copy_from_slice(&guess(u32::from_le_bytes(word)).to_le_bytes()[..part.len()]);
        }
    }
}
