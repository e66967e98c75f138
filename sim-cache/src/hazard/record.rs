//! What is remembered of an access, and of a crowd of like accesses to the same bytes.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::{Access, AccessKind, Origin};
use crate::order::{Actor, Stamp, View};

/// An access without its bytes, which are its places in the shadow.
#[derive(Clone, Debug)]
pub(super) struct Record {
    pub kind: AccessKind,
    pub stamp: Stamp,
    pub origin: Origin,
    /// See [`NewAccess::effect`](super::NewAccess::effect).
    pub effect: u64,
    /// How many barriers its core had passed.
    pub fences: u32,
    /// Tells the order in which records were made.
    pub serial: u64,
    /// A read has none, and a cached store only once it is flushed.
    pub release: Option<Arc<Release>>,
}

/// How a write becomes visible.
#[derive(Debug)]
pub(super) struct Release {
    /// What had happened before it. For a cached store that is the view at its flush.
    pub view: View,
    /// The flush that ended a cached store's stay in the DCache.
    pub flush: Option<Origin>,
}

/// A flush of many lines that their records have not been told of. Most often it is a block's last.
#[derive(Clone, Debug)]
pub(super) struct WholeFlush {
    pub release: Arc<Release>,
    /// Each with the address of its allocation.
    pub lines: Vec<(u64, u64)>,
}

/// By actor.
pub(super) type WholeFlushes = FxHashMap<Actor, WholeFlush>;

impl Record {
    /// How it became visible, if it is a write and has.
    #[inline]
    pub fn release<'a>(&'a self, flushes: &'a WholeFlushes) -> Option<&'a Release> {
        let is_later = |release: &&Release| release.flush.is_some_and(|flush| flush.order > self.origin.order);
        let whole = || flushes.get(&self.stamp.actor).map(|flush| &*flush.release).filter(is_later);
        self.release.as_deref().or_else(|| whole().filter(|_| self.kind == AccessKind::Store))
    }

    pub fn access(&self, bytes: Range<u64>) -> Access {
        Access { region: bytes.into(), kind: self.kind, stamp: self.stamp, origin: self.origin }
    }
}

/// Accesses of one kind, by one instruction, to the same bytes. One look tells whether any of them can matter.
#[derive(Clone, Debug)]
pub(super) struct Group {
    /// By actor. Never empty in the shadow.
    pub records: SmallVec<[Arc<Record>; 1]>,
    /// Whether all have the same effect.
    pub is_uniform: bool,
}

impl Group {
    pub fn of(record: Record) -> Arc<Self> {
        Arc::new(Self { records: smallvec![Arc::new(record)], is_uniform: true })
    }

    pub fn first(&self) -> &Record {
        &self.records[0]
    }

    pub fn is_like(&self, other: &Self) -> bool {
        (self.first().kind, self.first().origin.site) == (other.first().kind, other.first().origin.site)
    }

    /// Where the records of `actor` are.
    pub fn of_actor(&self, actor: Actor) -> Range<usize> {
        let start = self.records.partition_point(|record| record.stamp.actor < actor);
        start..start + self.records[start..].iter().take_while(|record| record.stamp.actor == actor).count()
    }

    /// Adds `new`. Of two with one lane and one effect, the later stands for both.
    pub fn add(&mut self, new: &Arc<Record>) {
        self.is_uniform &= new.effect == self.first().effect;
        let own = self.of_actor(new.stamp.actor);
        let same = |old: &&mut Arc<Record>| (old.stamp.lane, old.effect) == (new.stamp.lane, new.effect);
        match self.records[own.clone()].iter_mut().find(same) {
            Some(old) if old.stamp.count <= new.stamp.count => old.clone_from(new),
            Some(_) => {}
            None => self.records.insert(own.end, new.clone()),
        }
    }
}
