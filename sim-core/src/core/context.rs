//! What the parts of a core share: its clocks, its memories, its findings and its line to the port.

use std::sync::Arc;

use sim_cache::hazard::{Access, AccessKind, Origin};
use sim_cache::order::Snapshot;
use sim_isa::{Fault, Pipe, Site};

use super::local::Local;
use super::order::Order;
use super::outbox::Outbox;
use super::recording::Recorder;
use super::scalar_access::ScalarAccess;
use super::setup::Setup;
use super::timeline::Timeline;
use super::wraps::Wraps;
use crate::log::{FindingLog, RawParty};
use crate::observer::Moment;
use crate::port::{GmAccess, Loaded, Request};
use crate::report::{Action, Detail, FindingKind, PipeFlag};
use crate::sites::pack;

/// Why an instruction did not complete.
pub(super) enum Incomplete {
    /// It has to wait, and is then tried again from its start.
    Waits,
    /// It has ended the launch.
    Aborted,
}

pub(super) type Attempt<T = ()> = Result<T, Incomplete>;

/// Why a core ended its launch.
#[derive(Clone, Debug)]
pub(crate) enum Abort {
    /// A finding says why.
    Fault,
    Unimplemented(String, Site),
    Refused(String, Site),
    NeedsValues,
}

/// What the scalar unit waits for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stall {
    /// A flag to be raised.
    Flag(PipeFlag),
    /// A flag to be lowered, so that it can raise it.
    RaisedFlag(PipeFlag),
    /// Room in a pipe's queue.
    Room(Pipe),
    /// The completion of a pipe's job with this serial number.
    Job(Pipe, u32),
    /// Every pipe to be idle. At the end of a kernel, a set that finds its flag raised does not count.
    Drain {
        /// Whether the kernel has returned.
        at_exit: bool,
    },
    /// An answer from memory.
    Memory,
    /// A cross-core flag.
    CrossCore(u8),
    /// Its write-backs and bypass stores to arrive.
    Writes,
    /// Nothing: it is in an endless loop.
    Spin,
    /// Nothing: the kernel has ended.
    Ended,
}

impl Stall {
    /// Without the serial number, which differs between passes through a loop.
    pub(super) fn essence(self) -> Self {
        if let Self::Job(pipe, _) = self { Self::Job(pipe, 0) } else { self }
    }
}

/// The reply that the scalar unit stalled for, until its instruction is tried again.
#[derive(Clone, Debug)]
pub(super) struct Answer {
    pub when: Moment,
    pub loaded: Loaded,
    pub learnt: Snapshot,
}

impl Answer {
    /// What a load that brought no line has read.
    pub fn word(&self) -> u64 {
        if let Loaded::Word(word) = self.loaded { word } else { 0 }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Context {
    pub setup: Arc<Setup>,
    pub order: Order,
    pub timeline: Timeline,
    pub local: Local,
    pub log: FindingLog,
    pub wraps: Wraps,
    /// Whether the mask is in counter mode.
    pub is_counting: bool,
    pub outbox: Outbox,
    pub answer: Option<Answer>,
    /// Why the scalar unit is not running.
    pub stall: Option<Stall>,
    pub abort: Option<Abort>,
    pub recorder: Option<Arc<Recorder>>,
}

impl Context {
    #[inline]
    pub fn stall_on(&mut self, stall: Stall) -> Incomplete {
        self.stall = Some(stall);
        Incomplete::Waits
    }

    /// Sends a request, and stalls the scalar unit until its answer.
    #[inline]
    pub fn ask(&mut self, at: u64, request: Request) -> Incomplete {
        self.outbox.send(at, request);
        self.stall_on(Stall::Memory)
    }

    pub fn origin(&self, site: Site) -> Origin {
        Origin { site: pack(site), order: self.order.position }
    }

    #[inline(always)]
    pub fn gm_access(&self, access: &ScalarAccess, kind: AccessKind) -> GmAccess {
        let (stamp, origin) = (self.order.scalar_stamp(access.from_tensor), self.origin(access.site));
        GmAccess { access: Access { region: access.region(), kind, stamp, origin }, view: self.order.view() }
    }

    /// This core as a party to a finding.
    pub fn party(&self, pipe: Pipe, action: Action, site: Site) -> RawParty {
        RawParty::new(self.order.actor, pipe, action, site)
    }

    pub fn scalar_party(&self, access: &ScalarAccess) -> RawParty {
        let action = if access.writes { Action::Store } else { Action::Load };
        self.party(Pipe::Scalar, action, access.site).at(self.local.place(&access.region()))
    }

    /// Reports an error after which the kernel cannot go on.
    #[cold]
    pub fn fail(&mut self, at: u64, kind: FindingKind, party: RawParty, detail: Detail) -> Incomplete {
        self.log.error(kind, party, detail);
        self.end_launch(at, Abort::Fault)
    }

    #[cold]
    pub fn end_launch(&mut self, at: u64, abort: Abort) -> Incomplete {
        self.abort.get_or_insert(abort);
        self.outbox.send(at, Request::Abort);
        Incomplete::Aborted
    }

    /// Ends the launch because an instruction cannot execute.
    #[cold]
    pub fn raise(&mut self, fault: Fault, pipe: Pipe, site: Site, at: u64) -> Incomplete {
        let party = self.party(pipe, Action::Execute, site);
        match fault {
            Fault::Unimplemented(what) => self.end_launch(at, Abort::Unimplemented(what.into(), site)),
            Fault::OutOfBounds { memory, offset } => {
                let capacity = self.setup.limits.capacities.get(memory as usize).copied().unwrap_or(0);
                self.fail(
                    at,
                    FindingKind::OutOfBounds,
                    party.within(memory, offset),
                    Detail::OutsideMemory { capacity },
                )
            }
            Fault::WrongMemory { .. } => self.fail(at, FindingKind::OutOfBounds, party, Detail::Fault(fault)),
            _ => self.fail(at, FindingKind::IllegalInstruction, party, Detail::Fault(fault)),
        }
    }
}
