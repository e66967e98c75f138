//! The two halves of the timed scheduler's round, with a debugger looking on.

use sim_cache::Region;
use sim_cache::order::Actor;
use sim_isa::CoreKind;
use triomphe::Arc;

use super::Device;
use crate::core::Core;
use crate::debug::{Access, Debugger, Happening, Scene};
use crate::launch::LaunchId;
use crate::log::FindingLog;
use crate::port::{CrossCore, Request, pipe_of};
use crate::sites::{Sites, unpack};

/// Tells of the findings in `log` past the first `told`.
fn tell_findings(log: &FindingLog, told: &mut usize, scene: &Scene, debugger: &mut dyn Debugger) {
    for raw in &log.all()[std::mem::replace(told, log.all().len())..] {
        debugger
            .notice(scene, Happening::Finding(raw.parties.iter().map(|it| (it.pipe, scene.frames_of(it))).collect()));
    }
}

impl Device {
    #[cold]
    pub(super) fn advance_debugged(&mut self, until: u64, debugger: &mut dyn Debugger) {
        for index in self.slots.busy().to_vec() {
            if self.slots[index].runnable_from() >= until {
                continue;
            }
            let mut slot = self.slots.lend(index);
            let (launch, mut told) = (slot.launch, slot.core().log().all().len());
            let mut tell = |core: &Core, happening| {
                let scene = &Scene { device: self, launch, core, is_ahead: true };
                tell_findings(core.log(), &mut told, scene, debugger);
                debugger.notice(scene, happening);
            };
            slot.advance_watched(self.port.gm(), until, Some(&mut tell));
            tell(slot.core(), Happening::Pause);
            self.slots[index] = slot;
        }
    }

    /// Serves the first request of the core in `slot`.
    #[cold]
    pub(super) fn serve_debugged(&mut self, slot: usize, debugger: &mut dyn Debugger) {
        let (launch, Some((_, request))) = (self.slots[slot].launch, self.slots[slot].core().requests().front()) else {
            return;
        };
        let (writes, is_write_back) = (request.writes(), matches!(request, Request::WriteBack(..)));
        let ends = matches!(request, Request::Exit | Request::Abort);
        // The core has told of the rest itself.
        let unheard = request.accesses().iter().map(|it| it.access).filter(|it| match request {
            Request::Load(_) | Request::Store(..) => !it.kind.is_cached(),
            _ => writes,
        });
        let contents = |device: &Self, line: Region| device.bytes_at(line.start(), line.span() as usize);
        let unheard = Vec::from_iter(unheard.map(|it| (it, is_write_back.then(|| contents(self, it.region)))));
        let mut told = self.launches.find(launch).checker.log.all().len();
        self.serve(slot, 0);
        if ends || self.slots[slot].is_free() {
            return;
        }
        let scene = &Scene { device: self, launch, core: self.slots[slot].core(), is_ahead: false };
        for (access, before) in unheard {
            let (pipe, site) = (pipe_of(access.stamp), unpack(access.origin.site));
            let mut tell = |region| {
                debugger.notice(scene, Happening::Access(Access { region, writes, is_write_back, pipe, site }))
            };
            let Some(before) = before else {
                tell(access.region);
                continue;
            };
            for run in crate::core::differences(&before, &contents(self, access.region), 1) {
                tell(Region::new(access.region.start() + run.start as u64, run.len() as u64));
            }
        }
        tell_findings(&self.launches.find(launch).checker.log, &mut told, scene, debugger);
    }

    #[cold]
    pub(super) fn tell_stuck(&self, debugger: Option<&mut dyn Debugger>) {
        if let Some((debugger, slot)) = debugger.zip(self.slots.busy().first().map(|&slot| &self.slots[slot])) {
            debugger.notice(
                &Scene { device: self, launch: slot.launch, core: slot.core(), is_ahead: false },
                Happening::Stuck,
            );
        }
    }

    /// The call stacks that `launch` knows, and the kind of core of `actor`.
    pub(crate) fn sites_of(&self, launch: LaunchId, actor: Actor) -> (Sites, CoreKind) {
        let running = self.launches.find(launch);
        (running.checker.sites.clone(), running.layout.kind(actor))
    }

    pub(crate) fn cores_of(&self, launch: LaunchId) -> impl Iterator<Item = Arc<Core>> {
        let slots = self.slots.busy().iter().map(|&slot| &self.slots[slot]);
        slots.filter(move |slot| slot.launch == launch).filter_map(|slot| slot.shared_core())
    }

    pub(crate) fn counters_of(&self, launch: LaunchId) -> &CrossCore {
        self.port.counters(launch)
    }
}
