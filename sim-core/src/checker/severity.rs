//! Weighs findings by what the rest of the launch shows, and drops those that only follow from another.

use std::collections::BTreeSet;

use sim_cache::GlobalMemory;
use sim_isa::image::Frame;
use sim_isa::system::Misuse;
use sim_isa::{Memory, Pipe};

use super::Checker;
use crate::log::{Particulars, RawFinding, RawParty};
use crate::report::{Action, CoreName, Detail, FindingKind, LineGap, Rule, Severity};

pub(super) fn is_unordered_line(raw: &RawFinding) -> bool {
    matches!(raw.detail, Particulars::Detail(Detail::SharedLine { gap: LineGap::Unordered, .. }))
}

/// Whether it is about what bytes from past a buffer have come to.
fn is_used_overrun(raw: &RawFinding) -> bool {
    matches!(raw.detail, Particulars::Detail(Detail::OutsideBuffer { .. })) && raw.parties.len() == 2
}

/// Whether the user's code called one of the library's sequences of instructions, whose insides are not its concern.
fn is_in_composed_call(frames: &[Frame]) -> bool {
    let call = frames.iter().take_while(|frame| frame.in_library).last();
    call.is_some_and(|call| ["aicsim/library/", "aicsim/matmul/"].iter().any(|folder| call.file.contains(folder)))
}

/// If `raw` lets a read miss an earlier write, whether that is in GM.
fn overtaken(raw: &RawFinding) -> Option<bool> {
    use FindingKind::*;
    let is_global = raw.parties.first()?.place?.memory == Memory::Gm;
    let reads_early = matches!(
        raw.parties[..],
        [RawParty { action: Action::Write | Action::Store, .. }, RawParty { action: Action::Read | Action::Load, .. }]
    );
    let is_race = [PipeRace, CoreRace, StaleRead, UnflushedWrite].iter().any(|kind| raw.kind == *kind);
    (is_race && raw.severity == Severity::Error && (is_global || reads_early)).then_some(is_global)
}

impl Checker {
    /// `cores` says where each actor ran.
    pub(super) fn weigh(&self, raw: &mut Vec<RawFinding>, cores: &[CoreName]) {
        let frames = |party: &RawParty| self.sites.frames(cores[party.actor as usize].kind, party.site);
        let overtaken = BTreeSet::from_iter(raw.iter().filter_map(overtaken));
        let is_exhaustion = |it: &RawFinding| {
            matches!(it.detail, Particulars::Detail(Detail::Misuse { rule: Misuse::MemoryExhausted, .. }))
        };
        let is_exhausted = raw.iter().any(is_exhaustion);
        let pipes_clash = raw.iter().any(|it| it.severity == Severity::Error && it.detail == Rule::SecondPipe.into());
        let origin = |it: &RawFinding| it.parties.first().map(|party| party.site);
        let used = BTreeSet::from_iter(raw.iter().filter(|it| is_used_overrun(it)).map(origin));
        // A value that is out of a call's range may wrap in it too, which is one cause.
        let line = |party: &RawParty| frames(party).into_iter().find(|frame| !frame.in_library);
        let wrapped = Vec::from_iter(raw.iter().filter_map(|it| match it.detail {
            Particulars::Rule(Rule::Truncated { given, is_used: true, .. }) => Some((given, line(&it.parties[0]))),
            _ => None,
        }));
        raw.retain(|it| {
            let is_global =
                it.parties.first().and_then(|party| party.place).is_some_and(|place| place.memory == Memory::Gm);
            match &it.detail {
                // Once a read can overtake its write, which bytes it finds defined is a matter of timing.
                Particulars::Detail(Detail::Uninitialized) => {
                    !overtaken.contains(&false) && !overtaken.contains(&is_global)
                }
                Particulars::Detail(Detail::OutsideBuffer { .. }) if it.parties.len() == 1 => {
                    !used.contains(&origin(it))
                }
                Particulars::Detail(Detail::OutsideMemory { .. }) => !is_exhausted,
                Particulars::Rule(Rule::SecondPipe) => it.severity == Severity::Error || !pipes_clash,
                Particulars::Rule(Rule::PastTensor(_)) if is_global => true,
                Particulars::Rule(Rule::Stated { values: [value, _], .. })
                    if it.kind == FindingKind::IllegalInstruction =>
                {
                    wrapped.is_empty() || !wrapped.contains(&(*value, line(&it.parties[0])))
                }
                Particulars::Rule(
                    Rule::Operands { .. }
                    | Rule::PastTensor(_)
                    | Rule::MixedReserve
                    | Rule::Unfenced
                    | Rule::Truncated { is_used: false, .. },
                ) => !is_in_composed_call(&frames(&it.parties[0])),
                _ => true,
            }
        });
        for it in raw.iter_mut().filter(|it| it.kind == FindingKind::UninitializedRead || is_used_overrun(it)) {
            // A conversion or a dump branches on every value, and may be handed padding that nothing uses.
            let is_incidental = |frame: &Frame| frame.in_library && !frame.file.contains("aicsim/sync/");
            if let [_, branch @ RawParty { pipe: Pipe::Scalar, action: Action::Execute, .. }] = &it.parties[..]
                && frames(branch).first().is_some_and(is_incidental)
            {
                it.severity = Severity::Warning;
            }
        }
    }

    /// Lowers the findings about lines to which all cores store the same, unless one of them loads it meanwhile.
    pub(super) fn pardon_unanimous_lines(&self, raw: &mut [RawFinding], memory: &GlobalMemory, has_racing_load: bool) {
        let Some(history) = self.records.as_ref().map(|it| &it.history).filter(|_| !has_racing_load) else { return };
        let is_unanimous = |&line: &u64| {
            let buffer = memory.allocation_near(line).map_or(0, |buffer| buffer.address());
            self.same_bytes.is_unanimous(line, history.writers(buffer, line))
        };
        for it in raw.iter_mut().filter(|it| it.kind == FindingKind::FalseSharing && is_unordered_line(it)) {
            if it.lines.iter().all(is_unanimous) {
                (it.kind, it.severity, it.detail) =
                    (FindingKind::CoreRace.into(), Severity::Warning, Rule::SameBytes.into());
            }
        }
    }
}
