//! A record of the requests for some lines in a timed run, in the order in which the port served them.

use std::ops::Range;

use sim_isa::image::Frame;

use super::Device;
use super::moves::{MoveKind, accesses_of};
use crate::report::CoreName;
use crate::sites::unpack;

/// One request that was served.
#[derive(Clone, Debug)]
pub struct Served {
    /// The core that made it.
    pub core: CoreName,
    /// That core's block.
    pub block: u32,
    /// What it did.
    pub kind: MoveKind,
    /// The addresses from its first byte to its last.
    pub bytes: Range<u64>,
    /// Its call stack.
    pub frames: Vec<Frame>,
    /// What memory held at the start of those addresses before it.
    pub before: Vec<u8>,
    /// And after it.
    pub after: Vec<u8>,
}

impl Served {
    /// The most bytes that are kept of each.
    pub const MOST_BYTES: u64 = 512;
}

#[derive(Clone, Debug)]
pub(super) struct Transcript {
    /// Sorted and apart.
    lines: Vec<Range<u64>>,
    served: Vec<Served>,
    room: usize,
}

impl Device {
    /// Starts to record the first `most` requests for `lines`, which are sorted and apart.
    #[doc(hidden)]
    pub fn start_transcript(&mut self, lines: &[Range<u64>], most: usize) {
        self.transcript = Some(Box::new(Transcript { lines: lines.to_vec(), served: Vec::new(), room: most }));
    }

    /// Stops that, and gives them.
    #[doc(hidden)]
    pub fn take_transcript(&mut self) -> Vec<Served> {
        self.transcript.take().map(|transcript| transcript.served).unwrap_or_default()
    }

    /// Serves a request as `serve` does, and records it if it is wanted.
    #[cold]
    pub(super) fn serve_recorded(&mut self, slot: usize, index: usize) {
        let (core, transcript) = (self.slots[slot].core(), self.transcript.as_deref());
        let lines = transcript.filter(|it| it.served.len() < it.room).map_or(&[][..], |it| &it.lines);
        let wanted = core.requests().get(index).and_then(|(_, sent)| {
            let (access, _) = accesses_of(sent, self.port.line_bytes()).find(|(access, _)| {
                let first = lines.partition_point(|range| range.end <= access.region.start());
                lines.get(first).is_some_and(|range| range.start < access.region.end())
            })?;
            Some((MoveKind::of(sent, &access), access.region))
        });
        let Some((kind, region)) = wanted else { return self.serve(slot, index) };
        let contents = |device: &Self| device.bytes_at(region.start(), region.span().min(Served::MOST_BYTES) as usize);
        let (block, frames, before) = (core.block(), self.frames(slot, index), contents(self));
        self.serve(slot, index);
        let (core, bytes, after) = (self.slots[slot].name, region.start()..region.end(), contents(self));
        if let Some(transcript) = &mut self.transcript {
            transcript.served.push(Served { core, block, kind, bytes, frames, before, after });
        }
    }

    pub(super) fn bytes_at(&self, address: u64, length: usize) -> Vec<u8> {
        let mut bytes = vec![0; length];
        self.memory().read(address, &mut bytes);
        bytes
    }

    /// The call stack of the instruction behind the request at `index` of the core in `slot`.
    pub(super) fn frames(&self, slot: usize, index: usize) -> Vec<Frame> {
        let (core, slot) = (self.slots[slot].core(), &self.slots[slot]);
        let Some(last) = core.requests().get(index).and_then(|sent| sent.1.accesses().last()) else {
            return Vec::new();
        };
        let (site, mut sites) =
            (unpack(last.access.origin.site), self.launches.find(slot.launch).checker.sites.clone());
        sites.learn(core.stacks(), site);
        sites.frames(slot.name.kind, site)
    }
}
