//! Tells, step by step, how an outcome comes about.

use std::ops::Range;

use serde_json::{Value, json};
use sim_cache::hazard::AccessKind;
use sim_core::MoveKind;
use sim_study::explore::Step;

use super::style::{FAINT, paint};
use sim_launch::Buffer;

/// The most steps that text shows, and the most changed elements of each.
const SHOWN_STEPS: usize = 200;
const SHOWN_CHANGES: usize = 6;

/// The buffer that the addresses `bytes` reach into, and the indices of the elements.
pub(super) fn locate<'a>(buffers: &'a [Buffer], bytes: &Range<u64>) -> Option<(&'a Buffer, Range<u64>)> {
    let buffer = buffers.iter().find(|it| bytes.start < it.address + it.shape.bytes() && it.address < bytes.end)?;
    let size = buffer.shape.scalar().bytes() as u64;
    let end = (bytes.end - buffer.address).div_ceil(size).min(buffer.shape.length());
    Some((buffer, bytes.start.saturating_sub(buffer.address) / size..end))
}

/// `out[3]` or `out[0..16]`.
pub(super) fn indexed(buffer: &Buffer, indices: Range<u64>) -> String {
    match indices.end - indices.start {
        1 => format!("{}[{}]", buffer.name, indices.start),
        _ => format!("{}[{indices:?}]", buffer.name),
    }
}

/// The elements at the addresses `bytes`.
pub(super) fn elements(buffers: &[Buffer], bytes: &Range<u64>) -> String {
    locate(buffers, bytes).map_or_else(|| format!("{:#x}", bytes.start), |(buffer, indices)| indexed(buffer, indices))
}

/// What the step did, with `{}` for the elements, and its name in JSON.
fn wording(kind: MoveKind) -> (&'static str, &'static str) {
    match kind {
        MoveKind::Fill => ("fills its DCache with the line {}", "fill"),
        MoveKind::WriteBack => ("writes back the line {}", "write-back"),
        MoveKind::Evict => ("loses the line {} from its DCache, which writes it back", "evict"),
        MoveKind::Direct(AccessKind::BypassLoad) => ("loads {} past its DCache", "bypass-load"),
        MoveKind::Direct(AccessKind::BypassStore) => ("stores {} past its DCache", "bypass-store"),
        MoveKind::Direct(AccessKind::Load) => ("loads {}", "load"),
        MoveKind::Direct(AccessKind::Store) => ("stores {}", "store"),
        MoveKind::Direct(AccessKind::Atomic) => ("updates {} atomically", "atomic"),
        MoveKind::Direct(AccessKind::Write) => ("copies out to {}", "copy-out"),
        MoveKind::Direct(_) => ("copies in {}", "copy-in"),
        MoveKind::Proceed => ("goes on with {} still in its DCache", "proceed"),
    }
}

fn changes(step: &Step, buffers: &[Buffer]) -> Vec<String> {
    let Some((buffer, indices)) = locate(buffers, &step.bytes) else { return Vec::new() };
    let scalar = buffer.shape.scalar();
    let change = |index: u64| {
        let offset = (buffer.address + index * scalar.bytes() as u64).checked_sub(step.bytes.start)? as usize;
        let element = offset..offset + scalar.bytes();
        let (before, after) = (step.before.get(element.clone())?, step.after.get(element)?);
        (before != after).then(|| format!("{}[{index}] {} -> {}", buffer.name, scalar.read(before), scalar.read(after)))
    };
    indices.take(step.before.len()).filter_map(change).collect()
}

fn sentence(step: &Step, buffers: &[Buffer]) -> String {
    let deed = wording(step.kind).0.replace("{}", &elements(buffers, &step.bytes));
    let mut changes = changes(step, buffers);
    if changes.len() > SHOWN_CHANGES {
        let hidden = changes.split_off(SHOWN_CHANGES).len();
        changes.push(format!("and {hidden} more"));
    }
    let colon = if changes.is_empty() { "" } else { ": " };
    format!("block {} on {} {deed}{colon}{}", step.block, step.core, changes.join(", "))
}

/// One numbered line for each step.
pub(super) fn text(story: &[Step], buffers: &[Buffer]) -> String {
    let line = |(step, number): (&Step, usize)| {
        let place = step.location.as_ref().map(|frame| paint(FAINT, format!("  ({}:{})", frame.file, frame.line)));
        format!("{number:>4}. {}{}\n", sentence(step, buffers), place.unwrap_or_default())
    };
    let text: String = story.iter().take(SHOWN_STEPS).zip(1..).map(line).collect();
    if story.len() > SHOWN_STEPS { text + "      ... JSON gives every step\n" } else { text }
}

/// One object for each step.
pub(super) fn json(story: &[Step], buffers: &[Buffer]) -> Value {
    let step = |step: &Step| {
        json!({
            "block": step.block, "core": step.core.to_string(), "action": wording(step.kind).1,
            "elements": elements(buffers, &step.bytes), "text": sentence(step, buffers),
            "location": step.location.as_ref().map(|frame| json!({"file": frame.file, "line": frame.line})),
        })
    };
    story.iter().map(step).collect()
}
