//! What the port tells of the requests that it serves, in the order in which it serves them.

use std::ops::Range;

use sim_cache::CacheLine;
use sim_cache::hazard::{Fill, Origin};
use sim_cache::order::{Actor, Snapshot, View};

use super::request::{GmAccess, Signal};
use crate::log::RawParty;

/// `buffer` is the address of the allocation that is meant, or 0.
pub(crate) enum Event<'a> {
    /// GM was read or written. A cached access comes with its line's fill.
    Accessed { buffer: u64, access: &'a GmAccess, fill: Option<&'a Fill> },
    /// A line that was stored to was flushed.
    Flushed { buffer: u64, line: u64, view: &'a View, origin: Origin },
    /// `line` is about to be written over the `current` bytes.
    WritingBack { line: &'a CacheLine, current: &'a [u8] },
    /// These bytes were written past the DCache.
    Overwritten(Range<u64>),
    /// A cross-core flag was set. It has no receivers if its mode means nothing in this launch.
    Signalled { signal: &'a Signal, has_receivers: bool },
    /// A core began to wait for a cross-core flag.
    Awaited { id: u8, view: &'a View },
    /// A counter of `owner` rose, after all that is `known`, because `set` completed a group.
    CounterRose { owner: Actor, id: u8, set: RawParty, known: &'a Snapshot },
}
