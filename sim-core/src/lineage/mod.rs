//! Traces an element of GM back to the inputs.
//!
//! Runs are deterministic, so it replays them: once to see who wrote the element, and once more to record that block.
//! A value that came through GM from another block takes two more.

mod influence;
mod replay;

use std::collections::BTreeSet;
use std::ops::Range;

use influence::{Influence, Rerun};
use rangemap::RangeMap;
use replay::{Block, Replay};
use sim_isa::effect::Effect;
use sim_isa::image::Frame;
use sim_isa::{ElementType, Memory, Pipe};

use crate::core::provenance::Load;
use crate::core::recording::{Act, Deed};
use crate::device::tap::GlobalWrite;
use crate::log::LocalBuffer;
use crate::report::{Action, Buffer, Party, Place};
use crate::{Device, Launch, LaunchError};

const MOST_STEPS: u32 = 40;
const MOST_REPLAYS: u32 = 8;

/// One element, and where it came from.
#[derive(Clone, Debug)]
pub struct Traced {
    /// Its bytes.
    pub place: Place,
    /// Its type.
    pub element: ElementType,
    /// Its value.
    pub bits: u64,
    /// If it is the first of several elements that a result depends on, how many elements further the last lies.
    pub reach: u64,
    /// What wrote it.
    pub origin: Origin,
}

/// What wrote an element.
#[derive(Clone, Debug)]
pub enum Origin {
    /// This instruction did.
    Step(Box<Step>),
    /// For GM, no launch had. For a local memory, the block had not.
    Nothing,
    /// An earlier pass of the instruction that reads it did, as in a running sum.
    EarlierPass,
    /// The trace reached a limit.
    NotFollowed,
}

/// An instruction that wrote an element.
#[derive(Clone, Debug)]
pub struct Step {
    /// Who it is. A write-back is a `Flush`.
    pub party: Party,
    /// Its number in the instruction table, if a pipe carried it out.
    pub instruction: Option<u32>,
    /// How often its block had come here, counting from 1.
    pub pass: Option<u64>,
    /// Its scalar operand.
    pub scalar: Option<(ElementType, u64)>,
    /// What its result depends on.
    pub operands: Vec<Traced>,
    /// Whether a scalar store depends on more loads than those.
    pub has_more: bool,
    /// For a write-back of a line whose core never stored to the element, the value that was last stored there.
    pub erased: Option<Traced>,
}

/// Where an element's final value came from.
pub struct Lineage {
    /// The element.
    pub traced: Traced,
    /// The block that last stored to each byte of its buffer, if any did.
    pub writers: RangeMap<u64, u32>,
}

/// Runs `launches` on clones of `device`, and traces the `element` at `address`, which lies in `buffer`.
pub fn trace(
    device: &Device,
    launches: &[Launch],
    (address, element): (u64, ElementType),
    buffer: Range<u64>,
) -> Result<Lineage, LaunchError> {
    let replay = Replay { device, launches };
    let (tap, bits) = replay.watch(address..address + element.bytes() as u64, buffer)?;
    let mut tracer = Tracer { replay, written: tap.written, steps: 0, replays: 1, readers: Vec::new() };
    let mut traced = tracer.unknown(address, element, bits, None);
    traced.origin = tracer.of_last(&traced, &tap.writes)?;
    Ok(Lineage { traced, writers: tap.writers })
}

struct Tracer<'a> {
    replay: Replay<'a>,
    /// The allocations that the launches write to.
    written: BTreeSet<u64>,
    steps: u32,
    replays: u32,
    /// The call stacks of the steps that are being followed, the latest last.
    readers: Vec<Vec<Frame>>,
}

impl Traced {
    /// With local ones in their memory's window.
    fn addresses(&self) -> Range<u64> {
        let start = self.place.address + if self.place.memory == Memory::Gm { 0 } else { self.place.memory.base() };
        start..start + self.place.bytes
    }
}

fn step(party: Party) -> Step {
    Step { party, instruction: None, pass: None, scalar: None, operands: Vec::new(), has_more: false, erased: None }
}

impl Tracer<'_> {
    /// An element that has not been followed yet.
    fn unknown(&self, address: u64, element: ElementType, bits: u64, local: Option<(&Block, LocalBuffer)>) -> Traced {
        let (memory, offset) = Memory::of_local(address).unwrap_or((Memory::Gm, address));
        let global = || {
            let allocation = self.replay.device.memory().allocation_near(address).filter(|_| memory == Memory::Gm)?;
            let (name, address, bytes) = (allocation.name().to_owned(), allocation.address(), allocation.len());
            Some(Buffer { name: Some(name), address, bytes, element: Some(element), declared: None })
        };
        let buffer =
            local.map(|(block, buffer)| buffer.describe(memory, block.core.kind, &block.sites)).or_else(global);
        let place = Place { memory, address: offset, bytes: element.bytes() as u64, buffer };
        Traced { place, element, bits, reach: 0, origin: Origin::NotFollowed }
    }

    /// The origin of `target`, which the last of `writes` left in GM.
    fn of_last(&mut self, target: &Traced, writes: &[GlobalWrite]) -> Result<Origin, LaunchError> {
        let Some(meant) = writes.iter().rposition(|write| write.is_meant) else { return Ok(Origin::Nothing) };
        // Write-backs can erase a value and bring it back many times. Only the last counts, and only if it is wrong.
        let write = if writes[meant].after == target.bits { &writes[meant] } else { &writes[writes.len() - 1] };
        let (before, earlier) =
            if write.is_meant { (write.before, &writes[..meant]) } else { (writes[meant].after, &writes[..=meant]) };
        if self.steps >= MOST_STEPS {
            return Ok(Origin::NotFollowed);
        }
        let is_whole = write.party.pipe == Pipe::Scalar && write.party.action != Action::Flush || !write.is_meant;
        let recorded = match is_whole || self.replays >= MOST_REPLAYS {
            true => Origin::NotFollowed,
            false => {
                self.replays += 1;
                let block = self.replay.record(write)?;
                // A cached store may have been followed by a copy that the write-back then undid.
                let is_it = |deed: &Deed| deed.pipe == write.party.pipe;
                self.of_deeds(target, (&block, block.recording.deeds.len()), &is_it)?
            }
        };
        let mut found = match recorded {
            Origin::Step(found) => found,
            _ => {
                self.steps += 1;
                Box::new(step(write.party.clone()))
            }
        };
        if !write.is_meant || write.party.action == Action::Atomic {
            let mut before = Traced { bits: before, reach: 0, ..target.clone() };
            before.origin = self.of_last(&before, earlier)?;
            if write.is_meant {
                found.party.action = Action::Atomic;
                found.operands.push(before);
            } else {
                found.erased = Some(before);
            }
        }
        Ok(Origin::Step(found))
    }

    /// The origin of `target`, as the first `count` deeds of `block` left it. Only those that `may_be` it are looked at.
    fn of_deeds(
        &mut self,
        target: &Traced,
        (block, count): (&Block, usize),
        may_be: &dyn Fn(&Deed) -> bool,
    ) -> Result<Origin, LaunchError> {
        let (deeds, addresses) = (&block.recording.deeds, target.addresses());
        let region = addresses.clone().into();
        let writes = |act: &Act| match act {
            Act::Store(stored, _) => stored.overlap(&region).is_some(),
            Act::Job(job) => {
                job.touched.iter().any(|it| it.access.usage.writes() && it.region.overlap(&region).is_some())
                    && Rerun::new(job, &block.limits, addresses.clone()).writes()
            }
        };
        let Some(index) = (0..count).rfind(|&index| may_be(&deeds[index]) && writes(&deeds[index].act)) else {
            return Ok(if block.recording.dropped > 0 { Origin::NotFollowed } else { Origin::Nothing });
        };
        let deed = &deeds[index];
        if self.readers.last().is_some_and(|reader| reader[..] == *block.frames(deed.site)) {
            return Ok(Origin::EarlierPass);
        } else if self.steps >= MOST_STEPS {
            return Ok(Origin::NotFollowed);
        }
        self.steps += 1;
        let action = if deed.pipe == Pipe::Scalar { Action::Store } else { Action::Write };
        let frames = block.frames(deed.site).to_vec();
        let mut found =
            step(Party { core: block.core, block: block.index, pipe: deed.pipe, action, frames, place: None });
        found.pass = Some(block.pass(index));
        self.readers.push(found.party.frames.clone());
        if let Act::Store(_, sources) = &deed.act {
            found.has_more = sources.has_more;
            for load in &sources.loads {
                found.operands.push(self.of_scalar_load(load, target.element, block)?);
            }
        } else if let Act::Job(job) = &deed.act {
            found.instruction = Some(job.instruction);
            found.scalar = match job.operation.effect() {
                Effect::Moves(scalar) => scalar,
                Effect::Computes { from, scalar, .. } => Some((from, scalar)).filter(|_| scalar != 0),
                Effect::Compares(_) => None,
            };
            for Influence { touched, first, last, element, bits } in
                Rerun::new(job, &block.limits, addresses).influences(target.element)
            {
                let mut operand = self.unknown(first, element, bits, touched.buffer.map(|buffer| (block, buffer)));
                operand.reach = (last - first) / element.bytes() as u64;
                operand.origin = match operand.place.memory {
                    Memory::Gm => self.of_load(&operand, deed.at)?,
                    _ => self.of_deeds(&operand, (block, index), &|_| true)?,
                };
                found.operands.push(operand);
            }
        }
        self.readers.pop();
        Ok(Origin::Step(Box::new(found)))
    }

    /// What `load` took, on its way into a `result`. A load has only a width, so its type is that of its buffer if known.
    fn of_scalar_load(&mut self, load: &Load, result: ElementType, block: &Block) -> Result<Traced, LaunchError> {
        let buffer = self.replay.device.memory().allocation_near(load.address).map(|it| it.address());
        let stated = self.replay.launches.iter().flat_map(|it| &it.element_types).find(|it| Some(it.0) == buffer);
        let plain = [ElementType::U8, ElementType::U16, ElementType::U32];
        let mut types = stated.map(|it| it.1).into_iter().chain([result]).chain(plain);
        let element = types.find(|it| it.bits() == 8 * usize::from(load.bytes)).unwrap_or(ElementType::U64);
        let mut operand = self.unknown(load.address, element, load.bits, load.buffer.map(|buffer| (block, buffer)));
        let earlier = (block, load.deeds.saturating_sub(block.recording.dropped));
        // A load from GM finds its block's own store in the DCache.
        let region = operand.addresses().into();
        let is_own = |deed: &Deed| matches!(&deed.act, Act::Store(stored, _) if stored.overlap(&region).is_some());
        let is_global = operand.place.memory == Memory::Gm;
        let served = if is_global { self.of_load(&operand, load.at)? } else { Origin::Nothing };
        operand.origin = match served {
            Origin::Nothing => self.of_deeds(&operand, earlier, &|deed| !is_global || is_own(deed))?,
            served => served,
        };
        Ok(operand)
    }

    /// The origin of `target`, which a copy that ended at the cycle `at` took from GM.
    fn of_load(&mut self, target: &Traced, at: u64) -> Result<Origin, LaunchError> {
        if target.place.buffer.as_ref().is_none_or(|buffer| !self.written.contains(&buffer.address)) {
            return Ok(Origin::Nothing);
        } else if self.replays >= MOST_REPLAYS {
            return Ok(Origin::NotFollowed);
        }
        self.replays += 1;
        let writes = self.replay.watch(target.addresses(), 0..0)?.0.writes;
        // In a race, the copy need not have seen the last write before its end.
        let seen = writes.iter().rposition(|write| write.at <= at && write.after == target.bits);
        // Another block that runs the reader's line is no earlier pass of it.
        let readers = std::mem::take(&mut self.readers);
        let origin = self.of_last(target, &writes[..seen.map_or(0, |index| index + 1)]);
        self.readers = readers;
        origin
    }
}
