//! A chip that stands still.

use sim_cache::{CacheLine, GlobalMemory};
use sim_isa::Pipe;
use sim_isa::address::{GLOBAL_BASE, unmarked};
use sim_isa::image::Frame;

use super::{Position, Stall};
use crate::core::Core;
use crate::report::{CoreName, PipeFlag};

/// The cores of a launch and GM. It shares them with the device, so drop it before that goes on.
pub struct Stopped {
    /// By actor. Each has its own time, since cores run ahead of each other.
    pub threads: Vec<Thread>,
    /// GM, without what is in a DCache or on its way.
    pub memory: GlobalMemory,
    /// Whether a core sees the writes that it has sent and the port has yet to serve.
    pub(super) shows_sent: bool,
}

/// One block on one core.
pub struct Thread {
    /// Each cross-core flag whose counter is above 0, with that count.
    pub counters: Vec<(u8, usize)>,
    pub(super) core: triomphe::Arc<Core>,
}

/// An instruction that has been issued to a pipe, and is not complete.
pub struct Entry {
    /// Its pipe.
    pub pipe: Pipe,
    /// What it does.
    pub doing: Doing,
    /// Whether it has left the queue.
    pub has_started: bool,
    /// Its line in the user's code.
    pub location: Option<Frame>,
}

/// What an [`Entry`] does.
#[derive(Clone, Copy)]
pub enum Doing {
    /// The instruction with this number in the table.
    Work(u32),
    /// Raises a flag.
    Set(PipeFlag),
    /// Waits for a flag.
    Wait(PipeFlag),
    /// Waits for the pipe's earlier work.
    Barrier,
    /// Sets the cross-core flag with this number.
    Signal(u8),
}

impl Stopped {
    /// Fills `into` with the bytes at `address` as `thread` sees them. Returns how many of them exist.
    pub fn read(&self, thread: &Thread, address: u64, into: &mut [u8]) -> usize {
        let address = unmarked(address);
        if address < GLOBAL_BASE {
            return thread.core.read_own(address, into);
        }
        let Some(buffer) = self.memory.allocation(address) else { return 0 };
        let count = into.len().min((buffer.end() - address) as usize);
        self.memory.read(address, &mut into[..count]);
        thread.core.overlay(address, &mut into[..count], self.shows_sent);
        count
    }
}

impl Thread {
    /// See [`Scene::actor`](super::Scene::actor).
    pub fn actor(&self) -> u32 {
        self.core.here().actor
    }

    /// Its block.
    pub fn block(&self) -> u32 {
        self.core.block()
    }

    /// Its core.
    pub fn name(&self) -> CoreName {
        self.core.name()
    }

    /// Its scalar unit's time.
    pub fn cycle(&self) -> u64 {
        self.core.cycle()
    }

    /// Where its scalar unit is.
    pub fn position(&self) -> Position {
        self.core.position()
    }

    /// The 32 integer registers, and then the 32 float ones.
    pub fn registers(&self) -> &[u64] {
        self.core.stacks().1.all_registers()
    }

    /// What its scalar unit waits for.
    pub fn stall(&self) -> Option<Stall> {
        self.core.stall()
    }

    /// By pipe, the oldest first.
    pub fn entries(&self) -> Vec<Entry> {
        self.core.entries()
    }

    /// The flags between its pipes that it has used, each with whether it is raised.
    pub fn flags(&self) -> Vec<(PipeFlag, bool)> {
        self.core.flags()
    }

    /// Its DCache's copy of the line that holds `address`.
    pub fn line(&self, address: u64) -> Option<&CacheLine> {
        self.core.dcache().line(address)
    }
}
