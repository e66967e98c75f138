//! Gives raw findings their source lines and buffer names, and merges those that a reader would see as one.

use std::collections::BTreeSet;
use std::ops::Range;

use rustc_hash::FxHashMap;

use sim_cache::{Allocation, GlobalMemory, merge_ranges};
use sim_isa::image::{Frame, Layout};
use sim_isa::{ElementType, Memory, Site};

use super::Checker;
use super::severity::is_unordered_line;
use crate::log::{Key, Particulars, RawFinding, RawParty, RawPlace};
use crate::report::{
    Action, Buffer, ContestedLine, CoreName, Detail, Finding, FindingKind, Kind, LineOwner, Party, Place, Rule,
    Violation,
};

/// The fields of a report that the checker fills in.
pub(crate) struct Verdict {
    pub findings: Vec<Finding>,
    pub violations: Vec<Violation>,
    pub lost: Vec<Range<u64>>,
}

impl Checker {
    /// The verdict on a launch that has ended. `cores` says where each actor ran.
    pub fn findings(&mut self, memory: &GlobalMemory, cores: &[CoreName], polls: &[Site]) -> Verdict {
        let mut log = std::mem::take(&mut self.log);
        self.tainted.report(memory, |allocation| self.is_workspace(allocation), &mut log);
        let mut raw = log.take();
        // The compiler may copy a loop's first pass, which then reads from the same place in the source.
        let is_poll = |party: &RawParty| {
            let frames = |site| self.sites.frames(cores[party.actor as usize].kind, site);
            let is_exact = |frames: &Vec<Frame>| {
                frames.iter().all(|frame| frame.line > 0) && frames.iter().any(|frame| frame.column > 0)
            };
            polls.contains(&party.site)
                || Some(frames(party.site))
                    .filter(is_exact)
                    .is_some_and(|own| polls.iter().any(|&poll| frames(poll) == own))
        };
        raw.retain(|it| !meets_poll(it, is_poll));
        self.weigh(&mut raw, cores);
        let loads =
            |it: &RawFinding| it.kind == FindingKind::CoreRace && it.parties.iter().any(|it| it.action == Action::Load);
        let has_racing_load = raw.iter().any(loads);
        fold_races(&mut raw, self.waits.values().next());
        self.pardon_unanimous_lines(&mut raw, memory, has_racing_load);
        let line_bytes = self.product.dcache_line_bytes();
        let is_racing = |address: u64| {
            raw.iter().filter(|it| is_unordered_line(it)).any(|it| it.lines.contains(&(address & !(line_bytes - 1))))
        };
        let lost = self.lost.ranges(memory, is_racing);
        if !self.product.dcache_policy().writes_whole_lines() {
            raw.iter_mut().for_each(name_for_shared_bytes);
        }
        let mut builder = FindingBuilder { checker: self, memory, cores, lost: Vec::new() };
        builder.lost = lost.iter().map(|bytes| builder.whole_elements(bytes)).collect();
        merge_ranges(&mut builder.lost, 0);
        let verdict = builder.verdict(raw);
        self.forget_records();
        verdict
    }

    fn is_workspace(&self, allocation: &Allocation) -> bool {
        let mut names = [allocation.name()].into_iter().chain(self.parameter_into(allocation).map(|it| it.0));
        (allocation.address()..allocation.end()).contains(&self.launch.workspace)
            || names.any(|name| name.to_lowercase().contains("workspace"))
    }

    /// The name of the first parameter that points into `allocation`, and its element type unless that is a byte.
    fn parameter_into(&self, allocation: &Allocation) -> Option<(&str, Option<ElementType>)> {
        let launch = &self.launch;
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
}

struct FindingBuilder<'a> {
    checker: &'a Checker,
    memory: &'a GlobalMemory,
    cores: &'a [CoreName],
    /// The GM bytes that lost their newest value, widened to whole elements.
    lost: Vec<Range<u64>>,
}

impl FindingBuilder<'_> {
    /// Errors first, and otherwise in the order in which they were met.
    fn verdict(self, raw: Vec<RawFinding>) -> Verdict {
        let (mut merged, mut findings, mut violations) = (self.merge(raw), Vec::new(), Vec::new());
        merged.sort_by_key(|(raw, _)| raw.severity);
        for (RawFinding { kind, severity, count, detail, lines, .. }, parties) in merged {
            match (kind, detail) {
                (Kind::Engine(kind), Particulars::Detail(detail)) => {
                    let finding = Finding { kind, severity, count, parties, detail };
                    findings.push(self.with_lines(finding, &lines.into_iter().collect()));
                }
                (_, Particulars::Rule(rule)) => violations.push(Violation { kind, severity, count, parties, rule }),
                (_, Particulars::Detail(_)) => unreachable!("a detail comes with a kind from the closed list"),
            }
        }
        Verdict { findings, violations, lost: self.lost }
    }

    /// Each with its parties as users see them.
    fn merge(&self, raw: Vec<RawFinding>) -> Vec<(RawFinding, Vec<Party>)> {
        let mut merged: Vec<(RawFinding, Vec<Party>)> = Vec::new();
        let mut index = FxHashMap::default();
        for raw in raw {
            let parties: Vec<_> = raw.parties.iter().map(|party| self.party(party)).collect();
            // Unrolling and inlining give one line of source several instructions.
            let line = |party: &Party| party.location().map(|frame| (frame.file.clone(), frame.line));
            // An instruction that works in place races as a reader and as a writer, and one repair serves both.
            let action = |party: &Party| if raw.kind == FindingKind::PipeRace { Action::Execute } else { party.action };
            let positions = parties.iter().map(|it| (line(it), it.pipe, action(it)));
            let at = *index.entry(Key::new(raw.kind, raw.severity, &raw.detail, positions)).or_insert(merged.len());
            match merged.get_mut(at) {
                Some((known, _)) => {
                    known.count += raw.count;
                    known.lines.extend(raw.lines);
                }
                None => merged.push((raw, parties)),
            }
        }
        merged
    }

    fn party(&self, party: &RawParty) -> Party {
        let core = self.cores[party.actor as usize];
        Party {
            core,
            block: self.checker.layout.block(party.actor),
            pipe: party.pipe,
            action: party.action,
            frames: self.checker.sites.frames(core.kind, party.site),
            place: party.place.map(|place| self.place(core, place)),
        }
    }

    fn place(&self, core: CoreName, RawPlace { memory, address, bytes, buffer }: RawPlace) -> Place {
        let buffer = match buffer {
            None if memory == Memory::Gm => self.global_buffer(address),
            local => local.map(|local| local.describe(memory, core.kind, &self.checker.sites)),
        };
        Place { memory, address, bytes, buffer }
    }

    fn global_buffer(&self, address: u64) -> Option<Buffer> {
        let allocation = self.memory.allocation_near(address)?;
        let parameter = self.checker.parameter_into(allocation);
        let name =
            Some(allocation.name()).filter(|name| !name.is_empty()).or(parameter.map(|it| it.0)).map(str::to_owned);
        let stated = self.checker.launch.element_types.iter().find(|it| it.0 == allocation.address());
        let element = stated.map(|it| it.1).or(parameter.and_then(|it| it.1));
        Some(Buffer { name, address: allocation.address(), bytes: allocation.len(), element, declared: None })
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

    fn with_lines(&self, mut finding: Finding, all: &BTreeSet<u64>) -> Finding {
        if let Detail::SharedLine { line, lines, lost_bytes, .. } = &mut finding.detail {
            let size = line.place.bytes;
            *lines = all.len() as u64;
            *lost_bytes =
                all.iter().flat_map(|&start| self.lost_in(start..start + size)).map(|lost| lost.len() as u64).sum();
            self.describe(line);
        }
        finding
    }

    fn describe(&self, line: &mut ContestedLine) {
        let start = line.place.address;
        line.place.buffer = self.global_buffer(start);
        line.lost = self.lost_in(start..start + line.place.bytes).collect();
        let buffer = line.place.buffer.as_ref().map_or(0, |buffer| buffer.address);
        let mut writers = self.checker.records.as_ref().map(|it| it.history.writers(buffer, start)).unwrap_or_default();
        writers.sort_by_key(|(actor, bytes)| (*actor, bytes.start));
        for writes in writers.chunk_by(|a, b| a.0 == b.0) {
            let mut runs = writes.iter().map(|write| write.1.clone()).collect();
            merge_ranges(&mut runs, 0);
            let bytes = runs.iter().map(|run| (run.start - start) as u32..(run.end - start) as u32).collect();
            let (block, core) = (self.checker.layout.block(writes[0].0), self.cores[writes[0].0 as usize]);
            line.owners.push(LineOwner { block, core, bytes });
        }
    }
}

/// Where a write-back carries only what was stored, two writes that meet in a line meet in their bytes.
fn name_for_shared_bytes(raw: &mut RawFinding) {
    if is_unordered_line(raw) {
        let is_one_core = raw.parties[0].actor == raw.parties[1].actor;
        let race = if is_one_core { FindingKind::PipeRace } else { FindingKind::CoreRace };
        (raw.kind, raw.detail) = (race.into(), Detail::Race.into());
    } else if raw.kind == FindingKind::FalseSharing {
        raw.kind = FindingKind::WritebackClobber.into();
    }
}

/// A poll is meant to meet the write that it waits for.
fn meets_poll(raw: &RawFinding, is_poll: impl Fn(&RawParty) -> bool) -> bool {
    let polls = |it: &RawParty| matches!(it.action, Action::Load | Action::BypassLoad | Action::Read) && is_poll(it);
    let lacks_barrier = [Detail::Unflushed { barrier_only: true }.into(), Rule::Unfenced.into()].contains(&raw.detail);
    (raw.kind == FindingKind::CoreRace || lacks_barrier) && raw.parties.iter().any(polls)
}

/// Cached stores to the same bytes race and share a line, which is one cause. The line's finding shows more, and also
/// stands for the loads of an increment. A race that is left names `any_wait` if its own cores had not waited yet.
fn fold_races(raw: &mut Vec<RawFinding>, any_wait: Option<&RawParty>) {
    let sites = |it: &RawFinding| BTreeSet::from_iter(it.parties.iter().take(2).map(|party| party.site));
    let shared: Vec<_> = raw.iter().filter(|it| is_unordered_line(it)).map(sites).collect();
    let is_write =
        |party: &RawParty| matches!(party.action, Action::Store | Action::BypassStore | Action::Write | Action::Atomic);
    let is_folded = |it: &mut RawFinding| {
        it.kind == FindingKind::CoreRace && it.parties[..2].iter().all(is_write) && shared.contains(&sites(it))
    };
    let folded: BTreeSet<_> = raw.extract_if(.., is_folded).flat_map(|it| sites(&it)).collect();
    raw.retain(|it| {
        let has = |action, among_folded: bool| {
            it.parties.iter().any(|party| party.action == action && (!among_folded || folded.contains(&party.site)))
        };
        !(it.kind == FindingKind::CoreRace && has(Action::Load, false) && has(Action::Store, true))
    });
    for race in raw
        .iter_mut()
        .filter(|it| it.detail == Detail::Race.into() && it.kind == FindingKind::CoreRace && it.parties.len() == 2)
    {
        race.parties.extend(any_wait.filter(|_| race.parties[0].action != Action::Wait));
    }
}
