//! The way from an executed instruction to source lines.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use sim_isa::image::{Frame, Image};
use sim_isa::scalar::Hart;
use sim_isa::{CoreKind, Site};

/// `site` as the opaque number that the cache's checker carries.
#[inline]
pub(crate) fn pack(site: Site) -> u64 {
    u64::from(site.stack) << 32 | u64::from(site.pc)
}

#[inline]
pub(crate) fn unpack(packed: u64) -> Site {
    Site { pc: packed as u32, stack: (packed >> 32) as u32 }
}

/// The call stacks that one core has been in: its kind, and the hart that numbers them.
#[derive(Clone, Copy)]
pub(crate) struct CallStacks<'a>(pub CoreKind, pub &'a Hart);

/// The call stacks of a launch's sites. It keeps them because a hart ends with its block.
#[derive(Clone, Debug)]
pub struct Sites {
    image: Arc<Image>,
    calls: FxHashMap<(CoreKind, u32), Vec<u32>>,
    /// The key that was looked up last.
    latest: Option<(CoreKind, u32)>,
}

impl Sites {
    pub(crate) fn new(image: Arc<Image>) -> Self {
        Self { image, calls: FxHashMap::default(), latest: None }
    }

    #[inline]
    pub(crate) fn learn(&mut self, CallStacks(kind, hart): CallStacks, site: Site) {
        let key = (kind, site.stack);
        if site.stack != 0 && self.latest.replace(key) != Some(key) {
            self.calls.entry(key).or_insert_with(|| hart.call_sites(site.stack));
        }
    }

    /// Learns every chain of calls in `stacks`.
    pub(crate) fn learn_all(&mut self, stacks: CallStacks) {
        stacks.1.stacks().for_each(|stack| self.learn(stacks, Site { pc: 0, stack }));
    }

    /// The innermost frame of `site` that is not the library's.
    pub(crate) fn users_frame(&self, kind: CoreKind, site: Site) -> Option<Frame> {
        self.frames(kind, site).into_iter().find(|frame| !frame.in_library)
    }

    /// The call stack of `site` on a core of `kind`, innermost first.
    pub fn frames(&self, kind: CoreKind, site: Site) -> Vec<Frame> {
        let Some(program) = self.image.program(kind) else { return Vec::new() };
        let callers = self.calls.get(&(kind, site.stack)).into_iter().flatten();
        let mut frames = program.frames(site.pc);
        for &pc in callers {
            if pc & Hart::FOREIGN == 0 {
                frames.extend(program.frames(pc));
            } else if let Some(asking) = self.image.program(CoreKind::Vector).map(|it| it.frames(pc ^ Hart::FOREIGN))
                && asking.iter().any(|frame| !frame.in_library)
            {
                // The call that asked for the work says more than the one that made the core a server.
                return [frames, asking].concat();
            }
        }
        frames
    }
}
