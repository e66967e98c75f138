//! Lets a debugger watch a launch, one instruction at a time.
//!
//! The engine does what it always does, in the same order but on one thread, and tells a [`Debugger`] of each step. To
//! stop the chip, that simply does not return. It gets nothing that it could change, so stopping changes no result.

mod stopped;

use sim_cache::Region;
use sim_isa::image::Frame;
use sim_isa::{Pipe, Site};
pub use stopped::{Doing, Entry, Stopped, Thread};

use crate::Device;
use crate::core::Core;
pub use crate::core::Stall;
use crate::launch::LaunchId;
use crate::log::RawParty;
use crate::report::CoreName;

/// Is told of all that the cores of a launch do.
pub trait Debugger {
    /// The chip stands still until this returns.
    fn notice(&mut self, scene: &Scene, happening: Happening);
}

/// Something that one core does.
#[derive(Clone, Debug)]
pub enum Happening {
    /// The scalar unit is about to try an instruction, which loads or stores these bytes. One that stalls is tried again.
    Instruction(Option<Region>),
    /// Bytes have been read or written.
    Access(Access),
    /// The checker has noted something, with the pipe and the call stack of each party. It may yet drop it.
    Finding(Vec<(Pipe, Vec<Frame>)>),
    /// The core waits, or it is another's turn.
    Pause,
    /// The launch is about to end, because it cannot go on or is out of cycles.
    Stuck,
}

/// A read or a write. A store to the DCache is one, and so is each change that its write-back makes.
#[derive(Clone, Copy, Debug)]
pub struct Access {
    /// With local bytes in their memory's window.
    pub region: Region,
    /// Whether it is a write.
    pub writes: bool,
    /// Whether it is a write-back.
    pub is_write_back: bool,
    /// The pipe that made it.
    pub pipe: Pipe,
    /// Its instruction.
    pub site: Site,
}

/// Who is told of what one core does while it advances.
pub(crate) type Onlooker<'a, 'b> = Option<&'a mut (dyn FnMut(&Core, Happening) + 'b)>;

/// The chip, and the core to which something happens.
pub struct Scene<'a> {
    pub(crate) device: &'a Device,
    pub(crate) launch: LaunchId,
    pub(crate) core: &'a Core,
    /// Whether the core is advancing, and so ahead of the port.
    pub(crate) is_ahead: bool,
}

/// Tells apart the instructions that one core carries out: how many came before, and its address.
pub type Position = (u64, u32);

impl Scene<'_> {
    /// The number of the core's part of its block, from 0 in each launch.
    pub fn actor(&self) -> u32 {
        self.core.here().actor
    }

    /// The core's block.
    pub fn block(&self) -> u32 {
        self.core.block()
    }

    /// The core.
    pub fn name(&self) -> CoreName {
        self.core.name()
    }

    /// Where its scalar unit is.
    pub fn position(&self) -> Position {
        self.core.position()
    }

    /// The call stack of one of its instructions; by default, of the next.
    pub fn frames(&self, site: Option<Site>) -> Vec<Frame> {
        let here = self.core.here();
        self.frames_of(&RawParty { site: site.unwrap_or(here.site), ..here })
    }

    pub(crate) fn frames_of(&self, party: &RawParty) -> Vec<Frame> {
        let (mut sites, kind) = self.device.sites_of(self.launch, party.actor);
        sites.learn(self.core.stacks(), party.site);
        sites.frames(kind, party.site)
    }

    /// The state of the whole chip.
    pub fn stop(&self) -> Stopped {
        let others = self.device.cores_of(self.launch).filter(|other| other.here().actor != self.actor());
        let counters = self.device.counters_of(self.launch);
        let thread = |core: triomphe::Arc<Core>| Thread { counters: counters.raised(core.here().actor), core };
        let mut threads = Vec::from_iter(others.chain([triomphe::Arc::new(self.core.clone())]).map(thread));
        threads.sort_by_key(Thread::actor);
        Stopped { threads, memory: self.device.memory().clone(), shows_sent: self.is_ahead }
    }
}
