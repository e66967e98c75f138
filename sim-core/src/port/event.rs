//! What the port tells of the requests that it serves, in the order in which it serves them.

use std::ops::Range;

use sim_cache::CacheLine;
use sim_cache::hazard::{Fill, Origin};
use sim_cache::order::{Actor, Snapshot, Stamp, View};
use sim_isa::plan::Atomic;

use super::request::{GmAccess, Signal};
use crate::log::RawParty;
use crate::taint::Taint;

/// `buffer` is the address of the allocation that is meant, or 0.
pub(crate) enum Event<'a> {
    /// GM was read or written. A cached access comes with its line's fill. See `NewAccess` for the `effect`. A DMA
    /// write `keeps` the bytes that hold its values already.
    Accessed {
        buffer: u64,
        access: &'a GmAccess,
        fill: Option<&'a Fill>,
        effect: u64,
        keeps: &'a dyn Fn(Range<u64>) -> bool,
    },
    /// A DMA write stored undefined bytes in these places.
    Tainted { access: &'a GmAccess, bytes: &'a [Range<u64>], taint: Taint },
    /// An atomic write was combined with these undefined bytes.
    Accumulated { access: &'a GmAccess, bytes: Range<u64> },
    /// Lines that were stored to were flushed. Each comes after its buffer.
    Flushed { lines: &'a mut dyn Iterator<Item = (u64, u64)>, view: &'a View, origin: Origin },
    /// The write named `stamp` is about to bring `incoming` to the `current` bytes at `address`, and to no others.
    Changing {
        stamp: Stamp,
        view: &'a View,
        address: u64,
        current: &'a [u8],
        incoming: &'a [u8],
        atomic: Option<Atomic>,
    },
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
