//! Gives causes their source lines and buffer names, and merges those that a reader would see as one.

use std::collections::BTreeSet;
use std::ops::Range;

use rustc_hash::FxHashMap;
use sim_cache::{Allocation, merge_ranges};
use sim_isa::image::Layout;
use sim_isa::{ElementType, Memory};

use super::causes::{Cause, Key, Spot, Witness};
use crate::Device;
use crate::device::Running;
use crate::report::{Action, Buffer, ContestedLine, CoreName, Detail, Finding, FindingKind, LineOwner, Party, Place};

pub(crate) struct Casebook<'a> {
    launch: &'a mut Running,
    device: &'a Device,
    /// The GM bytes that lost their newest value, widened to whole elements.
    pub lost: Vec<Range<u64>>,
}

impl<'a> Casebook<'a> {
    pub fn new(launch: &'a mut Running, device: &'a Device) -> Self {
        let mut book = Self { lost: launch.lost.ranges(device.memory()), launch, device };
        let mut lost: Vec<_> = book.lost.iter().map(|bytes| book.whole_elements(bytes)).collect();
        merge_ranges(&mut lost, 0);
        book.lost = lost;
        book
    }

    /// Errors first, and otherwise in the order in which they were met.
    pub fn findings(&mut self) -> Vec<Finding> {
        let mut merged: Vec<(Finding, BTreeSet<u64>)> = Vec::new();
        let mut index = FxHashMap::default();
        let causes = std::mem::take(&mut self.launch.causes).list;
        // Once a read can overtake its write, which bytes it finds defined is a matter of timing.
        let overtakes = causes.iter().any(reads_too_early);
        for cause in causes {
            if self.is_excused(&cause) || (overtakes && cause.kind == FindingKind::UninitializedRead) {
                continue;
            }
            let parties: Vec<_> = cause.witnesses.iter().map(|witness| self.party(witness)).collect();
            // Unrolling and inlining give one line of source several instructions.
            let line = |party: &Party| party.location().map(|frame| (frame.file.clone(), frame.line));
            // An instruction that works in place races as a reader and as a writer, and one repair serves both.
            let action =
                |party: &Party| if cause.kind == FindingKind::PipeRace { Action::Execute } else { party.action };
            let positions = parties.iter().map(|it| (line(it), it.pipe, action(it)));
            let key = Key::new(cause.kind, cause.severity, &cause.detail, positions);
            let at = *index.entry(key).or_insert(merged.len());
            if at == merged.len() {
                let finding =
                    Finding { kind: cause.kind, severity: cause.severity, count: 0, parties, detail: cause.detail };
                merged.push((finding, BTreeSet::new()));
            }
            merged[at].0.count += cause.count;
            merged[at].1.extend(cause.lines);
        }
        let mut findings: Vec<_> =
            merged.into_iter().map(|(finding, lines)| self.with_lines(finding, &lines)).collect();
        findings.sort_by_key(|finding| finding.severity);
        findings
    }

    /// A poll is meant to meet the write that it waits for.
    fn is_excused(&self, cause: &Cause) -> bool {
        let is_poll = |it: &Witness| {
            matches!(it.action, Action::Load | Action::BypassLoad | Action::Read) && self.launch.polls.contains(it.site)
        };
        (cause.kind == FindingKind::CoreRace || cause.detail == Detail::Unflushed { barrier_only: true })
            && cause.witnesses.iter().any(is_poll)
    }

    fn core_of(&self, actor: u32) -> CoreName {
        self.device.slots[self.launch.seats[actor as usize]].name
    }

    fn party(&self, witness: &Witness) -> Party {
        let core = self.core_of(witness.actor);
        Party {
            core,
            block: self.launch.roster.block(witness.actor),
            pipe: witness.pipe,
            action: witness.action,
            frames: self.launch.sites.frames(core.kind, witness.site),
            place: witness.place.map(|spot| self.place(core, spot)),
        }
    }

    fn place(&self, core: CoreName, Spot { memory, address, bytes, buffer }: Spot) -> Place {
        let buffer = match buffer {
            None if memory == Memory::Gm => self.global_buffer(address),
            local => local.map(|local| Buffer {
                name: None,
                address: local.address - memory.base().min(local.address),
                bytes: local.bytes,
                element: None,
                declared: self.launch.sites.frames(core.kind, local.site).into_iter().find(|frame| !frame.in_library),
            }),
        };
        Place { memory, address, bytes, buffer }
    }

    fn global_buffer(&self, address: u64) -> Option<Buffer> {
        let allocation = self.device.memory().allocation_near(address)?;
        let parameter = self.parameter_into(allocation);
        let name =
            Some(allocation.name()).filter(|name| !name.is_empty()).or(parameter.map(|it| it.0)).map(str::to_owned);
        let stated =
            self.launch.setup().launch.element_types.iter().find(|it| it.0 == allocation.address()).map(|it| it.1);
        let element = stated.or(parameter.and_then(|it| it.1));
        Some(Buffer { name, address: allocation.address(), bytes: allocation.len(), element, declared: None })
    }

    /// The name of the first parameter that points into `allocation`, and its element type unless that is a byte.
    fn parameter_into(&self, allocation: &Allocation) -> Option<(&str, Option<ElementType>)> {
        let launch = &self.launch.setup().launch;
        launch.image.kernels[launch.kernel].parameters.iter().find_map(|parameter| {
            let Layout::Pointer(pointee) = &parameter.layout else { return None };
            let address = u64::from_le_bytes(*launch.arguments.get(parameter.offset..)?.first_chunk()?);
            let element = match pointee.as_deref() {
                Some(Layout::Number(element)) if *element != ElementType::U8 => Some(*element),
                _ => None,
            };
            (allocation.address()..allocation.end()).contains(&address).then_some((parameter.name.as_str(), element))
        })
    }

    fn whole_elements(&self, bytes: &Range<u64>) -> Range<u64> {
        let Some(Buffer { address, element: Some(element), .. }) = self.global_buffer(bytes.start) else {
            return bytes.clone();
        };
        let size = element.bytes() as u64;
        bytes.start - bytes.start.wrapping_sub(address) % size..bytes.end + address.wrapping_sub(bytes.end) % size
    }

    fn lost_in(&self, line: Range<u64>) -> impl Iterator<Item = Range<u32>> {
        let later = &self.lost[self.lost.partition_point(|lost| lost.end <= line.start)..];
        let overlapping = later.iter().take_while(move |lost| lost.start < line.end);
        overlapping
            .map(move |lost| lost.start.saturating_sub(line.start) as u32..(lost.end.min(line.end) - line.start) as u32)
    }

    fn with_lines(&mut self, mut finding: Finding, all: &BTreeSet<u64>) -> Finding {
        if let Detail::SharedLine { line, lines, lost_bytes, .. } = &mut finding.detail {
            let size = line.place.bytes;
            *lines = all.len() as u64;
            *lost_bytes =
                all.iter().flat_map(|&start| self.lost_in(start..start + size)).map(|lost| lost.len() as u64).sum();
            self.describe(line);
        }
        finding
    }

    fn describe(&mut self, line: &mut ContestedLine) {
        let start = line.place.address;
        line.place.buffer = self.global_buffer(start);
        line.lost = self.lost_in(start..start + line.place.bytes).collect();
        let buffer = line.place.buffer.as_ref().map_or(0, |buffer| buffer.address);
        let mut writers =
            self.launch.history.as_mut().map(|history| history.writers(buffer, start)).unwrap_or_default();
        writers.sort_by_key(|(actor, bytes)| (*actor, bytes.start));
        for writes in writers.chunk_by(|a, b| a.0 == b.0) {
            let mut runs = writes.iter().map(|write| write.1.clone()).collect();
            merge_ranges(&mut runs, 0);
            let bytes = runs.iter().map(|run| (run.start - start) as u32..(run.end - start) as u32).collect();
            line.owners.push(LineOwner {
                block: self.launch.roster.block(writes[0].0),
                core: self.core_of(writes[0].0),
                bytes,
            });
        }
    }
}

fn reads_too_early(cause: &Cause) -> bool {
    let [first, second] = cause.witnesses[..] else { return false };
    cause.kind == FindingKind::PipeRace
        && first.place.is_some_and(|spot| spot.memory != Memory::Gm)
        && matches!((first.action, second.action), (Action::Write | Action::Store, Action::Read | Action::Load))
}
