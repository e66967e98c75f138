//! The wording of races between the host and a stream, and between streams.

use serde_json::{Value, json};
use sim_core::report::FindingKind;
use sim_launch::Kind;
use sim_runtime::{AllocationName, Hazard, Operation, Space, Use};

use super::wording::Wording;

pub(super) fn race(kind: Kind, hazard: &Hazard) -> Wording {
    Wording::new(message(hazard), help(kind, hazard)).note(place(hazard))
}

/// Adds the fields of a hazard to a finding's JSON.
pub(super) fn add_uses(finding: &mut Value, Hazard { first, second, bytes, .. }: &Hazard) {
    let uses = [first, second].map(|it| json!({"operation": name(it), "stream": it.stream, "writes": it.writes}));
    (finding["uses"], finding["offset"], finding["bytes"]) =
        (json!(uses), json!(bytes.start), json!(bytes.end - bytes.start));
}

pub(super) fn stream_name(number: u32) -> String {
    if number == 0 { "the default stream".to_owned() } else { format!("stream {number}") }
}

pub(super) fn name(party: &Use) -> String {
    let what = match &party.operation {
        Operation::Access | Operation::Free => return "the host".to_owned(),
        Operation::Copy => "copy".to_owned(),
        Operation::Fill => "memset".to_owned(),
        Operation::Kernel(name) => format!("kernel `{name}`"),
        Operation::Operator(name) => format!("AI CPU operator `{name}`"),
    };
    let article = if matches!(party.operation, Operation::Copy | Operation::Fill) { "a " } else { "" };
    match party.stream {
        None => format!("a blocking {what}"),
        Some(stream) => format!("{article}{what} on {}", stream_name(stream)),
    }
}

fn message(Hazard { first, second, .. }: &Hazard) -> String {
    let verb = match second.operation {
        Operation::Free => "frees",
        Operation::Access => "touches",
        _ if second.writes => "writes",
        _ => "reads",
    };
    let pending = if first.writes { "may not have written yet" } else { "may still be reading" };
    format!("{} {verb} bytes that {} {pending}", name(second), name(first))
}

pub(super) fn allocation_name(AllocationName { space, number, bytes }: &AllocationName) -> String {
    let name = match (space, number) {
        (_, 0) => "a buffer of the runtime".to_owned(),
        (Space::Device, _) => format!("the program's device allocation number {number}"),
        (Space::Pinned, _) => format!("the program's pinned allocation number {number}"),
    };
    format!("{name}, which has {bytes} bytes")
}

pub(super) fn place(Hazard { allocation, bytes, .. }: &Hazard) -> String {
    format!("they meet in bytes {}..{} of {}", bytes.start, bytes.end, allocation_name(allocation))
}

fn help(kind: Kind, hazard: &Hazard) -> &'static str {
    match (kind, &hazard.second.operation) {
        (Kind::Engine(FindingKind::StreamRace), _) => {
            "call aclrtRecordEvent after the earlier work and aclrtStreamWaitEvent before the later, or use one stream"
        }
        (_, Operation::Free) => "freeing waits for no stream, so call aclrtSynchronizeStream first",
        (_, Operation::Access) => {
            "an asynchronous copy is not over when its call returns; call aclrtSynchronizeStream first"
        }
        _ => "aclrtMemcpy and aclrtMemset wait for no stream, so call aclrtSynchronizeStream first",
    }
}
