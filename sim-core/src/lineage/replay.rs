//! Runs the launches again, to watch one element of GM or to record one block.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use sim_isa::Site;
use sim_isa::image::Frame;

use crate::core::Limits;
use crate::core::recording::{Recorder, Recording};
use crate::device::tap::{GlobalWrite, Tap};
use crate::report::CoreName;
use crate::{Device, Launch, LaunchError, LaunchId, Observer, Sites};

/// What a block did up to one of its writes to GM.
pub(super) struct Block {
    pub core: CoreName,
    pub index: u32,
    pub limits: Limits,
    pub recording: Recording,
    pub sites: Sites,
    frames: FxHashMap<Site, Vec<Frame>>,
}

impl Block {
    pub fn frames(&self, site: Site) -> &[Frame] {
        &self.frames[&site]
    }

    /// How often the block has reached the call of the deed at `index`, that time included. Unrolling gives a call
    /// several sites.
    pub fn pass(&self, index: usize) -> u64 {
        let Recording { deeds, totals, .. } = &self.recording;
        let same = Vec::from_iter(totals.keys().filter(|&&site| self.frames(site) == self.frames(deeds[index].site)));
        let later = deeds.range(index + 1..).filter(|deed| same.contains(&&deed.site)).count() as u64;
        same.iter().map(|site| totals[site]).sum::<u64>() - later
    }
}

/// Keeps the call stacks of the last launch, which cores hand in only if they record spans.
struct Stacks(Option<Sites>);

impl Observer for Stacks {
    fn wants_spans(&self) -> bool {
        true
    }

    fn launch_ended(&mut self, _: LaunchId, sites: &Sites) {
        self.0 = Some(sites.clone());
    }
}

/// A device before its launches.
#[derive(Clone, Copy)]
pub(super) struct Replay<'a> {
    pub device: &'a Device,
    pub launches: &'a [Launch],
}

impl Replay<'_> {
    fn start(self) -> Device {
        let mut device = self.device.clone();
        device.options_mut().checks = false;
        device
    }

    /// The writes to `element`, the last writers of `buffer`, and the element's final bits.
    pub fn watch(self, element: Range<u64>, buffer: Range<u64>) -> Result<(Tap, u64), LaunchError> {
        let mut device = self.start();
        device.tap = Some(Box::new(Tap { element: element.clone(), buffer, ..Tap::default() }));
        for (index, launch) in self.launches.iter().enumerate() {
            device.tap.iter_mut().for_each(|tap| tap.launch = index);
            device.run(launch)?;
        }
        Ok((*device.tap.take().unwrap_or_default(), device.bits_at(&element)))
    }

    pub fn record(self, write: &GlobalWrite) -> Result<Block, LaunchError> {
        let (mut device, mut launch, core) = (self.start(), self.launches[write.launch].clone(), write.party.core);
        self.launches[..write.launch].iter().try_for_each(|earlier| device.run(earlier).map(drop))?;
        let recorder = Arc::new(Recorder { actor: write.actor, until: write.at, recording: Default::default() });
        let mut stacks = Stacks(None);
        launch.recorder = Some(recorder.clone());
        device.run_observed(&launch, &mut stacks)?;
        let recording = std::mem::take(&mut *recorder.lock());
        let sites = stacks.0.unwrap_or_else(|| Sites::new(launch.image));
        let frames = recording.totals.keys().map(|&site| (site, sites.frames(core.kind, site))).collect();
        let limits = Limits::new(device.product(), core.kind, device.options());
        Ok(Block { core, index: write.party.block, limits, recording, sites, frames })
    }
}
