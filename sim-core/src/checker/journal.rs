//! The values of short writes to GM, from which memory can be shown as it would be without some of them.
//!
//! A poll needs this to tell which writes it waited for. The writes of one pipe to the same bytes form a *stream*, in
//! which each comes after the one before. Each write is kept until very many have been overwritten; then streams lose
//! their oldest, and a poll that had yet to see one of those makes the check incomplete.

use std::collections::BTreeMap;
use std::ops::Range;

use sim_cache::Region;
use sim_cache::order::{Actor, Stamp, View};
use sim_isa::plan::Atomic;

/// A longer write is left out, and so is one whose bytes do not repeat with one of the [`PERIODS`].
pub(super) const MOST_BYTES: usize = 2048;
const PERIODS: [usize; 3] = [4, 32, 64];
/// How many overwritten writes are kept in all, and how many of the latest each stream keeps even so.
const MOST_OVERWRITTEN: usize = 1 << 18;
const LEAST_KEPT: usize = 8;

/// One write.
#[derive(Clone, Debug)]
pub(crate) struct Version {
    pub stamp: Stamp,
    /// What had happened before it.
    pub view: View,
    serial: u64,
    address: u64,
    bytes: u16,
    atomic: Option<Atomic>,
    /// One period of the bytes that it found, and one of those that it brought.
    values: Box<[u8]>,
}

/// The address, the length, the actor and the lane.
type StreamKey = (u64, u16, Actor, u8);

#[derive(Clone, Debug, Default)]
struct Stream {
    versions: Vec<Version>,
    /// The latest that was dropped.
    dropped: Option<Stamp>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Journal {
    /// The writes that are in no stream yet. Most launches never poll, and write most bytes once.
    loose: Vec<Version>,
    /// How many were left there when they were last sorted.
    sorted: usize,
    streams: BTreeMap<StreamKey, Stream>,
    overwritten: usize,
    /// How many of those were left when streams were last cut.
    uncut: usize,
    serial: u64,
}

impl Version {
    fn key(&self) -> StreamKey {
        (self.address, self.bytes, self.stamp.actor, self.stamp.lane)
    }

    /// Undoes or redoes it in `memory`, which starts at `address`.
    fn apply(&self, address: u64, memory: &mut [u8], is_redone: bool) {
        let (found, brought) = self.values.split_at(self.values.len() / 2);
        let period = if is_redone { brought } else { found };
        let mut value: Vec<_> = period.iter().copied().cycle().take(self.bytes.into()).collect();
        let shared = address.max(self.address)..(address + memory.len() as u64).min(self.address + value.len() as u64);
        let from = |start: u64| (shared.start - start) as usize..(shared.end - start) as usize;
        if let Some(atomic) = self.atomic.filter(|_| is_redone) {
            let operand = value.clone();
            value[from(self.address)].copy_from_slice(&memory[from(address)]);
            atomic.combine(&mut value, &operand);
        }
        memory[from(address)].copy_from_slice(&value[from(self.address)]);
    }
}

impl Journal {
    /// Notes the write `stamp`, which is about to bring `incoming` to the `current` bytes at `address`.
    pub fn add(
        &mut self,
        stamp: Stamp,
        view: &View,
        address: u64,
        [current, incoming]: [&[u8]; 2],
        atomic: Option<Atomic>,
    ) {
        let length = incoming.len();
        let repeats = |&period: &usize| [incoming, current].iter().all(|it| it[period..] == it[..length - period]);
        let mut periods = PERIODS.into_iter().filter(|_| length <= MOST_BYTES).map(|period| period.min(length));
        let Some(period) = periods.find(repeats) else { return };
        let values = [&current[..period], &incoming[..period]].concat().into();
        self.serial += 1;
        let (view, serial, bytes) = (view.clone(), self.serial, length as u16);
        self.loose.push(Version { stamp, view, serial, address, bytes, atomic, values });
        if self.loose.len() >= self.sorted + self.sorted.max(MOST_OVERWRITTEN / 4) {
            self.loose.sort_unstable_by_key(|version| (version.key(), version.serial));
            let mut last = None;
            let repeats: Vec<_> = self.loose.extract_if(.., |it| last.replace(it.key()) == Some(it.key())).collect();
            self.sorted = self.loose.len();
            self.file(repeats);
        }
    }

    /// Puts every write into its stream. The lookups need that.
    pub fn index(&mut self) {
        let loose = std::mem::take(&mut self.loose);
        self.sorted = 0;
        self.file(loose);
    }

    fn file(&mut self, versions: Vec<Version>) {
        for version in versions {
            let versions = &mut self.streams.entry(version.key()).or_default().versions;
            self.overwritten += usize::from(!versions.is_empty());
            versions.reserve_exact(usize::from(versions.is_empty()));
            versions.insert(versions.partition_point(|other| other.serial < version.serial), version);
        }
        if self.overwritten > MOST_OVERWRITTEN.max(2 * self.uncut) {
            self.cut();
        }
    }

    /// Cuts the longest streams.
    fn cut(&mut self) {
        let left = |kept: usize| self.streams.values().map(|it| it.versions.len().min(kept) - 1).sum::<usize>();
        let kept = (1..)
            .map(|halvings| MOST_OVERWRITTEN >> halvings)
            .find(|&it| it <= LEAST_KEPT || left(it) <= MOST_OVERWRITTEN / 2);
        let kept = kept.unwrap_or(LEAST_KEPT);
        (self.overwritten, self.uncut) = (left(kept), left(kept));
        for Stream { versions, dropped } in self.streams.values_mut().filter(|it| it.versions.len() > kept) {
            let latest = versions.drain(..versions.len() - kept).next_back().map(|version| version.stamp);
            *dropped = latest.max(*dropped);
            versions.shrink_to_fit();
        }
    }

    fn streams_in(&self, region: Region) -> impl Iterator<Item = &Stream> {
        let near = (region.start().saturating_sub(MOST_BYTES as u64), 0, 0, 0)..(region.end(), 0, 0, 0);
        let meets =
            move |&(address, bytes, ..): &StreamKey| region.overlap(&Region::new(address, bytes.into())).is_some();
        self.streams.range(near).filter(move |(key, _)| meets(key)).map(|(_, stream)| stream)
    }

    /// For each stream with bytes in `region`, the writes that `view` misses, if there are any.
    pub fn unseen<'a>(&'a self, region: Region, view: &View) -> impl Iterator<Item = &'a [Version]> {
        let suffix =
            |it: &'a Stream| &it.versions[it.versions.partition_point(|version| !view.misses(version.stamp))..];
        self.streams_in(region).map(suffix).filter(|versions| !versions.is_empty())
    }

    /// Whether a write to `region` that `view` misses has been dropped.
    pub fn has_dropped(&self, region: Region, view: &View) -> bool {
        self.streams_in(region).any(|stream| stream.dropped.is_some_and(|stamp| view.misses(stamp)))
    }

    /// Whether it holds the write `stamp` to `bytes`.
    pub fn has(&self, stamp: Stamp, bytes: Range<u64>) -> bool {
        self.streams_in(bytes.into())
            .any(|it| it.versions.binary_search_by_key(&stamp, |version| version.stamp).is_ok())
    }

    /// Takes writes out of the bytes of `region` in `memory`, which starts at `address`. Whatever follows a write that
    /// `is_absent` in its stream must be absent too.
    pub fn undo(&self, region: Region, address: u64, memory: &mut [u8], is_absent: impl Fn(&Version) -> bool) {
        let cut = |versions: &[Version]| versions.partition_point(|version| !is_absent(version));
        let streams: Vec<_> = self.streams_in(region).map(|it| (&it.versions, cut(&it.versions))).collect();
        let Some(since) = streams.iter().filter_map(|(versions, cut)| Some(versions.get(*cut)?.serial)).min() else {
            return;
        };
        let (mut undone, mut redone) = (Vec::new(), Vec::new());
        for (versions, cut) in streams {
            let first = versions.partition_point(|version| version.serial < since);
            undone.extend(versions.get(first));
            redone.extend(&versions[first..cut]);
        }
        undone.sort_unstable_by_key(|version| !version.serial);
        redone.sort_unstable_by_key(|version| version.serial);
        undone.iter().for_each(|version| version.apply(address, memory, false));
        redone.iter().for_each(|version| version.apply(address, memory, true));
    }
}
